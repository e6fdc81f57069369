#include "runtime/model/binding.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "runtime/support/error.h"
#include "runtime/support/memory.h"
#include "runtime/support/text.h"

namespace mrfc {
namespace {

constexpr std::int64_t max_extent = std::numeric_limits<int>::max();

/// Throws at the first element that `is_valid` refuses.
template <class Valid>
void require_all(const InputDescription& input, const Array& array, Valid is_valid, const char* rule,
                 const char* hint) {
  array.visit([&](auto values) {
    const auto bad = std::ranges::find_if_not(values, [&](auto value) { return is_valid(static_cast<double>(value)); });
    if (bad == values.end()) return;
    throw Error(input.location,
                fmt::format("input '{}' {}, but holds {} at {}", input.name, rule, static_cast<double>(*bad),
                            position_in(array.shape(), bad - values.begin())),
                hint);
  });
}

/// The array in the narrowest storage that kernels read, which for images is the caller's own.
Array stored(const InputDescription& input, const Array& array) {
  // A failed index check reads element 0, so even an empty array has one.
  if (array.size() == 0) {
    Shape padded = array.shape();
    for (std::int64_t& extent : padded) extent = std::max<std::int64_t>(extent, 1);
    static const std::vector<std::uint8_t> zeros(1 << 16);
    if (element_count(padded) > std::ssize(zeros) || input.has_border) {
      throw Error(input.location, fmt::format("input '{}' is empty", input.name));
    }
    return Array::view(std::span(zeros.data(), 0), array.shape());
  }
  if (array.is_real()) require_all(input, array, [](double x) { return !std::isnan(x); }, "must hold numbers", "");
  if (input.type == ValueType::boolean) {
    return array.visit([&](auto values) {
      std::vector<std::uint8_t> flags(values.size());
      std::ranges::transform(values, flags.begin(), [](auto value) { return value != 0; });
      return Array(array.shape(), std::move(flags));
    });
  }
  if (array.is_real() && input.type == ValueType::real) return array;
  if (array.is_real()) {
    const auto is_whole = [](double x) { return x == std::floor(x) && std::abs(x) < 0x1p63; };
    require_all(input, array, is_whole, "is declared int", "declare it real, or round the data");
  } else if (array.element() != Element::int64) {
    return array;
  }
  return narrowest_integers(array);
}

Error mismatch(const InputDescription& input, const Array& array, std::string_view detail, std::string hint) {
  return {input.location,
          fmt::format("input '{}' is declared {}, but the data has shape {}{}", input.name, type_text(input),
                      bracketed(array.shape()), detail),
          std::move(hint)};
}

class Binder {
 public:
  Array bind_given(const InputDescription& input, Array array) {
    Shape shape = array.shape();
    if (shape.size() >= 2 && input.axes.size() == shape.size() + 1) {
      if (input.axes.back().is_spatial) throw mismatch(input, array, "", "for one slice, add a first axis of size 1");
      shape.push_back(1);  // grey has one channel
    }
    if (shape.size() != input.axes.size()) {
      const bool is_color = shape.size() == 3 && shape[2] == 3 && input.axes.size() == 2;
      throw mismatch(input, array, "", is_color ? "this looks like a color image: convert it to grey" : "");
    }
    if (const std::optional<std::string> detail = conflict(input, shape))
      throw mismatch(input, array, *detail, suggest_order(input, shape));
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      const std::string& dimension = input.axes[axis].dimension;
      if (!dimension.empty() && sizes_.emplace(dimension, shape[axis]).second) sources_[dimension] = input.name;
    }
    return stored(input, array.reshaped(shape));
  }

  std::optional<Array> fill_default(const InputDescription& input, double value, MissingInputs missing) const {
    Shape shape;
    for (const Axis& axis : input.axes) {
      const auto bound = sizes_.find(axis.dimension);
      if (!axis.dimension.empty() && bound == sizes_.end()) {
        if (missing == MissingInputs::allow) return std::nullopt;
        throw Error(input.location, fmt::format("input '{}' is not given, and no other input tells the size of {}",
                                                input.name, axis.dimension));
      }
      shape.push_back(axis.dimension.empty() ? axis.size : bound->second);
    }
    const std::int64_t count = element_count(shape);
    require_memory(static_cast<double>(count) * sizeof(double), fmt::format("input '{}'", input.name));
    if (value >= 0 && value <= 255 && value == std::floor(value)) {
      return stored(input, {shape, std::vector(count, static_cast<std::uint8_t>(value))});
    }
    return stored(input, {shape, std::vector(count, value)});
  }

  const std::map<std::string, std::int64_t>& sizes() const { return sizes_; }

 private:
  /// What an error has to add to the declared type, if the shape does not fit it.
  std::optional<std::string> conflict(const InputDescription& input, const Shape& shape) const {
    std::map<std::string, std::int64_t> sizes = sizes_;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      const std::string& dimension = input.axes[axis].dimension;
      if (shape[axis] > max_extent) return fmt::format(", past the limit of {}", max_extent);
      if (dimension.empty()) {
        if (shape[axis] != input.axes[axis].size) return "";
      } else if (const std::int64_t bound = sizes.emplace(dimension, shape[axis]).first->second; bound != shape[axis]) {
        const std::string& source = sources_.contains(dimension) ? sources_.at(dimension) : input.name;
        return fmt::format(", and '{}' has {} = {}", source, dimension, bound);
      }
    }
    return std::nullopt;
  }

  std::string suggest_order(const InputDescription& input, const Shape& shape) const {
    Shape order(shape.size());
    std::iota(order.begin(), order.end(), 0);
    while (std::ranges::next_permutation(order).found) {
      Shape moved;
      for (const std::int64_t axis : order) moved.push_back(shape[axis]);
      if (conflict(input, moved)) continue;
      if (order[0] == 1 && order[1] == 0 && std::is_sorted(order.begin() + 1, order.end()))
        return "are its first two axes swapped?";
      return fmt::format("are its axes swapped? They would fit in the order {}", bracketed(order));
    }
    return "";
  }

  std::map<std::string, std::int64_t> sizes_;
  std::map<std::string, std::string> sources_;  ///< the input that bound each dimension
};

}  // namespace

Array image_for(const InputDescription& input, const Array& image, bool has_pages) {
  constexpr int most_channels = 4;
  Shape shape = image.shape();
  const bool is_color = shape.size() == 3 && shape[2] <= most_channels;
  if (input.axes.size() < 3 || (shape.size() > 2 && !is_color)) return image;
  if (is_color && input.axes.back().is_spatial) {
    throw mismatch(input, image, ", and its last axis holds colors",
                   fmt::format("convert it to grey, or write {} for '{}' if the colors are an axis of the grid",
                               shape[2], input.axes.back().dimension));
  }
  if (!input.axes[2].is_spatial) return image;
  if (!has_pages) throw mismatch(input, image, "", "a volume is a .tif or .npy file");
  shape.insert(shape.begin(), 1);
  return image.reshaped(shape);
}

Array narrowest_integers(const Array& array) {
  const bool is_narrow = array.visit([](auto values) {
    return std::ranges::all_of(values, [](auto value) { return std::abs(static_cast<double>(value)) < 0x1p31; });
  });
  if (is_narrow) return {array.shape(), array.to_vector<std::int32_t>()};
  return {array.shape(), array.to_vector<std::int64_t>()};
}

std::string type_text(const InputDescription& input) {
  constexpr const char* type_names[] = {"bool", "int", "real"};
  std::vector<std::string> axes;
  for (const Axis& axis : input.axes)
    axes.push_back(axis.dimension.empty() ? std::to_string(axis.size) : axis.dimension);
  return type_names[static_cast<int>(input.type)] + bracketed(axes);
}

Binding bind_inputs(std::span<const InputDescription> inputs, const Arrays& given, MissingInputs missing) {
  Diagnostics errors;
  for (const auto& [name, array] : given) require_known(name, names_of(inputs), "input");
  Binder binder;
  Binding binding;
  for (const InputDescription& input : inputs) {
    std::optional<Array>& bound = binding.inputs.emplace_back();
    try {
      if (const auto array = given.find(input.name); array != given.end()) {
        bound = binder.bind_given(input, array->second);
      } else if (!input.fill && missing == MissingInputs::refuse) {
        throw usage_error(fmt::format("input '{}' is not given", input.name),
                          fmt::format("pass a file with -i {}=FILE", input.name), input.location);
      }
    } catch (const Error& error) {
      errors.push_back(error.diagnostics().front());
    }
  }
  if (!errors.empty()) throw Error(errors);
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    const std::optional<double>& fill = inputs[k].fill;
    if (!binding.inputs[k] && fill) binding.inputs[k] = binder.fill_default(inputs[k], *fill, missing);
  }
  binding.dimensions = binder.sizes();
  return binding;
}

}  // namespace mrfc
