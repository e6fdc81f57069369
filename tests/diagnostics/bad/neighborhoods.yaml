inputs:
  xy: real[N, 2]
sites: {s: {grid: [4, 4]}, nodes: {count: N}}
labels: {f: {over: s, range: [0, 3]}}
neighborhoods:
  a: {over: s, connectivity: 6}
  b: {over: nodes, connectivity: 4}
  c: {over: s, offsets: [[1, 0, 0]]}
  d: {over: nodes, radius: 2}
  e: {over: nodes, nearest: 2}
  g: {over: nodes, edges: xy}
  h: {over: nodes, all: false, wrap: true}
  k: {over: s, touching: true}
  m: {over: s, radius: 1000}
potentials: {u: {over: p in s, prior: 1}}
