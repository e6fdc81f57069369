#include "runtime/probability/samplers/choice.h"

#include <fmt/format.h>

#include "runtime/probability/run.h"
#include "runtime/probability/samplers/cluster_sampler.h"
#include "runtime/probability/samplers/exact_sampler.h"
#include "runtime/probability/samplers/graph_sampler.h"
#include "runtime/probability/samplers/kernel_sampler.h"
#include "runtime/probability/samplers/lattice_sampler.h"
#include "runtime/solvers/graph/components.h"
#include "runtime/solvers/graph/tabulate.h"
#include "runtime/support/memory.h"

namespace mrfc {
namespace {

Error refusal(const std::string& name, const std::string& obstacle) {
  return inapplicable(name, obstacle, "gibbs and metropolis apply to any model");
}

class DiscreteChooser {
 public:
  DiscreteChooser(const Problem& problem, const std::string& name, const std::function<void()>& poll)
      : problem_(&problem), name_(name), poll_(&poll), lattice_(find_lattice(problem)) {}

  ChosenSampler choose() && {
    if (name_ == "auto" || name_ == "exact") {
      if (ChosenSampler exact = exactly(); exact.sampler) return exact;
      if (name_ == "exact") throw refusal(name_, "the tree width is too large");
    }
    const bool wants_clusters = name_ != "gibbs";
    std::optional<PottsModel> potts;
    ChosenSampler sites{.name = "gibbs"};
    if (lattice_ && suits_floats(*lattice_)) {
      const SiteCosts costs(*lattice_);
      if (wants_clusters) potts = find_potts_model(*lattice_, costs);
      sites.sampler = make_lattice_sampler(*lattice_, costs);
      sites.description = "Gibbs sweeps on the grid, a vector of sites at a time";
    } else {
      FactorGraph& tabulated = graph();
      if (wants_clusters) potts = find_potts_model(tabulated);
      sites.sampler = make_graph_sampler(std::move(tabulated));
      sites.description = "Gibbs sweeps on a graph";
    }
    if (name_ == "cluster" && !potts)
      throw refusal(name_, "the pair costs are not all Potts, or more than pairs tie the sites");
    constexpr double freezing = 2;
    if (!potts || (name_ == "auto" && potts->bonds_per_site() < freezing)) return sites;
    return {make_cluster_sampler(*problem_, std::move(*potts), std::move(sites.sampler)), "cluster",
            "Swendsen-Wang moves, since the prior is Potts, in turn with " + sites.description};
  }

 private:
  FactorGraph& graph() {
    if (!graph_) graph_ = tabulate(*problem_, {}, *poll_);
    return *graph_;
  }

  ChosenSampler exactly() {
    if (lattice_ && lattice_->is_wide()) return {};
    if (GraphComponents(graph()).is_forest())
      return {make_forest_sampler(std::move(graph())), "exact", "independent draws, since the graph has no cycle"};
    auto elimination =
        Elimination::run(*problem_, name_ == "exact" ? Elimination::possible : Elimination::cheap, *poll_);
    if (!elimination) return {};
    const int width = elimination->width();
    return {make_elimination_sampler(*problem_, std::move(elimination)), "exact",
            fmt::format("independent draws by bucket elimination, at a width of {}", width)};
  }

  const Problem* problem_;
  std::string name_;
  const std::function<void()>* poll_;
  std::optional<Lattice> lattice_;
  std::optional<FactorGraph> graph_;
};

}  // namespace

const std::vector<std::string>& sampler_names() {
  static const std::vector<std::string> names{"auto", "exact", "gibbs", "metropolis", "cluster"};
  return names;
}

ChosenSampler choose_sampler(const Problem& problem, const std::string& name, const std::function<void()>& poll) {
  try {
    if (name != "metropolis" && problem.model().is_discrete()) return DiscreteChooser(problem, name, poll).choose();
  } catch (const TooLarge&) {
    if (name == "exact" || name == "cluster") throw;
    return {make_kernel_sampler(problem, SiteMove::gibbs), "gibbs",
            "Gibbs sweeps from the kernels, since the tables would not fit in memory"};
  }
  if (name == "exact" || name == "cluster") throw refusal(name, "some labels are continuous");
  if (name == "metropolis")
    return {make_kernel_sampler(problem, SiteMove::metropolis), name, "Metropolis steps at each site"};
  return {make_kernel_sampler(problem, SiteMove::gibbs), "gibbs",
          "Gibbs sweeps, with Metropolis steps where a continuous conditional is not Gaussian"};
}

}  // namespace mrfc
