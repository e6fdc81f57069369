params:
  a: 1
  b: a + 1
  c: [[1, 2], [3]]
  d: yes
  e:
  g: 1 / 0 - 1 / 0
  h: 0,5
sites: {s: {grid: [4, 4]}}
labels: {f: {over: s, range: [0, 3]}}
potentials: {u: {over: p in s, prior: 1}}
