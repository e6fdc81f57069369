// The relaxed energy of a set of cliques, as a function of their continuous labels.
#pragma once

#include <span>
#include <vector>

#include "runtime/model/labeling.h"
#include "runtime/solvers/continuous/chart.h"
#include "runtime/solvers/continuous/landscape.h"
#include "runtime/support/lists.h"

namespace mrfc {

/// Cliques of one term that has a relaxation.
struct CliqueList {
  int term = none;
  int width = 0;  ///< of a clique
  int arity = 0;
  Paged<int> cliques;
  Paged<int> slots;  ///< of each one's members

  int size() const { return static_cast<int>(slots.size()) / arity; }
  std::span<const int> slots_of(std::int64_t k) const { return {&slots[k * arity], static_cast<std::size_t>(arity)}; }
  CliqueList subset(std::span<const int> chosen) const;
};

/// All the cliques that read a continuous label.
std::vector<CliqueList> list_continuous_cliques(const Problem& problem);

/// A term's relaxation for each item of a batch. A cost that faults or is NaN is infinite.
void evaluate_relaxed(const Problem& problem, int term, const kernel::Data& data, const kernel::Batch& batch,
                      double* costs);

class Objective {
 public:
  /// `point` must outlive the objective, and keep its storage. If there are many unknowns, they and the cliques are
  /// put in an order in which near ones follow each other.
  Objective(const Problem& problem, std::vector<CliqueList> lists, Labeling& point);

  const std::vector<CliqueList>& lists() const { return lists_; }
  const Labeling& point() const { return *point_; }
  void ease(Easing easing) { data_.ease(easing); }
  /// Call after changing a discrete label of the point.
  void read_labels();

  /// One for each clique of a list, as `evaluate_relaxed` gives it.
  void costs(std::size_t list, Vector& out) const;
  double value() const;

  /// The numbers in a step.
  int unknowns() const { return unknowns_; }
  /// A clique's cost near the point: its slopes along some unknowns, and rows J for which J'J stands in for its
  /// curvature. That is Gauss-Newton's approximation, with robust functions replaced by weights.
  struct Patch {
    std::span<const int> unknowns;
    std::span<const double> slopes;
    std::span<const double> rows;
  };
  /// Visits the `section`th of `sections` equal shares of each list.
  void linearize(const std::function<void(const Patch&)>& visit, int section = 0, int sections = 1) const;
  std::span<const int> unknowns_of(std::size_t list, int clique) const { return clique_unknowns_[list][clique]; }
  /// Zeroes the slopes that a bound blocks, and marks them.
  void block(std::span<double> slopes, Paged<char>& is_blocked) const;
  /// Puts the point `share` of a step away from `from`.
  void move(const Labeling& from, std::span<const double> step, double share);

 private:
  /// From slopes along a clique's components to slopes along its unknowns.
  void pull_back(std::size_t list, int clique, const double* slopes, double* out) const;
  void linearize(std::size_t list, int begin, int end, const std::function<void(const Patch&)>& visit) const;
  void sort_by_nearness();
  void list_unknowns();
  /// Calls `visit(field, first component, first unknown)` for each continuous label, in parallel.
  template <class Visit>
  void for_each_label(const Visit& visit) const;
  kernel::Batch batch(std::size_t list, std::int64_t first, int count) const;
  const TermDescription& term_of(std::size_t list) const { return problem_->model().terms[lists_[list].term]; }

  const Problem* problem_;
  std::vector<CliqueList> lists_;
  Labeling* point_;
  std::vector<Chart> charts_;
  std::vector<int> field_start_;  ///< in `first_unknowns_`, and then the end
  Paged<int> first_unknowns_;     ///< by the slots of the continuous fields
  int unknowns_ = 0;
  std::vector<Lists<int>> clique_unknowns_;   ///< by list
  std::vector<Paged<kernel::Label>> labels_;  ///< by list
  EasedData data_;
};

}  // namespace mrfc
