name: shading
description: Shape from shading, for a matte surface under a known light, with its depth known at some pixels.

params:
  light: [0.48, 0.36, 0.8]   # a unit vector (y, x, z)
  stiffness: 0.02

inputs:
  image: real[H, W]   # from 0 to 1
  depth: real[H, W]
  known: bool[H, W]

sites:
  pixels:
    grid: [H, W]

labels:
  z:
    over: pixels
    interval: [-inf, inf]

define:
  normal(p): "[z[p] - z[p + [1, 0]], z[p] - z[p + [0, 1]], 1]"
  bend(p, step): z[p - step] - 2 * z[p] + z[p + step]

potentials:
  brightness:
    over: p in pixels
    likelihood: square(dot(light, normal(p)) / norm(normal(p)) - image[p])
  anchor:
    over: p in pixels
    when: known[p]
    likelihood: square(z[p] - depth[p])
  bend_x:
    over: p in pixels
    prior: stiffness * square(bend(p, [0, 1]))
  bend_y:
    over: p in pixels
    prior: stiffness * square(bend(p, [1, 0]))
