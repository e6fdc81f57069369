params: {lambda: 2}
sites: {s: {grid: [4, 4]}}
labels: {f: {over: s, range: [0, 3]}}
potentials:
  a:
    over: p in s
    prior: lamda * f[p]
  b:
    over: p in s
    prior: zebra + q.x
  c:
    over: p in s
    prior: abs + 1
  d:
    over: p in s
    prior: s
