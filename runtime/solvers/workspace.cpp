#include "runtime/solvers/workspace.h"

#include "runtime/solvers/exact/split_search.h"
#include "runtime/solvers/flow/grid_cut.h"
#include "runtime/solvers/local/local_search.h"

namespace mrfc {

const GridEnergy* Workspace::grid() {
  if (!grid_) {
    const std::optional<std::string> obstacle = grid_obstacle(problem.model());
    grid_ = obstacle ? std::variant<GridEnergy, std::string>(*obstacle) : find_grid_energy(problem);
  }
  return std::get_if<GridEnergy>(&*grid_);
}

const GridEnergy* Workspace::grid_to_cut() {
  if (!grid_obstacle(problem.model())) return grid() && is_binary_submodular(*grid()) ? grid() : nullptr;
  if (!wide_grid_) {
    wide_grid_.emplace();
    if (grid_obstacle(problem.model(), GridSolver::cut)) return nullptr;
    auto found = find_grid_energy(problem);
    if (auto* energy = std::get_if<GridEnergy>(&found); energy && is_binary_submodular(*energy))
      *wide_grid_ = std::move(*energy);
  }
  return *wide_grid_ ? &**wide_grid_ : nullptr;
}

Search& Workspace::search() {
  if (!search_) search_ = std::make_unique<Search>(problem, monitor);
  search_->catch_up();
  return *search_;
}

SplitSearch& Workspace::exact_search() {
  Search& own = search();
  if (!exact_search_) exact_search_ = std::make_shared<SplitSearch>(own);
  return *exact_search_;
}

std::optional<Labeling> Workspace::least_forbidden() {
  if (!search_ || search_->graph().variable_count() == 0) return std::nullopt;
  return search_->graph().to_labeling(break_fewest(*search_));
}

void Workspace::flush() {
  if (search_) search_->flush();
}

}  // namespace mrfc
