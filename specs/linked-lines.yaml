name: linked-lines
description: Restoration with a line process whose edge elements prefer to go on straight.

params:
  sigma: 12
  lambda: 0.02
  edge_cost: 6
  continuity: 1

inputs:
  observed: real[H, W]

sites:
  pixels:
    grid: [H, W]
  bonds:
    cliques: n4

labels:
  f:
    over: p in pixels
    interval: [-inf, inf]
    init: observed[p]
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
  noise:
    over: p in pixels
    likelihood: square(observed[p] - f[p]) / (2 * sigma**2)
  bond:
    over: p, q in n4
    prior: edge_cost if line[p, q] == edge else lambda * square(f[p] - f[q])
  straight:
    over: p, q in n4
    prior: continuity * (line[p, q] != line[p + along(p, q), q + along(p, q)])
