sites: {s: {grid: [4, 4]}}
labels: {f: {over: s, range: [0, 3]}}
potentials:
  a:
    over: p in s
    prior: sum(k for k in p)
  b:
    over: p in s
    prior: sum(k for k in range(f[p]))
  c:
    over: p in s
    prior: sum(k for k in range(2.5))
  d:
    over: p in s
    prior: sum(k for k in range(0, 4, 0))
  e:
    over: p in s
    prior: abs(k for k in range(3))
  z:
    over: p in s
    prior: sum([k for k in range(3)])
