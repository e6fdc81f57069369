inputs:
  image: real[H, W]
sites: {s: {grid: [4, 4]}}
labels: {f: {over: s, range: [0, 3]}}
potentials:
  a:
    over: p in s
    prior: image[p.y, p.x / 2]
  b:
    over: p in s
    prior: f[0.5 * p]
