#include "runtime/solvers/continuous/chart.h"

#include <Eigen/Core>
#include <Eigen/LU>
#include <algorithm>
#include <cmath>

namespace mrfc {
namespace {

using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor, 4, 4>;

/// The first generators are those of the linear part, and then come those of the last column and row.
std::vector<double> generators_of(TransformGroup group, int side) {
  const int dim = side - 1;
  std::vector<double> all;
  const auto add = [&] {
    return Eigen::Map<Matrix>(&*all.insert(all.end(), std::size_t{1} * side * side, 0), side, side);
  };
  const bool keeps_angles = group <= TransformGroup::similarity;
  for (int row = 0; row < dim; ++row) {
    for (int column = 0; column < (keeps_angles ? row : dim); ++column) {
      auto generator = add();
      generator(column, row) = keeps_angles ? -1 : 0;
      generator(row, column) = 1;
    }
  }
  if (group == TransformGroup::similarity) add().topLeftCorner(dim, dim).setIdentity();
  for (int axis = 0; axis < dim; ++axis) {
    if (group != TransformGroup::orthogonal) add()(axis, dim) = 1;
    if (group == TransformGroup::perspective) add()(dim, axis) = 1;
  }
  return all;
}

template <int Side>
double* pull_back_by(const std::vector<double>& generators, const double* label, const double* slopes, double* out) {
  using Fixed = Eigen::Matrix<double, Side, Side, Eigen::RowMajor>;
  const Eigen::Map<const Fixed> transform(label);
  Fixed along = Eigen::Map<const Fixed>(slopes);
  // A step ends by scaling the last entry back to 1.
  along(Side - 1, Side - 1) -= along.cwiseProduct(transform).sum();
  const Fixed local = transform.transpose().lazyProduct(along);
  for (std::size_t at = 0; at < generators.size(); at += Fixed::SizeAtCompileTime)
    *out++ = local.cwiseProduct(Eigen::Map<const Fixed>(&generators[at])).sum();
  return out;
}

}  // namespace

Chart::Chart(const FieldDescription& field)
    : field_(&field),
      size_(field.is_discrete() ? 0 : static_cast<int>(element_count(field.label_shape))),
      freedom_(size_) {
  if (field.kind != FieldDescription::Kind::transform) return;
  generators_ = generators_of(field.group, static_cast<int>(field.label_shape[0]));
  freedom_ = static_cast<int>(generators_.size()) / size_;
}

double* Chart::pull_back_in_group(const double* label, const double* slopes, double* out) const {
  return (field_->label_shape[0] == 3 ? pull_back_by<3> : pull_back_by<4>)(generators_, label, slopes, out);
}

void Chart::move(const double* from, const double* step, double share, double* to) const {
  if (generators_.empty()) {
    for (int k = 0; k < size_; ++k) to[k] = std::clamp(from[k] + share * step[k], field_->low[k], field_->high[k]);
    return;
  }
  const Eigen::Index side = field_->label_shape[0];
  const Eigen::Index dim = side - 1;
  Matrix change = Matrix::Zero(side, side);
  for (std::int64_t k = 0; k < freedom_; ++k)
    change += share * step[k] * Eigen::Map<const Matrix>(&generators_[k * size_], side, side);
  const Matrix identity = Matrix::Identity(dim, dim);
  Matrix linear = identity + change.topLeftCorner(dim, dim);
  if (field_->group <= TransformGroup::similarity) {
    // Cayley's formula turns a skew matrix into a rotation.
    const double growth = change(0, 0);
    const Matrix half = (change.topLeftCorner(dim, dim) - growth * identity) / 2;
    linear = std::exp(std::clamp(growth, -2.0, 2.0)) * Matrix((identity - half).inverse()).lazyProduct(identity + half);
  }
  change.topLeftCorner(dim, dim) = linear;
  change(dim, dim) = 1;
  const Matrix moved = Eigen::Map<const Matrix>(from, side, side).lazyProduct(change);
  const bool is_usable = moved.allFinite() && moved(dim, dim) != 0 && std::abs(moved.determinant()) > 1e-200;
  Eigen::Map<Matrix>(to, side, side) =
      is_usable ? Matrix(moved / moved(dim, dim)) : Matrix(Eigen::Map<const Matrix>(from, side, side));
}

}  // namespace mrfc
