// Cluster moves (Swendsen and Wang, 1987). Like neighbors bond at random, and each cluster then takes a new label as
// one.
#pragma once

#include <optional>
#include <vector>

#include "runtime/probability/lattice.h"
#include "runtime/probability/samplers/sampler.h"
#include "runtime/solvers/graph/factor_graph.h"

namespace mrfc {

/// A model whose pairs each cost nothing for like labels, and one amount for unlike ones. With two labels, that may
/// be negative.
struct PottsModel {
  struct Bond {
    int first;
    int second;
    std::uint32_t threshold;  ///< labels that suit it bond if a random word is at most this
    bool joins_unlike;
  };

  /// The bonds that a site has where all its labels suit them. From about 2 on, single sites change the picture slowly.
  double bonds_per_site() const;

  std::vector<Bond> bonds;
  std::vector<int> label_counts;    ///< by variable
  Paged<std::int64_t> cost_starts;  ///< by variable; empty if no label costs anything by itself
  Vector costs;
};

std::optional<PottsModel> find_potts_model(const Lattice& lattice, const SiteCosts& costs);
std::optional<PottsModel> find_potts_model(const FactorGraph& graph);

/// A sweep is a cluster move, and then a sweep of `sites`, which does better where the data hold the labels.
std::unique_ptr<Sampler> make_cluster_sampler(const Problem& problem, PottsModel model, std::unique_ptr<Sampler> sites);

}  // namespace mrfc
