sites: {s: {grid: [4, 4]}}
labels: {f: {over: s, range: [0, 3]}}
neighborhoods: {n: {over: s, connectivity: 4}}
potentials:
  u: {over: p, q in n, prior: 1}
