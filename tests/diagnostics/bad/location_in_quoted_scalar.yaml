params: {lambda: 2}
sites: {s: {grid: [4, 4]}}
labels: {f: {over: s, range: [0, 3]}}
potentials:
  é: {over: p in s, prior: "1 +\t\x31 + lamda", likelihood: 'f[p] * lamda'}
