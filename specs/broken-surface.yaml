name: broken-surface
description: A surface through sparse depth samples that may tear (the weak membrane).

params:
  stiffness: 1
  tear: 25   # a squared step beyond this is a break

inputs:
  depth: real[H, W]
  known: bool[H, W]

sites:
  pixels:
    grid: [H, W]

labels:
  z:
    over: pixels
    interval: [-inf, inf]

neighborhoods:
  n4:
    over: pixels
    connectivity: 4

potentials:
  samples:
    over: p in pixels
    when: known[p]
    likelihood: square(z[p] - depth[p])
  smooth:
    over: p, q in n4
    prior: stiffness * min(square(z[p] - z[q]), tear)
