sites: {s: {grid: [4, 4]}}
labels: {f: {over: s, range: [0, 3]}}
potentials:
  a:
    over: p in s
    prior: sum(p + [1, 2, 3])
  b:
    over: p in s
    prior: p * f[p]
  c:
    over: p in s
    prior: 1 if p == [0, 0] else 2
  d:
    over: p in s
    prior: sum([[1, 2], [3]])
  e:
    over: p in s
    prior: sum([])
