name: regions
description: Split a color image into regions of several classes, with boundaries that prefer contrast.

params:
  sigma: 40
  lambda: 2
  contrast: 90

inputs:
  image: real[H, W, C]
  colors: real[K, C]   # the mean color of each class

sites:
  pixels:
    grid: [H, W]

labels:
  region:
    over: pixels
    count: K

neighborhoods:
  n4:
    over: pixels
    connectivity: 4

define:
  likeness(p, q): exp(-sum(square(image[p] - image[q])) / (2 * contrast**2))

potentials:
  color:
    over: p in pixels
    likelihood: sum(square(image[p] - colors[region[p]])) / (2 * sigma**2)
  boundary:
    over: p, q in n4
    prior: lambda * (0.5 + likeness(p, q)) * (region[p] != region[q])
