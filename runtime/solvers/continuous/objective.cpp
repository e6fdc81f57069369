#include "runtime/solvers/continuous/objective.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/solvers/continuous/stretches.h"
#include "runtime/support/memory.h"

namespace mrfc {

CliqueList CliqueList::subset(std::span<const int> chosen) const {
  CliqueList other{term, width, arity};
  other.cliques.resize_for_overwrite(chosen.size() * width);
  other.slots.resize_for_overwrite(chosen.size() * arity);
  parallel_each(chosen.size(), [&](std::size_t k) {
    std::copy_n(&cliques[std::int64_t{chosen[k]} * width], width, &other.cliques[k * width]);
    std::ranges::copy(slots_of(chosen[k]), &other.slots[k * arity]);
  });
  return other;
}

std::vector<CliqueList> list_continuous_cliques(const Problem& problem) {
  std::vector<CliqueList> lists;
  for (int term = 0; term < std::ssize(problem.model().terms); ++term) {
    if (!problem.model().terms[term].relaxation) continue;
    const int arity = problem.slots_per_clique(term);
    constexpr double bytes_per_member = 200;  // with its share of the curvature
    require_memory(bytes_per_member * arity * static_cast<double>(problem.cliques(term).size()),
                   "the continuous solver");
    const CliqueSet& cliques = problem.cliques(term);
    CliqueList& list = lists.emplace_back(CliqueList{term, cliques.width(), arity});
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
    const auto slots = static_cast<std::int64_t>(components == 0 ? 0 : components / chart.size());
    require_countable(unknowns_ + slots * chart.freedom(), field.location, field.name, "unknowns");
    for (int slot = 0; slot < slots; ++slot, unknowns_ += chart.freedom()) first_unknowns_.push_back(unknowns_);
    field_start_.push_back(static_cast<int>(first_unknowns_.size()));
  }
  constexpr int few_unknowns = 4000;
  if (unknowns_ > few_unknowns) sort_by_nearness();
  list_unknowns();
  read_labels();
}

// Breadth first, through the cliques.
void Objective::sort_by_nearness() {
  using Place = std::pair<int, int>;  // a list or a field, and a clique or a slot of it
  const auto for_each_member = [&](Place clique, const auto& visit) {
    const int* slot = lists_[clique.first].slots_of(clique.second).data();
    for (const Member& member : term_of(clique.first).members) {
      if (*slot != kernel::no_slot && charts_[member.field].size() > 0) visit(Place{member.field, *slot});
      ++slot;
    }
  };
  const auto number_of = [&](Place label) { return field_start_[label.first] + label.second; };
  std::vector<Lists<int>> cliques_at;
  std::vector<std::vector<bool>> is_listed;
  for (int list = 0; list < std::ssize(lists_); ++list) {
    is_listed.emplace_back(lists_[list].size());
    cliques_at.emplace_back(field_start_.back(), lists_[list].size(), [&](int clique, auto visit) {
      for_each_member({list, clique}, [&](Place label) { visit(number_of(label), clique); });
    });
  }
  std::ranges::fill(first_unknowns_, none);
  std::vector<int> queue;
  int next_unknown = 0;
  const auto reach = [&](Place label) {
    if (first_unknowns_[number_of(label)] != none) return;
    first_unknowns_[queue.emplace_back(number_of(label))] =
        std::exchange(next_unknown, next_unknown + charts_[label.first].freedom());
  };
  std::vector<std::vector<int>> orders(lists_.size());
  const auto open = [&](int label) {
    for (int list = 0; list < std::ssize(lists_); ++list) {
      for (const int clique : cliques_at[list][label]) {
        if (is_listed[list][clique]) continue;
        is_listed[list][orders[list].emplace_back(clique)] = true;
        for_each_member({list, clique}, reach);
      }
    }
  };
  std::size_t opened = 0;
  for (int field = 0; field < std::ssize(charts_); ++field) {
    for (int slot = 0; slot < field_start_[field + 1] - field_start_[field]; ++slot) {
      for (reach({field, slot}); opened < queue.size(); ++opened) open(queue[opened]);
    }
  }
  for (std::size_t list = 0; list < lists_.size(); ++list) {
    for (int clique = 0; clique < lists_[list].size(); ++clique) {
      if (!is_listed[list][clique]) orders[list].push_back(clique);
    }
    lists_[list] = lists_[list].subset(orders[list]);
  }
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

void Objective::list_unknowns() {
  for (std::size_t list = 0; list < lists_.size(); ++list) {
    clique_unknowns_.emplace_back(lists_[list].size(), lists_[list].size(), [&](int clique, auto visit) {
      const int* slot = lists_[list].slots_of(clique).data();
      for (const Member& member : term_of(list).members) {
        const int freedom = *slot == kernel::no_slot ? 0 : charts_[member.field].freedom();
        for (int step = 0; step < freedom; ++step)
          visit(clique, first_unknowns_[field_start_[member.field] + *slot] + step);
        ++slot;
      }
    });
  }
}

void Objective::linearize(const std::function<void(const Patch&)>& visit, int section, int sections) const {
  for (std::size_t list = 0; list < lists_.size(); ++list) {
    const auto start = [&](std::int64_t of) { return static_cast<int>(lists_[list].size() * of / sections); };
    linearize(list, start(section), start(section + 1), visit);
  }
}

void Objective::pull_back(std::size_t list, int clique, const double* slopes, double* out) const {
  const CliqueList& own = lists_[list];
  for (int member = 0; member < own.arity; ++member) {
    const Chart& chart = charts_[term_of(list).members[member].field];
    if (chart.size() > 0 && own.slots_of(clique)[member] != kernel::no_slot)
      out = chart.pull_back(labels_[list][std::int64_t{clique} * own.arity + member].values, slopes, out);
    slopes += chart.size();
  }
}

void Objective::linearize(std::size_t list, int begin, int end, const std::function<void(const Patch&)>& visit) const {
  const int block_size = std::min(256, end - begin);
  const TermDescription& term = term_of(list);
  const Relaxation& relaxation = term.relaxation.value();
  std::size_t components = 0;
  for (const Member& member : term.members) components += charts_[member.field].size();
  const bool is_flat = std::ranges::none_of(
      term.members, [&](const Member& member) { return problem_->model().fields[member.field].is_transform(); });
  const std::size_t stride = output_count(relaxation, components);
  Vector outputs(stride * block_size);
  Vector entries(components * (1 + relaxation.reaches.size()));
  Vector row(components);
  for (int k = begin; k < end; ++k) {
    const int in_block = (k - begin) % block_size;
    if (in_block == 0)
      problem_->function(relaxation.function)
          .linearize(data_.data(), batch(list, k, std::min(block_size, end - k)), outputs.data());
    const std::span unknowns = unknowns_of(list, k);
    const std::size_t count = unknowns.size();
    // A slope that is not finite says nothing.
    double* out = entries.data();
    const auto append = [&](const double* slopes, double scale) {
      if (!is_flat || count < components) {
        pull_back(list, k, slopes, out);
        slopes = out;
      }
      for (std::size_t entry = 0; entry < count; ++entry)
        *out++ = std::isfinite(slopes[entry] * scale) ? slopes[entry] * scale : 0;
    };
    const double* next = &outputs[in_block * stride];
    append(next, 1);
    next += components;
    for (const Components& reach : relaxation.reaches) {
      const double weight = *next++;
      for (const int component : reach) row[component] = *next++;
      if (weight > 0) append(row.data(), std::sqrt(2 * weight));
      for (const int component : reach) row[component] = 0;
    }
    visit({unknowns, {entries.data(), count}, {entries.data() + count, out}});
  }
}

template <class Visit>
void Objective::for_each_label(const Visit& visit) const {
  for (std::size_t field = 0; field < charts_.size(); ++field) {
    parallel_each(field_start_[field + 1] - field_start_[field], [&](int slot) {
      visit(field, std::int64_t{slot} * charts_[field].size(), first_unknowns_[field_start_[field] + slot]);
    });
  }
}

void Objective::block(std::span<double> slopes, Paged<char>& is_blocked) const {
  is_blocked.resize_for_overwrite(slopes.size());
  for_each_label([&](std::size_t field, std::int64_t at, int unknown) {
    for (int k = 0; k < charts_[field].freedom(); ++k, ++unknown) {
      is_blocked[unknown] = charts_[field].is_blocked(&(*point_)[field].values[at], k, slopes[unknown]) ? 1 : 0;
      if (is_blocked[unknown]) slopes[unknown] = 0;
    }
  });
}

void Objective::move(const Labeling& from, std::span<const double> step, double share) {
  for_each_label([&](std::size_t field, std::int64_t at, int unknown) {
    charts_[field].move(&from[field].values[at], &step[unknown], share, &(*point_)[field].values[at]);
  });
}

}  // namespace mrfc
