#include "runtime/solvers/workspace.h"

#include "runtime/solvers/exact/split_search.h"
#include "runtime/solvers/flow/grid_cut.h"
#include "runtime/solvers/local/local_search.h"

namespace mrfc {

const GridEnergy* Workspace::find_grid(GridSolver solver) {
  if (grid_obstacle(problem.model(), solver)) return nullptr;
  if (!grid_) grid_ = find_grid_energy(problem);
  return std::get_if<GridEnergy>(&*grid_);
}

std::string Workspace::why_no_grid() const {
  const std::optional<std::string> obstacle = grid_obstacle(problem.model());
  return obstacle ? *obstacle : std::get<std::string>(grid_.value());
}

const GridEnergy* Workspace::grid_to_cut() {
  const GridEnergy* energy = find_grid(GridSolver::cut);
  return energy && is_binary_submodular(*energy) ? energy : nullptr;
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
