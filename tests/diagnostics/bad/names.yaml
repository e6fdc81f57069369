params: {s: 1, pi: 3, my-weight: 2, if: 1}
sites: {s: {grid: [4, 4]}}
labels: {f: {over: s, range: [0, 3]}}
potentials: {u: {over: p in s, prior: 1}}
