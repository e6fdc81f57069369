define:
  twice(x): 2 * x
sites: {s: {grid: [4, 4]}}
labels: {f: {over: s, range: [0, 3]}}
potentials:
  a:
    over: p in s
    prior: abs(1, 2)
  b:
    over: p in s
    prior: clamp(f[p], 1)
  c:
    over: p in s
    prior: min(f[p])
  d:
    over: p in s
    prior: sum()
  e:
    over: p in s
    prior: twice(1, 2)
  f:
    over: p in s
    prior: twice
