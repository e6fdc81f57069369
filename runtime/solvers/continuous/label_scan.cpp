#include "runtime/solvers/continuous/label_scan.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <mutex>

#include "runtime/solvers/continuous/stretches.h"
#include "runtime/support/memory.h"

namespace mrfc {
namespace {

constexpr std::size_t most_components = 3;

using Links = std::vector<std::pair<int, int>>;

/// Each two sites of the field that follow one another in a clique.
Links links_of(const Description& model, const std::vector<CliqueList>& lists, int field) {
  Links links;
  for (const CliqueList& list : lists) {
    for (int k = 0; k < list.size(); ++k) {
      for (int member = 0, last = kernel::no_slot; member < list.arity; ++member) {
        const int slot = list.slots_of(k)[member];
        if (model.terms[list.term].members[member].field != field || slot == kernel::no_slot) continue;
        if (last != kernel::no_slot) links.emplace_back(std::minmax(last, slot));
        last = slot;
      }
    }
  }
  return links;
}

/// A site's costs under several candidates, which are smoothed at once.
constexpr int batch_size = 16;
using Costs = std::array<float, batch_size>;
using Volume = Paged<Costs>;

/// Averages along the links, there and back. On a grid that is a recursive filter about 1 / (1 - carry) sites wide.
void smooth(Volume& costs, const Links& links, float carry) {
  const auto pull = [&, carry](int from, int to) {
    using Lanes = kernel::Lanes<float, batch_size>;
    const auto own = kernel::load<Lanes>(&costs[to]);
    kernel::store(&costs[to], own + carry * (kernel::load<Lanes>(&costs[from]) - own));
  };
  vectorized([&]() __attribute__((flatten)) {
    for (const auto& [a, b] : links) pull(a, b);
    for (auto link = links.rbegin(); link != links.rend(); ++link) pull(link->second, link->first);
  });
}

/// Evenly spaced labels of a bounded field.
class Lattice {
 public:
  explicit Lattice(const FieldDescription& field)
      : field_(&field), steps_(std::array{128, 24, 10}[field.low.size() - 1]) {}

  int size() const { return static_cast<int>(std::lround(std::pow(steps_, field_->low.size()))); }

  void write(int candidate, double* label) const {
    for (std::size_t k = 0; k < field_->low.size(); ++k, candidate /= steps_)
      label[k] = std::lerp(field_->low[k], field_->high[k], (candidate % steps_ + 0.5) / steps_);
  }

 private:
  const FieldDescription* field_;
  int steps_;
};

/// The candidate that has done best around each site.
struct Winners {
  struct Entry {
    float cost = INFINITY;
    int candidate = 0;
    auto operator<=>(const Entry&) const = default;
  };

  /// Ties go to the first candidate, so the order of the batches does not matter.
  void note(const Volume& costs, int first) {
    entries.resize(costs.size());
    vectorized([&]() __attribute__((flatten)) {
      for (std::size_t site = 0; site < costs.size(); ++site) {
        int rivals = 0;
        for (const float cost : costs[site]) rivals += cost <= entries[site].cost ? 1 : 0;
        if (rivals == 0) continue;
        const auto* lowest = std::ranges::min_element(costs[site]);
        entries[site] = std::min(entries[site], {*lowest, first + static_cast<int>(lowest - costs[site].data())});
      }
    });
  }

  std::vector<Entry> entries;
  std::mutex mutex;
};

/// Adds the costs of a list's cliques, if they read one site of the field, under the candidates from `first` on.
void add_own_costs(const Problem& problem, const CliqueList& list, const Labeling& point, int field, int first,
                   Volume& costs) {
  const std::vector<Member>& members = problem.model().terms[list.term].members;
  if (std::ranges::count(members, field, &Member::field) != 1) return;
  const auto own = std::ranges::find(members, field, &Member::field) - members.begin();
  const Lattice lattice(problem.model().fields[field]);
  std::array<double, most_components> candidate{};
  std::vector<kernel::Label> labels;
  std::array<double, kernel::run_length> of_cliques{};
  for (std::int64_t begin = 0; begin < list.size(); begin += kernel::run_length) {
    const auto count = static_cast<int>(std::min<std::int64_t>(kernel::run_length, list.size() - begin));
    labels.clear();
    for (int k = 0; k < count; ++k) {
      for (int member = 0; member < list.arity; ++member)
        labels.push_back(label_at(problem.model(), point, members[member].field, list.slots_of(begin + k)[member]));
      labels.end()[own - list.arity].values = candidate.data();
    }
    for (int lane = 0; lane < batch_size; ++lane) {
      lattice.write(std::min(first + lane, lattice.size() - 1), candidate.data());
      evaluate_relaxed(problem, list.term, problem.data(),
                       {&list.cliques[begin * list.width], list.width, labels.data(), list.arity, count},
                       of_cliques.data());
      for (int k = 0; k < count; ++k) {
        if (const int slot = list.slots_of(begin + k)[own]; slot != kernel::no_slot)
          costs[slot][lane] += static_cast<float>(std::clamp(of_cliques[k], -1e30, 1e30));
      }
    }
  }
}

}  // namespace

bool needs_label_scan(const Description& model, int index) {
  const FieldDescription& field = model.fields[index];
  const auto is_finite = [](double bound) { return std::isfinite(bound); };
  if (field.kind != FieldDescription::Kind::interval || field.low.size() > most_components) return false;
  return std::ranges::all_of(field.low, is_finite) && std::ranges::all_of(field.high, is_finite) &&
         std::ranges::any_of(model.terms, [&](const TermDescription& term) {
           return term.relaxation && term.relaxation->is_rugged &&
                  std::ranges::count(term.members, index, &Member::field) > 0;
         });
}

std::vector<Vector> scan_labels(const Problem& problem, const Labeling& point, int field, const Monitor& monitor) {
  const std::vector<CliqueList> lists = list_continuous_cliques(problem);
  const Description& model = problem.model();
  const Lattice lattice(model.fields[field]);
  const std::size_t size = model.fields[field].low.size();
  const std::size_t sites = point[field].values.size() / size;
  const Links links = links_of(model, lists, field);
  constexpr std::array carries{0.5F, 0.7F, 0.9F};
  std::array<Winners, carries.size()> winners;
  const int batches = (lattice.size() + batch_size - 1) / batch_size;
  const int workers = std::min(thread_count(), batches);
  require_memory(static_cast<double>(workers * sites * sizeof(Costs)), "the scan of the labels");
  std::atomic<int> next_batch = 0;
  parallel_ranges(workers, [&](std::int64_t, std::int64_t) {
    Volume costs;
    for (int batch = 0; (batch = next_batch++) < batches && !monitor.out_of_time();) {
      costs.assign(sites, {});
      for (const CliqueList& list : lists) add_own_costs(problem, list, point, field, batch * batch_size, costs);
      for (std::size_t scale = 0; scale < carries.size(); ++scale) {
        smooth(costs, links, carries[scale]);
        const std::scoped_lock lock(winners[scale].mutex);
        winners[scale].note(costs, batch * batch_size);
      }
    }
  });
  std::vector best(carries.size(), point[field].values);
  for (std::size_t scale = 0; scale < carries.size(); ++scale) {
    for (std::size_t site = 0; site < winners[scale].entries.size(); ++site)
      lattice.write(winners[scale].entries[site].candidate, &best[scale][site * size]);
  }
  return best;
}

}  // namespace mrfc
