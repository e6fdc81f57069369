define:
  even(x): odd(x - 1)
  odd(x): even(x - 1)
  typo(x): x + offset
  unused(x): x + missing
  same(x, x): x
sites: {s: {grid: [4, 4]}}
labels: {f: {over: s, range: [0, 3]}}
potentials:
  a:
    over: p in s
    prior: even(2)
  b:
    over: p in s
    prior: typo(1) + typo(2)
