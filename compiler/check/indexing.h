// Reading inputs, vectors and fields at an index, and the parts of sites.
#pragma once

#include "compiler/check/expressions.h"

namespace mrfc {

/// `base[indices]`
Value index_value(Expressions& expressions, const Value& base, const std::vector<Value>& indices, Span span);

/// `.x`, `.y`, `.z`, `.first` or `.second`
Value attribute_of(Expressions& expressions, const Value& base, const Syntax& attribute);

/// Linear interpolation along the leading axes of an input.
Value sample(Expressions& expressions, const Value& image, const std::vector<Value>& position);

/// A variable that ranges over a set of sites. Appends the names of its coordinates to those of its clique.
Value site_variable(Context& context, int sites, const std::string& name, std::vector<std::string>& coordinates);

}  // namespace mrfc
