params: {lambda: 2}
sites: {s: {grid: [4, 4]}}
labels: {f: {over: s, range: [0, 3]}}
potentials:
  a:
    over: p in s
    prior: 2 * (f[p] + 1
  b:
    over: p in s
    prior: f[p] +
  c:
    over: p in s
    prior: 2f[p]
  d:
    over: p in s
    prior: 1 if f[p]
  e:
    over: p in s
    prior: (1, 2)
  f:
    over: p in s
    prior: 1e999
  g:
    over: p in s
    prior: lambda f[p]
  h:
    over: p in s
    prior: 
  i:
    over: p in s
    prior: f[p])
