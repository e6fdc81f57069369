sites: {s: {grid: [4, 4]}}
labels: {f: {over: s, range: [0, 3]}}
potentials: {u: {over: p in s, prior: 1}}
solver: {name: trsw, gap: -1, iterations: 2.5, threads: 2}
