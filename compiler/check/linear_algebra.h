// Vector and matrix operations, with NumPy's meaning. A shape error is thrown at the builder's origin.
#pragma once

#include "compiler/check/value.h"

namespace mrfc {

Value matrix_product(ir::Builder& ir, const Value& left, const Value& right);
Value cross_product(ir::Builder& ir, const Value& left, const Value& right);
Value transpose(ir::Builder& ir, const Value& value);
Value determinant(ir::Builder& ir, const Value& matrix);
Value inverse(ir::Builder& ir, const Value& matrix);
/// A point under a matrix that acts on homogeneous coordinates.
Value apply_transform(ir::Builder& ir, const Value& transform, const Value& point);

}  // namespace mrfc
