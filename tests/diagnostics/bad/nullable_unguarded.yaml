inputs:
  image: real[H, W]
sites: {s: {count: 4}}
labels: {f: {over: s, count: 3, nullable: true}}
potentials:
  a:
    over: i in s
    prior: f[i] + 1
  b:
    over: i in s
    prior: image[f[i], 0]
  c:
    over: i in s
    prior: f[i] * 2 if f[0] != NULL else 0
  d:
    over: i in s
    prior: f[i] == NULL and f[i] + 1 > 0
  e:
    over: i in s
    prior: f[i]
