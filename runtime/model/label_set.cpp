#include "runtime/model/label_set.h"

#include <fmt/format.h>

#include <Eigen/Core>
#include <Eigen/LU>
#include <cmath>

#include "runtime/support/text.h"

namespace mrfc {
namespace {

using Kind = FieldDescription::Kind;
using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor, 4, 4>;

bool in_group(const Matrix& transform, TransformGroup group) {
  constexpr double tolerance = 1e-5;  // loose enough for matrices stored as 32-bit floats
  const Eigen::Index dim = transform.rows() - 1;
  if (!transform.allFinite() || std::abs(transform(dim, dim) - 1) > tolerance) return false;
  const double determinant = transform.determinant();
  if (determinant == 0) return false;
  if (group == TransformGroup::perspective) return true;
  if (!transform.bottomLeftCorner(1, dim).isZero(tolerance)) return false;
  const Matrix linear = transform.topLeftCorner(dim, dim);
  const Matrix gram = linear.transpose().lazyProduct(linear);
  switch (group) {
    case TransformGroup::orthogonal:
      return gram.isIdentity(tolerance) && transform.topRightCorner(dim, 1).isZero(tolerance);
    case TransformGroup::rigid: return determinant > 0 && gram.isIdentity(tolerance);
    case TransformGroup::similarity: return determinant > 0 && (gram / gram(0, 0)).isIdentity(tolerance);
    default: return true;
  }
}

}  // namespace

LabelSet::LabelSet(const Description& model, const FieldDescription& field) : field_(&field) {
  if (field.kind != Kind::values) return;
  const std::vector<double> values = model.arrays[field.values].to_vector<double>();
  const std::int64_t size = element_count(field.label_shape);
  for (const bool rounded : {false, true}) {
    for (int label = 0; label < field.label_count; ++label) {
      std::vector<double> value(values.begin() + label * size, values.begin() + (label + 1) * size);
      for (double& component : value) component = rounded ? static_cast<float>(component) : component;
      position_by_value_.emplace(std::move(value), label);
    }
  }
}

std::optional<int> LabelSet::find(std::span<const double> value) const {
  if (field_->kind == Kind::values) {
    const auto found = position_by_value_.find({value.begin(), value.end()});
    // NaN compares as equivalent to every key, hence the second test.
    if (found == position_by_value_.end() || !std::ranges::equal(found->first, value)) return std::nullopt;
    return found->second;
  }
  const double position = value[0] - static_cast<double>(field_->first);
  if (position >= 0 && position < static_cast<double>(field_->label_count) && position == std::floor(position)) {
    return static_cast<int>(position);
  }
  return std::nullopt;
}

bool LabelSet::contains(std::span<const double> value) const {
  if (field_->kind == Kind::transform) {
    const Eigen::Index side = field_->label_shape[0];
    return in_group(Eigen::Map<const Matrix>(value.data(), side, side), field_->group);
  }
  for (std::size_t k = 0; k < value.size(); ++k) {
    if (!(value[k] >= field_->low[k] && value[k] <= field_->high[k])) return false;
  }
  return true;
}

std::string LabelSet::describe() const {
  const FieldDescription& field = *field_;
  switch (field.kind) {
    case Kind::integers:
      return fmt::format("the integers {}..{}{}", field.first + field.nullable, field.first + field.label_count - 1,
                         field.nullable ? ", and -1 for NULL" : "");
    case Kind::values: return fmt::format("the {} under 'values'", counted(field.label_count, "entry", "entries"));
    case Kind::interval:
      if (field.label_shape.empty()) return fmt::format("the reals from {} to {}", field.low[0], field.high[0]);
      return fmt::format("the reals from {} to {}", bracketed(field.low), bracketed(field.high));
    case Kind::transform: break;
  }
  return fmt::format("the invertible {} transforms whose last entry is 1",
                     transform_group_names[static_cast<int>(field.group)]);
}

}  // namespace mrfc
