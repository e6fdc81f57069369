// Small specs as text, and the energies and errors that they give.
#pragma once

#include <string>
#include <vector>

#include "mrfc/mrfc.h"

namespace mrfc::test {

inline Array ints(Shape shape, std::vector<std::int32_t> values) { return {std::move(shape), std::move(values)}; }
inline Array reals(Shape shape, std::vector<double> values) { return {std::move(shape), std::move(values)}; }

/// The `potentials` section of a spec, with one potential named "u".
std::string potential(const std::string& over, const std::string& prior);

/// A spec, its data and a labeling.
struct Scene {
  std::string spec;
  Arrays inputs;
  Arrays labels;
  Params params;

  /// The same with text added to the spec.
  Scene with(const std::string& more) const { return {spec + more, inputs, labels, params}; }
  Result<Evaluation> evaluate() const;
  double energy() const { return evaluate().value().energy.total; }
};

struct Term {
  std::string prior;
  double expected;
  std::string over;  ///< where it is not the usual one
};

/// Adds each term to a spec that has no potentials, and checks its sum over the cliques. They compile together.
void check_terms(const Scene& scene, const std::string& over, const std::vector<Term>& terms);

/// The full text of the diagnostics, which is empty after a success.
template <class T>
std::string error_of(const Result<T>& result) {
  return to_string(result.diagnostics());
}

void check_contains(const std::string& text, const std::string& part);

}  // namespace mrfc::test
