params: {lambda: 2}
sites: {s: {grid: [4, 4]}}
labels: {f: {over: s, range: [0, 3]}}
potentials:
  u:
    over: p in s
    prior: >
      lambda * f[p]
        + 2 * lamda
    likelihood: f[p] +
      1 + lamda
