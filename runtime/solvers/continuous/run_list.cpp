#include "runtime/solvers/continuous/run_list.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <tuple>

#include "runtime/model/energy.h"
#include "runtime/model/member_runs.h"
#include "runtime/support/memory.h"
#include "runtime/support/parallel.h"

namespace mrfc {

double constant_energy(const Problem& problem, const Labeling& point) {
  const std::vector<TermDescription>& terms = problem.model().terms;
  if (std::ranges::none_of(terms, [](const TermDescription& term) { return term.members.empty(); })) return 0;
  const Energy energy = evaluate_energy(problem, point);
  double sum = 0;
  for (std::size_t term = 0; term < terms.size(); ++term)
    sum += terms[term].members.empty() ? energy.terms[term].second : 0;
  return sum;
}

Planes::Planes(const Problem& problem) {
  const Description& model = problem.model();
  for (int index = 0; index < std::ssize(model.fields); ++index) {
    const FieldDescription& field = model.fields[index];
    const auto size = static_cast<int>(field.low.size());
    for (int k = 0; k < size; ++k) {
      planes_.push_back({index, k, size, problem.sites_of(index).slot_count(), planes_.empty() ? 0 : unknowns(),
                         field.low[k], field.high[k]});
    }
  }
  for (const TermDescription& term : model.terms) {
    std::vector<Source>& sources = sources_.emplace_back();
    for (int member = 0; member < std::ssize(term.members); ++member) {
      for (int plane = 0; plane < std::ssize(planes_); ++plane) {
        if (planes_[plane].field == term.members[member].field) sources.push_back({member, plane});
      }
    }
  }
}

RunList::RunList(const Problem& problem) : problem_(&problem) {
  for (int term = 0; term < std::ssize(problem.model().terms); ++term) {
    if (!problem.model().terms[term].relaxation) continue;
    for_member_runs(problem, term, 0, problem.cliques(term).block_count(), [&](const MemberRun& run) {
      if (runs_.size() == runs_.capacity()) require_memory(2.0 * static_cast<double>(bytes()), "the continuous solver");
      runs_.push_back({term, run.count, numbers_.size(), numbers_.size() + run.clique.size()});
      for (const auto part : {run.clique, run.slots}) numbers_.insert(numbers_.end(), part.begin(), part.end());
    });
  }
  sort_into_bands();
}

void RunList::sort_into_bands() {
  std::vector<int> bands;
  for (const Run& run : runs_) {
    const std::vector<Member>& members = problem_->model().terms[run.term].members;
    int low = std::numeric_limits<int>::max();
    int high = 0;
    for (int member = 0; member < std::ssize(members); ++member) {
      if (slot(run, member) == kernel::no_slot || problem_->model().fields[members[member].field].is_discrete())
        continue;
      low = std::min(low, slot(run, member));
      high = std::max(high, slot(run, member) + run.count);
    }
    while (band_width_ < high - low) band_width_ += kernel::run_length;
    bands.push_back(std::min(low, high));
  }
  int slots = 0;
  for (int field = 0; field < std::ssize(problem_->model().fields); ++field) {
    if (!problem_->model().fields[field].is_discrete()) slots = std::max(slots, problem_->sites_of(field).slot_count());
  }
  std::vector<std::size_t> next(slots / band_width_ + 1);
  for (int& band : bands) ++next[band = static_cast<int>(band / band_width_)];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), std::size_t{0});
  std::vector<Run> sorted(runs_.size());
  for (std::size_t k = 0; k < runs_.size(); ++k) sorted[next[bands[k]]++] = runs_[k];
  runs_ = std::move(sorted);
  band_ends_ = std::move(next);
}

double RunList::over_bands(const std::function<double(std::size_t, std::size_t)>& work) const {
  std::vector<double> totals(band_ends_.size());

  for (const int parity : {0, 1}) {
    parallel_ranges((std::ssize(totals) + 1 - parity) / 2, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t index = 2 * begin + parity; index < 2 * end; index += 2)
        totals[index] = std::apply(work, band(index));
    });
  }
  return static_cast<double>(std::accumulate(totals.begin(), totals.end(), 0.0L));
}

}  // namespace mrfc
