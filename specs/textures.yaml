name: textures
description: Split an image by texture. Each class predicts a pixel from its left and upper neighbors.

params:
  lambda: 2

inputs:
  image:
    type: real[H, W]
    border: mirror
  models: real[K, 4]   # of each class: the mean, the two weights, and the deviation of the error

sites:
  pixels:
    grid: [H, W]

labels:
  texture:
    over: pixels
    count: K

neighborhoods:
  n4:
    over: pixels
    connectivity: 4

define:
  centered(p, k): image[p] - models[k, 0]
  error(p, k): centered(p, k) - models[k, 1] * centered(p - [0, 1], k) - models[k, 2] * centered(p - [1, 0], k)

potentials:
  fit:
    over: p in pixels
    likelihood: square(error(p, texture[p]) / models[texture[p], 3]) / 2 + log(models[texture[p], 3])
  boundary:
    over: p, q in n4
    prior: lambda * (texture[p] != texture[q])
