// Graphs that are large enough to be built and solved in parts, on one thread and on two.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "examples/samples.h"
#include "tests/harness/evaluate.h"
#include "tests/solvers/tiny_model.h"

namespace mrfc::test {
namespace {

/// An edge costs its weight times the distance between its labels, or, if it is crossed, between one and the other's
/// mirror image.
const Model& graph_model() {
  static const Model model = load_text("graph.yaml", R"yaml(
inputs: {costs: "real[N, L]", links: "int[E, 2]", weights: "real[E]", crossed: "int[E]"}
sites: {nodes: {count: N}}
labels: {f: {over: nodes, count: L}}
neighborhoods: {adjacent: {over: nodes, edges: links}}
potentials:
  own: {over: i in nodes, likelihood: "costs[i, f[i]]"}
  pair: {over: "i, j in adjacent as e", prior: "weights[e] * abs(f[i] - (L - 1 - f[j] if crossed[e] == 1 else f[j]))"}
)yaml")
                                 .value();
  return model;
}

struct Graph {
  Graph(int nodes, int labels) : nodes(nodes), labels(labels), costs(std::int64_t{nodes} * labels) {
    Generator generator(11, Costs::whole);
    for (double& cost : costs) cost = generator.below(100);
  }

  void link(int a, int b, double weight) {
    links.insert(links.end(), {a, b});
    weights.push_back(weight);
    crossed.push_back(0);
  }

  void link_as_grid(int width, double weight) {
    for (int node = 0; node < nodes; ++node) {
      if ((node + 1) % width > 0) link(node, node + 1, weight);
      if (node + width < nodes) link(node, node + width, weight);
    }
  }

  /// The same energy with the nodes in a random order, and, if it is to `mirror`, the labels of some reversed.
  Graph scrambled(bool mirror) const {
    std::vector<int> numbers(nodes);
    std::iota(numbers.begin(), numbers.end(), 0);
    std::ranges::shuffle(numbers, std::mt19937(5));
    const auto is_mirrored = [&](int number) { return mirror && number % 2 == 1; };
    Graph other = *this;
    for (std::int64_t node = 0; node < nodes; ++node) {
      double* own = &other.costs[std::int64_t{numbers[node]} * labels];
      std::copy_n(&costs[node * labels], labels, own);
      if (is_mirrored(numbers[node])) std::reverse(own, own + labels);
    }
    for (int& node : other.links) node = numbers[node];
    for (std::size_t edge = 0; edge < weights.size(); ++edge)
      other.crossed[edge] = is_mirrored(other.links[2 * edge]) != is_mirrored(other.links[2 * edge + 1]);
    return other;
  }

  Arrays inputs() const {
    const auto edges = std::ssize(weights);
    return {{"costs", reals({nodes, labels}, costs)},
            {"links", ints({edges, 2}, links)},
            {"weights", reals({edges}, weights)},
            {"crossed", ints({edges}, crossed)}};
  }

  int nodes;
  int labels;
  std::vector<double> costs;
  std::vector<int> links;
  std::vector<double> weights;
  std::vector<int> crossed;
};

/// Checks that the threads change nothing.
Solution solve_both_ways(const Model& model, const Arrays& inputs, SolveOptions options) {
  options.threads = 1;
  const Solution alone = model.solve(inputs, options).value();
  options.threads = 2;
  const Solution shared = model.solve(inputs, options).value();
  for (const auto& [name, labels] : alone.fields)
    CHECK((shared.fields.at(name).to_vector<int>() == labels.to_vector<int>()));
  CHECK(shared.summary.lower_bound == alone.summary.lower_bound);
  CHECK(shared.summary.iterations == alone.summary.iterations);
  return shared;
}

void check_proves(const Graph& graph, const std::string& solver, double optimum) {
  INFO(solver);
  const Summary summary = solve_both_ways(graph_model(), graph.inputs(), {.solver = solver}).summary;
  CHECK(summary.energy.total == optimum);
  CHECK(summary.lower_bound.value() == optimum);
}

TEST_CASE("a cut in parts finds the optimum of the grid's own cut, however the nodes are numbered") {
  constexpr int side = 185;
  Graph graph(side * side, 2);
  graph.link_as_grid(side, 25);
  const Model grid = load_text("grid.yaml", R"yaml(
inputs: {costs: "real[H, W, 2]"}
sites: {pixels: {grid: [H, W]}}
labels: {f: {over: pixels, count: 2}}
neighborhoods: {n4: {over: pixels, connectivity: 4}}
potentials:
  own: {over: p in pixels, likelihood: "costs[p, f[p]]"}
  pair: {over: "p, q in n4", prior: "25 * (f[p] != f[q])"}
)yaml")
                         .value();
  const double optimum = grid.solve({{"costs", reals({side, side, 2}, graph.costs)}}).value().summary.energy.total;
  check_proves(graph, "cut", optimum);
  check_proves(graph.scrambled(false), "cut", optimum);
  // Roof duality is tight where mirroring some labels would make the energy submodular.
  const Summary dual = solve_both_ways(graph_model(), graph.scrambled(true).inputs(), {.solver = "qpbo"}).summary;
  CHECK(dual.lower_bound.value() == optimum);
}

TEST_CASE("many interleaved chains, with their edges given twice, are solved exactly") {
  constexpr int chains = 300;
  constexpr int length = 60;
  constexpr int labels = 3;
  Graph graph(chains * length, labels);
  double optimum = 0;
  for (int chain = 0; chain < chains; ++chain) {
    std::vector<double> least(labels);
    for (int node = chain; node < graph.nodes; node += chains) {
      const std::vector<double> before = least;
      for (int b = 0; b < labels; ++b) {
        for (int a = 0; a < labels; ++a) least[b] = std::min(least[b], before[a] + 30 * std::abs(a - b));
        least[b] += graph.costs[node * labels + b];
      }
      if (node < chains) continue;
      graph.link(node - chains, node, 10);
      graph.link(node, node - chains, 20);
    }
    optimum += std::ranges::min(least);
  }
  for (const char* solver : {"dp", "cut", "exact"}) check_proves(graph, solver, optimum);
  check_proves(graph.scrambled(true), "auto", optimum);
}

TEST_CASE("sweeps and moves in parts end where no single label can gain") {
  constexpr int side = 130;
  Graph graph(side * side, 3);
  graph.link_as_grid(side, 20);
  for (const std::string solver : {"icm", "anneal", "expansion"}) {
    INFO(solver);
    const std::optional<int> sweeps = solver == "anneal" ? std::optional(5) : std::nullopt;
    const Labels f =
        labels_of(solve_both_ways(graph_model(), graph.inputs(), {.solver = solver, .iterations = sweeps}));
    std::vector<double> costs = graph.costs;
    for (std::size_t end = 0; end < graph.links.size(); ++end) {
      for (int label = 0; label < 3; ++label)
        costs[graph.links[end] * 3 + label] += 20 * std::abs(label - f[graph.links[end ^ 1]]);
    }
    int gains = 0;
    for (std::int64_t node = 0; node < graph.nodes; ++node)
      gains += costs[node * 3 + f[node]] > std::ranges::min(std::span(&costs[node * 3], 3));
    CHECK(gains == 0);
  }
}

TEST_CASE("of two faults in a large graph, the first is named") {
  Graph graph(40000, 2);
  graph.link_as_grid(200, 1);
  graph.links[2 * 39000] = graph.links[2 * 41000] = -1;
  for (const int threads : {1, 2})
    check_contains(error_of(graph_model().solve(graph.inputs(), {.threads = threads})), "row 39000 of 'links'");
}

TEST_CASE("searches that split into lines or proposals give the same labels on any number of threads") {
  for (const auto& [name, solver] : {std::pair("matching", "auto"), {"feature-stereo", "auto"}, {"mesh", "fusion"}}) {
    INFO(std::string(name));
    const samples::Sample sample = samples::make(name, 0.1);
    const Model model = load(name).value();
    const Summary summary = solve_both_ways(model, sample.inputs, {.solver = solver}).summary;
    CHECK(summary.energy.total <= model.evaluate(sample.inputs, sample.truth).value().energy.total + 1e-9);
  }
}

}  // namespace
}  // namespace mrfc::test
