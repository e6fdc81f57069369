sites: {s: {grid: [4, 4]}}
labels:
  a: {over: s, interval: [1, 0]}
  b: {over: s, interval: [0, [1, 1, 1]], shape: [2]}
  c: {over: s, transform: euclidean, dim: 4}
  d: {over: s, transform: rigid}
  e: {over: s, interval: [0, 1], usage_cost: 1}
potentials: {u: {over: p in s, prior: 1}}
