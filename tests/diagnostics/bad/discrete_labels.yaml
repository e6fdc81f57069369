sites: {s: {grid: [4, 4]}}
labels:
  a: {over: s, range: [3, 0]}
  b: {over: s, range: 4}
  c: {over: s, range: [0, 3], nullable: true}
  d: {over: s, count: 3, unique: yes}
  e: {over: t, values: 3}
  g: {over: s, names: [dark, dark]}
  h: {over: s, count: 3, usage_cost: [1, 2]}
  k: {over: s}
  m: {over: s, count: 2000000}
potentials: {u: {over: p in s, prior: 1}}
