sites: {s: {grid: [4, 4]}, nodes: {count: 4}, links: {cliques: n}}
labels: {f: {over: s, count: 2}, line: {over: links, count: 2}}
neighborhoods: {n: {over: s, connectivity: 4}}
potentials:
  a:
    over: i in nodes
    prior: f[i]
  b:
    over: p in s
    prior: line[p] + f[p.x] + f
  c:
    over: e in links
    prior: f[e] + e.x + e
