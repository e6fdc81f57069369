inputs:
  image: real[H, W]
sites: {s: {grid: [4, 4]}}
labels: {f: {over: s, range: [0, 3]}}
potentials:
  a:
    over: p in s
    prior: image[p, 0]
  b:
    over: p in s
    prior: image[-1, 0]
  c:
    over: p in s
    prior: p[2]
  d:
    over: p in s
    prior: p.x[0]
  e:
    over: p in s
    prior: p.z
  f:
    over: p in s
    prior: image[1:3]
  g:
    over: p in s
    prior: sample(f[p], 1, 2)
