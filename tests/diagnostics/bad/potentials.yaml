sites: {s: {grid: [4, 4]}}
labels: {f: {over: s, range: [0, 3]}}
neighborhoods: {n: {over: s, connectivity: 4}}
potentials:
  a:
    over: s
    prior: 1
  b:
    over: p in n
    prior: 1
  c:
    over: p, q in s
    prior: 1
  d:
    over: p, q, r, t in n
    prior: 1
  e:
    over: p, q in n as e
    prior: 1
  f:
    over: p, p in n
    prior: 1
  g:
    over: p, q in m
    prior: 1
  h:
    over: (p, q) in n
    prior: 1
  no_cost: {over: p in s}
  no_sites: {prior: 1}
