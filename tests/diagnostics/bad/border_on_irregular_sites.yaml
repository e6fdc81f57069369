sites: {s: {count: 4}}
labels: {f: {over: s, count: 2, border: clamp}}
potentials: {u: {over: p in s, prior: 1}}
