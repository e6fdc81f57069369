name: string
description: Smooth a signal but keep its steps (the weak string).

params:
  sigma: 8
  lambda: 0.25
  alpha: 50   # a squared step beyond this is a break

inputs:
  observed: real[N]

sites:
  samples:
    grid: [N]

labels:
  f:
    over: p in samples
    interval: [-inf, inf]
    init: observed[p]

neighborhoods:
  next:
    over: samples
    connectivity: 2

potentials:
  noise:
    over: p in samples
    likelihood: square(observed[p] - f[p]) / (2 * sigma**2)
  smooth:
    over: p, q in next
    prior: lambda * min(square(f[p] - f[q]), alpha)
