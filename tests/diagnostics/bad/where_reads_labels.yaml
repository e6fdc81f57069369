sites: {s: {grid: [4, 4]}}
labels: {f: {over: s, range: [0, 3]}}
neighborhoods:
  n:
    over: p, q in s
    connectivity: 4
    where: f[p] == f[q]
potentials: {u: {over: p in s, prior: 1}}
