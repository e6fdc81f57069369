// The cliques that read continuous labels, in runs that a kernel evaluates a vector at a time.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "runtime/model/labeling.h"

namespace mrfc {

/// The sum of the terms that read no label.
double constant_energy(const Problem& problem, const Labeling& point);

/// The components of the continuous fields. Steps and slopes have a plane for each, with an entry for each slot.
class Planes {
 public:
  struct Plane {
    int field;
    int component;
    int label_size;
    int slots;
    std::int64_t start;
    double low;
    double high;
  };

  explicit Planes(const Problem& problem);

  const std::vector<Plane>& all() const { return planes_; }
  std::int64_t unknowns() const { return planes_.back().start + planes_.back().slots; }
  /// The member and the plane of one of the Components of a term.
  struct Source {
    int member;
    int plane;
  };
  const std::vector<Source>& of_term(int term) const { return sources_[term]; }

 private:
  std::vector<Plane> planes_;
  std::vector<std::vector<Source>> sources_;
};

class RunList {
 public:
  /// A MemberRun of a term.
  struct Run {
    int term;
    int count;
    std::size_t clique;  ///< where the first one's numbers start
    std::size_t slots;   ///< and where its members' slots do
  };

  explicit RunList(const Problem& problem);

  const Paged<Run>& runs() const { return runs_; }
  /// Of the run's first clique. A member that the run does not read has kernel::no_slot.
  int slot(const Run& run, int member) const { return numbers_[run.slots + member]; }
  std::int64_t bytes() const { return std::ssize(runs_) * std::int64_t{sizeof(Run)} + 4 * std::ssize(numbers_); }

  /// Calls `work(begin, end)` on ranges of runs, in parallel, and adds up what it returns. Ranges that are worked on at
  /// once share no slot of a continuous member, and each slot meets its runs in the same order at any thread count.
  double over_bands(const std::function<double(std::size_t, std::size_t)>& work) const;

  /// Band b has the runs whose continuous members start among the slots from b * band_width() on. They end in the
  /// next band at the latest. The bands cover every continuous field.
  std::int64_t band_count() const { return has_far_runs() ? 1 : std::ssize(near_ends_); }
  std::int64_t band_width() const { return has_far_runs() ? std::ssize(near_ends_) * width_ : width_; }
  std::pair<std::size_t, std::size_t> band(std::int64_t index) const {
    return has_far_runs() ? std::pair(std::size_t{0}, runs_.size()) : near_band(index);
  }

  /// See kernel::Function::run_linearize. `labeling` is what `addresses_of` gives.
  bool evaluate(const Run& run, int function, const kernel::Data& data, std::span<const void* const> labeling,
                bool with_slopes, double* outputs) const {
    return problem_->function(function).run_linearize(data, &numbers_[run.clique], run.count, labeling.data(),
                                                      &numbers_[run.slots], with_slopes, outputs);
  }

 private:
  /// The slots of its continuous members, from the first to the end.
  std::pair<int, int> reach_of(const Run& run) const;
  void sort_into_bands();
  /// Such as those that wrap around a grid. They come last.
  bool has_far_runs() const { return near_ends_.back() < runs_.size(); }
  std::pair<std::size_t, std::size_t> near_band(std::int64_t index) const {
    return {index == 0 ? 0 : near_ends_[index - 1], near_ends_[index]};
  }

  const Problem* problem_;
  Paged<Run> runs_;
  Paged<int> numbers_;
  std::int64_t width_ = 4096;           ///< a multiple of kernel::run_length
  std::vector<std::size_t> near_ends_;  ///< of the bands, if far runs are left out
};

}  // namespace mrfc
