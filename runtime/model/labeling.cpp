#include "runtime/model/labeling.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "runtime/model/label_set.h"
#include "runtime/support/error.h"
#include "runtime/support/memory.h"
#include "runtime/support/paged.h"
#include "runtime/support/parallel.h"
#include "runtime/support/text.h"

namespace mrfc {
namespace {

Shape array_shape(const Problem& problem, int field) {
  Shape shape = problem.sites_of(field).shape();
  const Shape& label_shape = problem.model().fields[field].label_shape;
  shape.insert(shape.end(), label_shape.begin(), label_shape.end());
  return shape;
}

/// Sets the sites' labels from their values.
class FieldReader {
 public:
  FieldReader(const Problem& problem, int index, FieldLabels& labels)
      : field_(&problem.model().fields[index]),
        sites_(&problem.sites_of(index)),
        label_set_(problem.model(), *field_),
        labels_(&labels),
        size_(element_count(field_->label_shape)) {}

  /// The `count` sites from slot `first` on, which all exist.
  void read(int first, int count, const double* values) const {
    if (field_->kind == FieldDescription::Kind::interval && are_within_bounds(count, values)) {
      std::copy_n(values, count * size_, &labels_->values[first * size_]);
      return;
    }
    for (int slot = first; slot < first + count; ++slot, values += size_) read_site(slot, {values, values + size_});
  }

 private:
  bool are_within_bounds(int count, const double* values) const {
    std::int64_t within = 0;
    for (std::int64_t component = 0; component < size_; ++component) {
      const double low = field_->low[component];
      const double high = field_->high[component];
      for (std::int64_t k = component; k < count * size_; k += size_)
        within += (values[k] >= low) & (values[k] <= high);
    }
    return within == count * size_;
  }

  void read_site(int slot, std::span<const double> value) const {
    if (!field_->is_discrete() && label_set_.contains(value)) {
      std::ranges::copy(value, &labels_->values[slot * size_]);
    } else if (const auto position = field_->is_discrete() ? label_set_.find(value) : std::nullopt) {
      labels_->indices[slot] = *position;
    } else {
      throw Error(field_->location,
                  fmt::format("{} at site {} is not a label of '{}'",
                              field_->label_shape.empty() ? fmt::to_string(value[0]) : bracketed(value),
                              sites_->name_of(slot), field_->name),
                  fmt::format("its labels are {}", label_set_.describe()));
    }
  }

  const FieldDescription* field_;
  const SiteSet* sites_;
  LabelSet label_set_;
  FieldLabels* labels_;
  std::int64_t size_;
};

/// Of the slots that one thread reads at a time.
constexpr int slot_chunk = 64 * kernel::run_length;

void read_field(const Problem& problem, int index, const Array& array, FieldLabels& labels) {
  const FieldDescription& field = problem.model().fields[index];
  const Shape shape = array_shape(problem, index);
  // A TIFF holds a volume of one slice as an image.
  const bool is_one_slice = shape.size() > 2 && shape[0] == 1 && array.shape() == Shape(shape.begin() + 1, shape.end());
  if (array.shape() != shape && !is_one_slice) {
    throw Error(field.location, fmt::format("the labels given for '{}' have shape {}, not {}", field.name,
                                            bracketed(array.shape()), bracketed(shape)));
  }
  const SiteSet& sites = problem.sites_of(index);
  const std::int64_t size = element_count(field.label_shape);
  const FieldReader reader(problem, index, labels);
  parallel_chunks(sites.slot_count(), slot_chunk, [&](int begin, int end) {
    std::vector<double> values;
    sites.for_each_run(begin, end, [&](const CliqueRun& run) {
      array.visit([&](auto all) {
        const auto own = all.subspan(run.number * size, run.count * size);
        values.assign(own.begin(), own.end());
      });
      reader.read(static_cast<int>(run.number), run.count, values.data());
    });
  });
}

void evaluate_init(const Problem& problem, int index, const FieldReader& reader, int begin, int end) {
  const FieldDescription& field = problem.model().fields[index];
  const SiteSet& sites = problem.sites_of(index);
  const auto run_values = problem.function(field.init).run_linearize;
  const std::int64_t size = element_count(field.label_shape);
  std::vector<double> values(kernel::run_length * size);
  std::array<double, kernel::run_length> components{};
  std::vector<int> clique;
  std::vector<int> cliques;
  const auto evaluate = [&](int count) {
    if (run_values && run_values(problem.data(), clique.data(), count, nullptr, nullptr, false, components.data()))
      return;
    cliques.clear();
    for (int k = 0; k < count; ++k)
      (cliques.insert(cliques.end(), clique.begin(), clique.end()))[sites.width() - 1] += k;
    problem.evaluate_on_data(field.init, CliqueSet(sites), {cliques.data(), sites.width() + 1, nullptr, 0, count},
                             fmt::format("the 'init' of '{}'", field.name), components.data());
  };
  sites.for_each_run(begin, end, [&](const CliqueRun& run) {
    clique.assign(run.first, run.first + sites.width() + 1);
    for (int done = 0; done < run.count; done += kernel::run_length, clique.end()[-2] += kernel::run_length) {
      const int count = std::min(kernel::run_length, run.count - done);
      for (int component = 0; component < size; ++component) {
        clique.back() = component;
        evaluate(count);
        const double low = field.low.empty() ? -INFINITY : field.low[component];
        const double high = field.low.empty() ? INFINITY : field.high[component];
        for (int k = 0; k < count; ++k) values[k * size + component] = std::min(std::max(components[k], low), high);
      }
      reader.read(static_cast<int>(run.number) + done, count, values.data());
    }
  });
}

void require_known_fields(const Problem& problem, const Arrays& arrays) {
  for (const auto& [name, array] : arrays) require_known(name, names_of(problem.model().fields), "field");
}

/// `value_of(position in the table of labels)` for each component of each site, and 0 where there is none.
template <class T, class ValueOf>
Array label_values(const Problem& problem, int field, const Paged<int>& indices, ValueOf value_of) {
  const SiteSet& sites = problem.sites_of(field);
  const bool has_gaps = sites.has_gaps();
  const std::int64_t size = element_count(problem.model().fields[field].label_shape);
  const std::int64_t slots = sites.slot_count();
  std::vector<T> values;
  reserve_populated(values, slots * size);
  values.resize(slots * size);
  parallel_chunks(slots, light_chunk, [&](std::int64_t begin, std::int64_t end) {
    if (size == 1 && !has_gaps) {
      std::transform(indices.data() + begin, indices.data() + end, values.data() + begin, value_of);
      return;
    }
    for (std::int64_t slot = begin; slot < end; ++slot) {
      for (std::int64_t component = 0; component < size && sites.exists(static_cast<int>(slot)); ++component)
        values[slot * size + component] = value_of(indices[slot] * size + component);
    }
  });
  return {array_shape(problem, field), std::move(values)};
}

Array to_array(const Problem& problem, int index, const FieldLabels& labels) {
  const FieldDescription& field = problem.model().fields[index];
  if (!field.is_discrete()) {
    const SiteSet& sites = problem.sites_of(index);
    const auto size = std::ssize(field.blank);
    std::vector<double> values;
    reserve_populated(values, sites.slot_count() * size);
    values.assign(labels.values.data(), labels.values.data() + sites.slot_count() * size);
    for (int slot = 0; slot < sites.slot_count() && sites.has_gaps(); ++slot) {
      if (!sites.exists(slot)) std::fill_n(&values[slot * size], size, 0);
    }
    return {array_shape(problem, index), std::move(values)};
  }
  if (field.kind == FieldDescription::Kind::integers) {
    const auto value_of = [first = field.first](std::int64_t label) { return static_cast<int>(first + label); };
    return label_values<std::int32_t>(problem, index, labels.indices, value_of);
  }
  return problem.model().arrays[field.values].visit([&]<class T>(std::span<const T> table) {
    using Written = std::conditional_t<std::is_floating_point_v<T>, double, std::common_type_t<T, std::int32_t>>;
    return label_values<Written>(problem, index, labels.indices, [&](std::int64_t entry) { return table[entry]; });
  });
}

}  // namespace

std::vector<const void*> addresses_of(const Labeling& labeling) {
  std::vector<const void*> addresses;
  for (const FieldLabels& field : labeling)
    addresses.push_back(field.indices.empty() ? static_cast<const void*>(field.values.data()) : field.indices.data());
  return addresses;
}

Labeling blank_labeling(const Problem& problem) {
  Labeling labeling;
  for (const FieldDescription& field : problem.model().fields) {
    // Kernels read slot 0 in place of a member that a clique leaves out.
    const std::int64_t slots = std::max(problem.sites_of(static_cast<int>(labeling.size())).slot_count(), 1);
    const std::int64_t components = slots * element_count(field.label_shape);
    require_memory(static_cast<double>(components) * sizeof(double), fmt::format("the labels of '{}'", field.name));
    FieldLabels& labels = labeling.emplace_back();
    if (field.is_discrete()) {
      labels.indices.resize(slots);
      continue;
    }
    labels.values.resize(components, field.blank[0]);
    for (std::size_t k = 1; k < field.blank.size(); ++k) {
      for (std::int64_t slot = 0; slot < slots; ++slot) labels.values[slot * field.blank.size() + k] = field.blank[k];
    }
  }
  return labeling;
}

Labeling read_labeling(const Problem& problem, const Arrays& arrays) {
  require_known_fields(problem, arrays);
  Labeling labeling = blank_labeling(problem);
  for (int index = 0; index < std::ssize(labeling); ++index) {
    const FieldDescription& field = problem.model().fields[index];
    if (!arrays.contains(field.name)) {
      throw usage_error(fmt::format("no labels are given for '{}'", field.name),
                        fmt::format("pass a file with --labels {}=FILE", field.name), field.location);
    }
    read_field(problem, index, arrays.at(field.name), labeling[index]);
  }
  return labeling;
}

std::optional<Labeling> initial_labeling(const Problem& problem, const Arrays& arrays) {
  require_known_fields(problem, arrays);
  const std::vector<FieldDescription>& fields = problem.model().fields;
  if (arrays.empty() && std::ranges::all_of(fields, [](const auto& field) { return field.init == none; })) return {};
  Labeling labeling = blank_labeling(problem);
  for (int index = 0; index < std::ssize(fields); ++index) {
    if (const auto given = arrays.find(fields[index].name); given != arrays.end()) {
      read_field(problem, index, given->second, labeling[index]);
    } else if (fields[index].init != none) {
      const FieldReader reader(problem, index, labeling[index]);
      parallel_chunks(problem.sites_of(index).slot_count(), slot_chunk,
                      [&](int begin, int end) { evaluate_init(problem, index, reader, begin, end); });
    }
  }
  return labeling;
}

Arrays to_arrays(const Problem& problem, const Labeling& labeling) {
  Arrays arrays;
  for (int index = 0; index < std::ssize(labeling); ++index) {
    arrays[problem.model().fields[index].name] = to_array(problem, index, labeling[index]);
  }
  return arrays;
}

}  // namespace mrfc
