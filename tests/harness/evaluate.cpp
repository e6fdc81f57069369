#include "tests/harness/evaluate.h"

#include <doctest/doctest.h>
#include <fmt/format.h>

namespace mrfc::test {
namespace {

std::string entry(const std::string& name, const std::string& over, const std::string& prior) {
  return fmt::format("  {}:\n    over: {}\n    prior: \"{}\"\n", name, over, prior);
}

}  // namespace

std::string potential(const std::string& over, const std::string& prior) {
  return "\npotentials:\n" + entry("u", over, prior);
}

Result<Evaluation> Scene::evaluate() const {
  const Result<Model> model = load_text("spec.yaml", spec, params);
  if (!model) return Error(model.diagnostics());
  return model.value().evaluate(inputs, labels);
}

void check_terms(const Scene& scene, const std::string& over, const std::vector<Term>& terms) {
  std::string potentials = "\npotentials:\n";
  for (std::size_t k = 0; k < terms.size(); ++k) {
    potentials += entry(fmt::format("term{}", k), terms[k].over.empty() ? over : terms[k].over, terms[k].prior);
  }
  const Energy energy = scene.with(potentials).evaluate().value().energy;
  for (std::size_t k = 0; k < terms.size(); ++k) {
    INFO(terms[k].prior, " over ", terms[k].over.empty() ? over : terms[k].over);
    CHECK(energy.terms.at(k).second == doctest::Approx(terms[k].expected).epsilon(1e-12));
  }
}

void check_contains(const std::string& text, const std::string& part) {
  CHECK_MESSAGE(text.find(part) != std::string::npos, "expected '", part, "' in:\n", text);
}

}  // namespace mrfc::test
