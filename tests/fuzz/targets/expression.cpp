// The input is the cost of a pair, in a spec that has each kind of name.
#include <algorithm>

#include "tests/fuzz/fuzz.h"

void mrfc::fuzz::try_input(std::string_view bytes) {
  constexpr const char* spec = R"(
params: {lambda: 2.5, tau: 3, mu: [1, 2, 4], T: [[1, 0.5], [0, 2]]}
inputs:
  image: int[H, W, 3]
  d: {type: "real[H, W]", border: clamp}
define:
  rho(x): min(x * x, tau)
sites:
  pixels: {grid: [H, W]}
labels:
  f: {over: pixels, range: [0, 2]}
  m: {over: pixels, count: 2, nullable: true}
  u: {over: pixels, interval: [-4, 4], shape: [2]}
neighborhoods:
  n4: {over: pixels, connectivity: 4}
potentials:
  cost:
    over: p, q in n4
    prior: |
      )";
  std::string line(bytes);
  std::ranges::replace(line, '\n', ' ');
  try_spec(spec + line);
}
