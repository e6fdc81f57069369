name: align
description: One transform from point correspondences with outliers.

params:
  sigma: 1
  outlier_cost: 8

inputs:
  source: real[N, 2]
  target: real[N, 2]

sites:
  matches:
    count: N
  scene:
    count: 1

labels:
  pose:
    over: scene
    transform: similarity
    dim: 2
  status:
    over: matches
    names: [outlier, inlier]

define:
  miss(i): sum(square(apply(pose[0], source[i]) - target[i]))

potentials:
  fit:
    over: i in matches
    likelihood: miss(i) / (2 * sigma**2) if status[i] == inlier else outlier_cost
