name: adaptive
description: Discontinuity-adaptive smoothing, in which the pull between neighbors fades as they differ (Li, 1995).

params:
  sigma: 12
  lambda: 0.02
  gamma: 100   # the squared difference at which the pull is strongest

inputs:
  observed: real[H, W]

sites:
  pixels:
    grid: [H, W]

labels:
  f:
    over: p in pixels
    interval: [-inf, inf]
    init: observed[p]

neighborhoods:
  n4:
    over: pixels
    connectivity: 4

define:
  g(eta): gamma * log(1 + eta**2 / gamma)

potentials:
  noise:
    over: p in pixels
    likelihood: square(observed[p] - f[p]) / (2 * sigma**2)
  smooth:
    over: p, q in n4
    prior: lambda * g(f[p] - f[q])
