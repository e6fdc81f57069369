#include "runtime/solvers/continuous/objective.h"

#include <algorithm>
#include <cmath>

#include "runtime/solvers/continuous/stretches.h"
#include "runtime/support/memory.h"

namespace mrfc {

void CliqueList::append(const CliqueList& other, std::int64_t k) {
  cliques.insert(cliques.end(), &other.cliques[k * width], &other.cliques[k * width] + width);
  std::ranges::copy(other.slots_of(k), std::back_inserter(slots));
}

std::vector<CliqueList> list_continuous_cliques(const Problem& problem) {
  std::vector<CliqueList> lists;
  for (int term = 0; term < std::ssize(problem.model().terms); ++term) {
    if (!problem.model().terms[term].relaxation) continue;
    const int arity = problem.slots_per_clique(term);
    constexpr double bytes_per_member = 200;  // with its share of the curvature
    require_memory(bytes_per_member * arity * static_cast<double>(problem.cliques(term).size()),
                   "the continuous solver");
    CliqueList& list = lists.emplace_back(CliqueList{term, problem.cliques(term).width(), arity});
    const CliqueSet& cliques = problem.cliques(term);
    const auto list_blocks = [&](std::int64_t begin, std::int64_t end) {
      CliqueList part;
      std::vector<int> slots;
      cliques.for_blocks(begin, end, [&](const CliqueBlock& block) {
        problem.find_members(term, block, slots);
        for (auto [k, own] = std::pair(0, slots.begin()); k < block.count; ++k, own += arity) {
          if (own[0] == kernel::no_clique) continue;
          std::copy(block[k], block[k + 1], std::back_inserter(part.cliques));
          std::copy_n(own, arity, std::back_inserter(part.slots));
        }
      });
      return part;
    };
    list.cliques.reserve(cliques.size() * cliques.width());
    list.slots.reserve(cliques.size() * arity);
    for (const CliqueList& part : map_chunks(cliques.block_count(), 8, list_blocks)) {
      list.cliques.insert(list.cliques.end(), part.cliques.begin(), part.cliques.end());
      list.slots.insert(list.slots.end(), part.slots.begin(), part.slots.end());
    }
  }
  return lists;
}

void evaluate_relaxed(const Problem& problem, int term, const kernel::Data& data, const kernel::Batch& batch,
                      double* costs) {
  const kernel::Function& function = problem.function(problem.model().terms[term].relaxation.value().function);
  kernel::Fault any;
  function.evaluate(data, batch, costs, any);
  for (std::int64_t k = 0; k < batch.count && any.raised; ++k) {
    kernel::Fault own;
    function.evaluate(data, batch.item(k), &costs[k], own);
    if (own.raised) costs[k] = INFINITY;
  }
  for (int k = 0; k < batch.count; ++k) costs[k] = costs[k] > -INFINITY ? costs[k] : INFINITY;
}

Objective::Objective(const Problem& problem, std::vector<CliqueList> lists, Labeling& point)
    : problem_(&problem), lists_(std::move(lists)), point_(&point), field_start_{0}, data_(problem) {
  for (const FieldDescription& field : problem.model().fields) {
    const std::size_t components = point[charts_.size()].values.size();
    const Chart& chart = charts_.emplace_back(field);
    const std::int64_t end =
        field_start_.back() +
        static_cast<std::int64_t>(components == 0 ? 0 : components / chart.size() * chart.freedom());
    require_countable(end, field.location, field.name, "unknowns");
    field_start_.push_back(static_cast<int>(end));
  }
  read_labels();
}

void Objective::read_labels() {
  labels_.resize(lists_.size());
  for (std::size_t list = 0; list < lists_.size(); ++list) {
    const std::vector<Member>& members = term_of(list).members;
    const Paged<int>& slots = lists_[list].slots;
    labels_[list].resize_for_overwrite(slots.size());
    parallel_each(slots.size() / members.size(), [&](std::size_t clique) {
      for (std::size_t member = 0, k = clique * members.size(); member < members.size(); ++member, ++k)
        labels_[list][k] = label_at(problem_->model(), *point_, members[member].field, slots[k]);
    });
  }
}

kernel::Batch Objective::batch(std::size_t list, std::int64_t first, int count) const {
  const CliqueList& own = lists_[list];
  return {own.cliques.data() + first * own.width, own.width, labels_[list].data() + first * own.arity, own.arity,
          count};
}

void Objective::costs(std::size_t list, Vector& out) const {
  out.resize_for_overwrite(lists_[list].size());
  over_stretches(std::ssize(out), [&](std::int64_t first, std::int64_t count) {
    evaluate_relaxed(*problem_, lists_[list].term, data_.data(), batch(list, first, static_cast<int>(count)),
                     &out[first]);
  });
}

double Objective::value() const {
  double total = 0;
  for (std::size_t list = 0; list < lists_.size(); ++list) {
    total += over_stretches(lists_[list].size(), [&](std::int64_t first, std::int64_t count) {
      double each[stretch_length];
      evaluate_relaxed(*problem_, lists_[list].term, data_.data(), batch(list, first, static_cast<int>(count)), each);
      return sum(each, count);
    });
  }
  return total;
}

void Objective::list_unknowns(std::size_t list, int clique, std::vector<int>& unknowns) const {
  unknowns.clear();
  const int* slot = lists_[list].slots_of(clique).data();
  for (const Member& member : term_of(list).members) {
    const int freedom = *slot == kernel::no_slot ? 0 : charts_[member.field].freedom();
    for (int step = 0; step < freedom; ++step) unknowns.push_back(field_start_[member.field] + *slot * freedom + step);
    ++slot;
  }
}

void Objective::linearize(const std::function<void(const Patch&)>& visit, int section, int sections) const {
  for (std::size_t list = 0; list < lists_.size(); ++list) {
    const auto start = [&](std::int64_t of) { return static_cast<int>(lists_[list].size() * of / sections); };
    linearize(list, start(section), start(section + 1), visit);
  }
}

void Objective::linearize(std::size_t list, int begin, int end, const std::function<void(const Patch&)>& visit) const {
  const CliqueList& own = lists_[list];
  const int block_size = std::min(256, end - begin);
  const TermDescription& term = term_of(list);
  const Relaxation& relaxation = term.relaxation.value();
  std::size_t components = 0;
  for (const Member& member : term.members) components += charts_[member.field].size();
  const std::size_t stride = output_count(relaxation, components);
  Vector outputs(stride * block_size);
  std::vector<int> unknowns;
  Vector entries(components * (1 + relaxation.reaches.size()));
  Vector row(components);
  for (int k = begin; k < end; ++k) {
    const int in_block = (k - begin) % block_size;
    if (in_block == 0)
      problem_->function(relaxation.function)
          .linearize(data_.data(), batch(list, k, std::min(block_size, end - k)), outputs.data());
    const std::span slots = own.slots_of(k);
    list_unknowns(list, k, unknowns);
    const std::size_t count = unknowns.size();
    // From slopes along components to slopes along unknowns. One that is not finite says nothing.
    double* out = entries.data();
    const auto append = [&](const double* slopes, double scale) {
      for (int member = 0; member < own.arity; ++member) {
        const Chart& chart = charts_[term.members[member].field];
        if (chart.size() == 0) continue;
        if (slots[member] != kernel::no_slot)
          out = chart.pull_back(labels_[list][std::int64_t{k} * own.arity + member].values, slopes, out);
        slopes += chart.size();
      }
      for (double& entry : std::span(out - count, count)) entry = std::isfinite(entry * scale) ? entry * scale : 0;
    };
    const double* next = &outputs[in_block * stride];
    append(next, 1);
    next += components;
    for (const Components& reach : relaxation.reaches) {
      const double weight = *next++;
      std::ranges::fill(row, 0);
      for (const int component : reach) row[component] = *next++;
      if (weight > 0) append(row.data(), std::sqrt(2 * weight));
    }
    visit({unknowns, {entries.data(), count}, {entries.data() + count, out}});
  }
}

void Objective::block(std::span<double> slopes, std::vector<bool>& is_blocked) const {
  is_blocked.assign(slopes.size(), false);
  for (std::size_t field = 0; field < charts_.size(); ++field) {
    const Chart& chart = charts_[field];
    const double* label = (*point_)[field].values.data();
    for (int unknown = field_start_[field]; unknown < field_start_[field + 1]; label += chart.size()) {
      for (int k = 0; k < chart.freedom(); ++k, ++unknown) {
        is_blocked[unknown] = chart.is_blocked(label, k, slopes[unknown]);
        if (is_blocked[unknown]) slopes[unknown] = 0;
      }
    }
  }
}

void Objective::move(const Labeling& from, std::span<const double> step, double share) {
  for (std::size_t field = 0; field < charts_.size(); ++field) {
    const Chart& chart = charts_[field];
    std::size_t at = 0;
    for (int unknown = field_start_[field]; unknown < field_start_[field + 1];
         unknown += chart.freedom(), at += chart.size()) {
      chart.move(&from[field].values[at], &step[unknown], share, &(*point_)[field].values[at]);
    }
  }
}

}  // namespace mrfc
