name: restore
description: Piecewise constant restoration, where some grey levels are likelier than others.

params:
  classes: 3
  levels: [60, 128, 190]
  shares: [0.6, 0.3, 0.1]   # how common each level is
  sigma: 40
  lambda: 0.5

inputs:
  observed: real[H, W]

sites:
  pixels:
    grid: [H, W]

labels:
  f:   # the position in `levels`
    over: pixels
    count: classes

neighborhoods:
  n8:
    over: pixels
    connectivity: 8

potentials:
  noise:
    over: p in pixels
    likelihood: square(observed[p] - levels[f[p]]) / (2 * sigma**2)
  rarity:
    over: p in pixels
    prior: -0.1 * log(shares[f[p]])   # lightly, since neighbors say much the same
  boundary:
    over: p, q in n8
    prior: lambda * (f[p] != f[q])
