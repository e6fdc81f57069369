sites: {s: {grid: [4, 4]}}
labels:
  f:
    over: p in s
    count: 2
    init: f[p]
  g:
    over: p in s
    count: 2
    init: p
  h:
    over: s
    count: 2
    init: p.x
potentials: {u: {over: p in s, prior: 1}}
