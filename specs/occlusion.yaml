name: occlusion
description: Disparity from a rectified pair, with NULL for the pixels that the right camera cannot see.

params:
  disparities: 16
  hidden: 50     # cost of an occluded pixel
  lambda: 20     # cost of unlike neighbors
  overlap: 200   # cost of two neighbors that cross or meet in the right image

inputs:
  left: int[H, W, C]
  right:
    type: int[H, W, C]
    border: clamp

sites:
  pixels:
    grid: [H, W]

labels:
  d:
    over: pixels
    count: disparities
    nullable: true

neighborhoods:
  n4:
    over: pixels
    connectivity: 4
  row:
    over: pixels
    offsets: [[0, 1]]

potentials:
  match:
    over: p in pixels
    likelihood: hidden if d[p] == NULL else sum(abs(left[p] - right[p.y, p.x - d[p]]))
  smooth:
    over: p, q in n4
    prior: lambda * (d[p] != d[q])
  order:
    over: p, q in row
    when: d[p] != NULL and d[q] > d[p]
    prior: overlap
