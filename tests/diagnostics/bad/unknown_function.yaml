params: {lambda: 2}
sites: {s: {grid: [4, 4]}}
labels: {f: {over: s, range: [0, 3]}}
potentials:
  a:
    over: p in s
    prior: sqr(f[p])
  b:
    over: p in s
    prior: pow(f[p], 2)
  c:
    over: p in s
    prior: lambda(f[p] + 1)
  d:
    over: p in s
    prior: f(p)
  e:
    over: p in s
    prior: np.abs(f[p])
