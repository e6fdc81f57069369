sites: {s: {grid: [4, 4]}}
labels: {f: {over: s, range: [0, 3]}}
potentials:
  a:
    over: p in s
    prior: dot(p, [1, 2, 3])
  b:
    over: p in s
    prior: det([[1, 2, 3], [4, 5, 6]])
  c:
    over: p in s
    prior: sum(cross([1], [2]))
  d:
    over: p in s
    prior: sum(apply([[1, 0], [0, 1]], p))
