// Alpha-expansion on Debian's libmaxflow, as a user would write it. That library is GPL, and only this program links
// it.
//
// usage: yardstick PROBLEM [CYCLES]
// PROBLEM holds 32-bit integers: planes, rows, columns and labels; the costs of each site; and the table of pair costs.
// After each cycle it prints the energy, and the seconds spent on the moves so far.
#include <fmt/format.h>
#include <maxflow.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <fstream>
#include <span>
#include <string>
#include <vector>

#include "runtime/support/stopwatch.h"

namespace {

void read(std::istream& in, std::span<int> numbers) {
  in.read(reinterpret_cast<char*>(numbers.data()), static_cast<std::streamsize>(numbers.size_bytes()));
}

class Expansion {
 public:
  explicit Expansion(std::istream& in) {
    read(in, extent_);
    read(in, {&label_count_, 1});
    labels_.resize(std::int64_t{extent_[0]} * extent_[1] * extent_[2]);
    site_costs_.resize(labels_.size() * label_count_);
    pair_costs_.resize(std::int64_t{label_count_} * label_count_);
    read(in, site_costs_);
    read(in, pair_costs_);
  }

  /// Every site starts at label 0, so the first cycle leaves that one out.
  void cycle(bool is_first) {
    maxflow::Graph_III graph(site_count(), site_count() * (extent_[0] > 1 ? 3 : 2));
    for (int label = is_first ? 1 : 0; label < label_count_; ++label) expand(label, graph);
  }

  std::int64_t energy() const {
    std::int64_t sum = 0;
    for (int site = 0; site < site_count(); ++site) sum += site_cost(site, labels_[site]);
    for_pairs([&](int first, int second) { sum += pair_cost(labels_[first], labels_[second]); });
    return sum;
  }

 private:
  int site_count() const { return static_cast<int>(labels_.size()); }
  int site_cost(std::int64_t site, int label) const { return site_costs_[site * label_count_ + label]; }
  int pair_cost(int a, int b) const { return pair_costs_[a * label_count_ + b]; }

  template <class Visitor>
  void for_pairs(Visitor visit) const {
    const auto [planes, rows, columns] = extent_;
    for (int line = 0; line < planes * rows; ++line) {
      const bool has_below = line % rows + 1 < rows;
      const bool has_behind = line / rows + 1 < planes;
      for (int site = line * columns, end = site + columns; site < end; ++site) {
        if (site + 1 < end) visit(site, site + 1);
        if (has_below) visit(site, site + columns);
        if (has_behind) visit(site, site + rows * columns);
      }
    }
  }

  /// Sites on the sink's side of the cut take the label. A pair that is not submodular is clipped until it is.
  void expand(int label, maxflow::Graph_III& graph) {
    graph.reset();
    graph.add_node(site_count());
    for (int site = 0; site < site_count(); ++site)
      graph.add_tweights(site, site_cost(site, label), site_cost(site, labels_[site]));
    for_pairs([&](int first, int second) {
      const int if_neither = pair_cost(labels_[first], labels_[second]);
      const int if_first = pair_cost(label, labels_[second]);
      const int both_ways = std::max(if_first + pair_cost(labels_[first], label) - if_neither, 0);
      // Capacity on the edge rather than the terminals leaves less flow to find.
      const int backward = std::min(if_first, both_ways);
      graph.add_edge(first, second, both_ways - backward, backward);
      graph.add_tweights(first, if_first - backward - if_neither, 0);
      graph.add_tweights(second, backward - if_first, 0);
    });
    graph.maxflow();
    for (int site = 0; site < site_count(); ++site) {
      if (graph.what_segment(site) == maxflow::Graph_III::SINK) labels_[site] = label;
    }
  }

  std::array<int, 3> extent_{};
  int label_count_ = 0;
  std::vector<int> site_costs_;
  std::vector<int> pair_costs_;
  std::vector<int> labels_;
};

}  // namespace

int main(int count, char** words) try {
  if (count < 2) throw std::invalid_argument("usage: yardstick PROBLEM [CYCLES]");
  std::ifstream in(words[1], std::ios::binary);
  in.exceptions(std::ios::failbit);
  Expansion expansion(in);
  double seconds = 0;
  for (int cycle = 0; cycle < (count > 2 ? std::stoi(words[2]) : 1); ++cycle) {
    const mrfc::Stopwatch watch;
    expansion.cycle(cycle == 0);
    seconds += watch.seconds();
    fmt::print("{} {}\n", expansion.energy(), seconds);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
