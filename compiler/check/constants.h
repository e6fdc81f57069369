// The numbers in a spec that shape the model, such as sizes and label values. They are fixed before it runs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/check/expressions.h"

namespace mrfc {

/// A number, or a list of them, nested to any depth.
struct Constants {
  Shape shape;
  std::vector<double> values;
  ValueType type = ValueType::boolean;
  bool is_known = true;  ///< false while the data has yet to bind what they depend on
};

/// Makes the numbers an array that kernels read, so that changing them compiles nothing.
Value add_constant_array(Context& context, const std::string& name, const Constants& constants);

enum class MayRead { params_and_dimensions, inputs_too };

/// `place` ends messages, as "the radius of 'near'". All of these throw.
Constants check_constants(Context& context, const Syntax& syntax, const std::string& place,
                          MayRead may_read = MayRead::params_and_dimensions);
std::optional<double> check_number(Context& context, const Yaml& node, const std::string& place, double least);

struct Whole {
  Expr expr;
  std::optional<std::int64_t> value;
};
Whole check_whole(Context& context, const Yaml& node, const std::string& place, std::int64_t least, std::int64_t most);

/// The items of a list of `least` to `most`. `example` is as "[lo, hi]".
const std::vector<Yaml::Pointer>& items_of(const Yaml& node, std::size_t least, std::size_t most,
                                           std::string_view example);

}  // namespace mrfc
