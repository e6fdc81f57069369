params: {sizes: [1, 2]}
inputs:
  a: float[H, W]
  b: real
  c: int[H, W + 1]
  d: {type: "int[H]", border: reflect, default: 0.5}
  e: {border: zero}
  g: int[sizes]
  h: int[a]
sites: {s: {grid: [4, 4]}}
labels: {f: {over: s, range: [0, 3]}}
potentials: {u: {over: p in s, prior: 1}}
