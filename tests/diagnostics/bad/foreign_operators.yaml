sites: {s: {grid: [4, 4]}}
labels: {f: {over: s, range: [0, 3]}}
potentials:
  a:
    over: p in s
    prior: f[p] ^ 2
  b:
    over: p in s
    prior: f[p] > 0 && p.x > 0
  c:
    over: p in s
    prior: f[p] > 0 || p.x > 0
  d:
    over: p in s
    prior: 1 + !f[p]
  e:
    over: p in s
    prior: "f[p] ? 1 : 0"
  f:
    over: p in s
    prior: 1 if f[p] = 2 else 0
  g:
    over: p in s
    prior: 2 × f[p]
  h:
    over: p in s
    prior: f[p] − 1
