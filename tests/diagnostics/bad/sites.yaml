inputs:
  image: int[4, 4]
  small: bool[2, 2]
sites:
  s: {grid: [4, 4], count: 16}
  a: {grid: [1, 2, 3, 4, 5]}
  b: {grid: [4, 4], mask: image}
  c: {grid: [4, 4], mask: small}
  d: {count: 5 / 2, mask: small}
  e: {count: -1}
  g: {cliques: s}
  h: {}
  k: [4, 4]
labels: {f: {over: s, range: [0, 3]}}
potentials: {u: {over: p in s, prior: 1}}
