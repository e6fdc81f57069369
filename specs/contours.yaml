name: contours
description: Edge detection with one label between each two pixels, and a prior that edges go on straight.

params:
  threshold: 30
  continuity: 12

inputs:
  image:
    type: real[H, W]
    border: clamp

sites:
  pixels:
    grid: [H, W]
  bonds:
    cliques: n4

labels:
  line:
    over: bonds
    names: [smooth, edge]

neighborhoods:
  n4:
    over: pixels
    connectivity: 4

define:
  along(p, q): "[q.x - p.x, q.y - p.y]"   # the way that an edge between p and q runs

potentials:
  step:
    over: p, q in n4
    when: line[p, q] == edge
    likelihood: threshold - abs(image[q] - image[p])
  straight:
    over: p, q in n4
    prior: continuity * (line[p, q] != line[p + along(p, q), q + along(p, q)])
