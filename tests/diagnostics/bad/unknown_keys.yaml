parms: {lambda: 2}
sites: {s: {grid: [4, 4], colour: red}}
labels: {f: {over: s, range: [0, 3]}}
potentials:
  u:
    over: p in s
    liklihood: lambda * f[p]
