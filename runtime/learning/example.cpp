#include "runtime/learning/example.h"

#include <algorithm>
#include <cmath>

#include "runtime/model/energy.h"
#include "runtime/solvers/continuous/stretches.h"
#include "runtime/support/memory.h"

namespace mrfc {
namespace {

std::vector<int> count_uses(const Problem& problem, int index, const Labeling& labeling, const Example& example) {
  const FieldDescription& field = problem.model().fields[index];
  if (!field.counts_uses()) return {};
  std::vector<int> uses(field.label_count);
  for (const int slot : problem.sites_of(index).slots())
    uses[labeling[index].indices[slot]] += example.is_known({index, slot});
  return uses;
}

}  // namespace

Variants::Variants(const ExampleSource& source, const Problem& base, const Theta& theta, bool with_slopes) {
  const auto add = [&](const Theta& values) {
    const Description& model = *models_.emplace_back(std::make_unique<Description>(source.describe(values)));
    data_.emplace_back(std::make_unique<KernelData>(model))->data.sites = base.data().sites;
  };
  add(theta);
  for (std::size_t param = 0; param < theta.size() && with_slopes; ++param) {
    const double step = theta[param] == 0 ? 1e-6 : 1e-4 * std::abs(theta[param]);
    widths_.push_back(2 * step);
    for (const double shift : {step, -step}) {
      Theta shifted = theta;
      shifted[param] += shift;
      add(shifted);
    }
  }
}

void Variants::redirect(int array, const void* elements) {
  for (const std::unique_ptr<KernelData>& data : data_) data->arrays[array].elements = elements;
}

Example::Example(ExampleSource source, const Theta& start)
    : source_(std::move(source)), model_(source_.describe(start)), problem_(model_, source_.functions) {
  for (int field = 0; field < std::ssize(model_.fields); ++field) {
    require_countable(std::int64_t{field_start_.back()} + problem_.sites_of(field).slot_count(),
                      model_.fields[field].location, model_.fields[field].name, "sites");
    field_start_.push_back(field_start_.back() + problem_.sites_of(field).slot_count());
  }
  is_unknown_.resize(site_count());
  read_labels();
  list_cliques();
  if (source_.labels.empty() || has_unknown_labels() || evaluate_energy(problem_, labeling_).total < INFINITY) return;
  const Diagnostic broken = explain_forbidden(problem_, labeling_);
  throw Error(broken.location, "the given labels break " + broken.message);
}

/// An unknown label is held as the field's first.
void Example::read_labels() {
  Labeling blank = blank_labeling(problem_);
  if (source_.labels.empty()) return set_labeling(std::move(blank));
  Arrays filled = source_.labels;
  const Arrays stand_ins = to_arrays(problem_, blank);
  for (int field = 0; field < std::ssize(model_.fields); ++field) {
    const std::string& name = model_.fields[field].name;
    const auto given = filled.find(name);
    if (given == filled.end() || !given->second.is_real() || given->second.shape() != stand_ins.at(name).shape())
      continue;
    std::vector<double> values = given->second.to_vector<double>();
    const std::int64_t size = element_count(model_.fields[field].label_shape);
    for (std::int64_t first = 0; first < std::ssize(values); first += size) {
      if (std::none_of(&values[first], &values[first] + size, [](double value) { return std::isnan(value); })) continue;
      const Site site{field, static_cast<int>(first / size)};
      is_unknown_[number_of(site)] = problem_.sites_of(field).exists(site.slot);
      for (std::int64_t k = first; k < first + size; ++k) values[k] = stand_ins.at(name).at(k);
    }
    given->second = Array(given->second.shape(), std::move(values));
  }
  set_labeling(read_labeling(problem_, filled));
}

void Example::set_labeling(Labeling labeling) {
  labeling_ = std::move(labeling);
  uses_.clear();
  for (int field = 0; field < std::ssize(model_.fields); ++field)
    uses_.push_back(count_uses(problem_, field, labeling_, *this));
}

void Example::list_cliques() {
  std::vector<bool> is_broken = is_unknown_;
  std::vector<int> members;
  // A site that a clique reads twice is one of its members once.
  const auto find_members = [&](int term, std::span<const int> slots) {
    members.clear();
    for (std::size_t member = 0; member < slots.size(); ++member) {
      const int number = number_of({model_.terms[term].members[member].field, slots[member]});
      if (slots[member] != kernel::no_slot && std::ranges::count(members, number) == 0) members.push_back(number);
    }
  };
  std::vector<int> slots;
  for (int term = 0; term < std::ssize(model_.terms); ++term) {
    const std::size_t arity = model_.terms[term].members.size();
    if (arity == 0) continue;
    problem_.cliques(term).for_each_block([&](const CliqueBlock& block) {
      problem_.find_members(term, block, slots);
      for (int k = 0; k < block.count; ++k) {
        const std::span own = std::span(slots).subspan(k * arity, arity);
        if (own[0] == kernel::no_clique) continue;
        find_members(term, own);
        if (std::ranges::any_of(members, [&](int number) { return is_unknown_[number]; })) {
          for (const int number : members) is_broken[number] = true;
          continue;
        }
        cliques_.push_back({term, block.stride, numbers_.size()});
        numbers_.insert(numbers_.end(), block[k], block[k + 1]);
        numbers_.insert(numbers_.end(), own.begin(), own.end());
      }
      require_memory(3.0 * static_cast<double>(numbers_.size() * sizeof(int)), "the cliques of an example");
    });
  }
  require_countable(std::ssize(cliques_), {}, "an example", "cliques");
  incidence_.emplace(site_count(), [&](const auto& visit) {
    for (int index = 0; index < std::ssize(cliques_); ++index) {
      find_members(cliques_[index].term, this->slots(cliques_[index]));
      for (const int number : members) visit(number, index);
    }
  });
  for (int field = 0; field < std::ssize(model_.fields); ++field) {
    for (const int slot : problem_.sites_of(field).slots()) {
      if (!is_broken[number_of({field, slot})]) whole_sites_.push_back({field, slot});
    }
  }
}

void Example::gather(const Clique& clique, const Labeling& labeling, std::vector<kernel::Label>& labels) const {
  const std::span own = slots(clique);
  for (std::size_t member = 0; member < own.size(); ++member)
    labels.push_back(label_at(model_, labeling, model_.terms[clique.term].members[member].field, own[member]));
}

Theta Example::energy_slopes(const Variants& variants, const Labeling& labeling) const {
  const std::size_t params = variants.size() / 2;
  const std::int64_t stretches = (std::ssize(cliques_) + stretch_length - 1) / stretch_length;
  std::vector<Theta> parts(stretches + 1, Theta(params));
  over_stretches(std::ssize(cliques_), [&](std::int64_t first, std::int64_t count) {
    std::vector<kernel::Label> labels;
    std::vector<double> costs;
    for (std::int64_t begin = first, end = first; begin < first + count; begin = end) {
      const Clique& head = cliques_[begin];
      for (labels.clear(); end < first + count && cliques_[end].term == head.term; ++end)
        gather(cliques_[end], labeling, labels);
      const auto length = static_cast<int>(end - begin);
      const auto arity = static_cast<int>(slots(head).size());
      costs.resize(variants.size() * length);
      for (std::size_t variant = 1; variant < variants.size(); ++variant) {
        kernel::Fault fault;
        problem_.function(model_.terms[head.term].function)
            .evaluate(variants.data(variant), {coordinates(head), head.width + arity, labels.data(), arity, length},
                      &costs[variant * length], fault);
      }
      for (std::size_t param = 0; param < params; ++param) {
        for (int k = 0; k < length; ++k) {
          const double slope = variants.slope(param, &costs[k], length);
          parts[first / stretch_length][param] += std::isfinite(slope) ? slope : 0;
        }
      }
    }
  });
  for (int field = 0; field < std::ssize(model_.fields); ++field) {
    if (model_.fields[field].usage_cost.empty()) continue;
    const std::vector<int> uses = count_uses(problem_, field, labeling, *this);
    std::vector<double> costs(variants.size());
    for (std::size_t variant = 0; variant < variants.size(); ++variant) {
      for (std::size_t label = model_.fields[field].nullable; label < uses.size(); ++label)
        costs[variant] += uses[label] > 0 ? variants.model(variant).fields[field].usage_cost[label] : 0;
    }
    for (std::size_t param = 0; param < params; ++param) parts.back()[param] += variants.slope(param, costs.data(), 1);
  }
  Theta slopes(params);
  for (const Theta& part : parts) std::ranges::transform(slopes, part, slopes.begin(), std::plus());
  return slopes;
}

}  // namespace mrfc
