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
  struct Found {
    std::vector<Run> runs;
    std::vector<int> numbers;
  };
  for (int term = 0; term < std::ssize(problem.model().terms); ++term) {
    if (!problem.model().terms[term].relaxation) continue;
    const auto find_runs = [&](std::int64_t begin, std::int64_t end) {
      Found found;
      auto& [runs, numbers] = found;
      for_member_runs(problem, term, begin, end, [&](const MemberRun& run) {
        runs.push_back({term, run.count, numbers.size(), numbers.size() + run.clique.size()});
        for (const auto part : {run.clique, run.slots}) numbers.insert(numbers.end(), part.begin(), part.end());
      });
      return found;
    };
    constexpr std::int64_t chunk = 32;
    constexpr std::int64_t wave = 32 * chunk;
    for (std::int64_t first = 0, blocks = problem.cliques(term).block_count(); first < blocks; first += wave) {
      require_memory(2.0 * static_cast<double>(bytes()), "the continuous solver");
      for (const auto& [runs, numbers] : map_chunks(std::min(wave, blocks - first), chunk, [&](auto begin, auto end) {
             return find_runs(first + begin, first + end);
           })) {
        for (const Run& run : runs)
          runs_.push_back({term, run.count, run.clique + numbers_.size(), run.slots + numbers_.size()});
        numbers_.insert(numbers_.end(), numbers.begin(), numbers.end());
      }
    }
  }
  sort_into_bands();
}

std::pair<int, int> RunList::reach_of(const Run& run) const {
  const std::vector<Member>& members = problem_->model().terms[run.term].members;
  int low = std::numeric_limits<int>::max();
  int high = 0;
  for (int member = 0; member < std::ssize(members); ++member) {
    if (slot(run, member) == kernel::no_slot || problem_->model().fields[members[member].field].is_discrete()) continue;
    low = std::min(low, slot(run, member));
    high = std::max(high, slot(run, member) + run.count);
  }
  return {std::min(low, high), high};
}

void RunList::sort_into_bands() {
  int slots = 0;
  for (int field = 0; field < std::ssize(problem_->model().fields); ++field) {
    if (!problem_->model().fields[field].is_discrete()) slots = std::max(slots, problem_->sites_of(field).slot_count());
  }
  Paged<std::pair<int, int>> reaches(runs_.size());
  parallel_each(runs_.size(), [&](std::size_t k) { reaches[k] = reach_of(runs_[k]); });
  const auto is_far = [&](std::pair<int, int> reach) { return reach.second - reach.first > std::max(slots / 4, 4096); };
  for (const auto& [low, high] : reaches) {
    while (width_ < high - low && !is_far({low, high})) width_ += kernel::run_length;
  }
  const std::int64_t bands = slots / width_ + 1;
  const auto band_of = [&](std::pair<int, int> reach) { return is_far(reach) ? bands : reach.first / width_; };
  std::vector<std::size_t> next(bands + 1);
  for (const auto& reach : reaches) ++next[band_of(reach)];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), std::size_t{0});
  Paged<Run> sorted;
  sorted.resize_for_overwrite(runs_.size());
  for (std::size_t k = 0; k < runs_.size(); ++k) sorted[next[band_of(reaches[k])]++] = runs_[k];
  runs_ = std::move(sorted);
  near_ends_.assign(next.begin(), next.end() - 1);
}

double RunList::over_bands(const std::function<double(std::size_t, std::size_t)>& work) const {
  std::vector<double> totals(near_ends_.size());
  for (const int parity : {0, 1}) {
    parallel_ranges((std::ssize(totals) + 1 - parity) / 2, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t index = 2 * begin + parity; index < 2 * end; index += 2)
        totals[index] = std::apply(work, near_band(index));
    });
  }
  if (has_far_runs()) totals.push_back(work(near_ends_.back(), runs_.size()));
  return static_cast<double>(std::accumulate(totals.begin(), totals.end(), 0.0L));
}

}  // namespace mrfc
