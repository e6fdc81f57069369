sites: {s: {cliques: n}}
neighborhoods: {n: {over: s, touching: true}}
labels: {f: {over: s, range: [0, 3]}}
potentials: {u: {over: p in s, prior: 1}}
