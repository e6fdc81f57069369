name: horn-schunck
description: Optical flow of under a pixel, from linearized brightness constancy (Horn and Schunck, 1981).

params:
  lambda: 200

inputs:
  before:
    type: real[H, W]
    border: clamp
  after:
    type: real[H, W]
    border: clamp

sites:
  pixels:
    grid: [H, W]

labels:
  v:   # (dy, dx)
    over: pixels
    interval: [-inf, inf]
    shape: [2]

neighborhoods:
  n4:
    over: pixels
    connectivity: 4

define:
  slope(p, step): (before[p + step] - before[p - step] + after[p + step] - after[p - step]) / 4

potentials:
  constancy:
    over: p in pixels
    likelihood: square(dot(v[p], [slope(p, [1, 0]), slope(p, [0, 1])]) + after[p] - before[p])
  smooth:
    over: p, q in n4
    prior: lambda * sum(square(v[p] - v[q]))
