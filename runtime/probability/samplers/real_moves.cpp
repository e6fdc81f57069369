#include "runtime/probability/samplers/real_moves.h"

#include <Eigen/Core>
#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/support/memory.h"

namespace mrfc {
namespace {

using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor, 4, 4>;

int walks_per_visit(int freedom) { return std::min(1 + 2 * freedom, 16); }

/// Whether the labels are bounded, or are transforms that include mirror images, which no walk reaches.
bool can_jump(const FieldDescription& field) {
  if (field.is_transform()) return field.group != TransformGroup::rigid && field.group != TransformGroup::similarity;
  return std::ranges::equal(field.low, field.high, [](double low, double high) { return std::isfinite(high - low); });
}

}  // namespace

RealMoves::RealMoves(const Problem& problem, int field)
    : problem_(&problem), field_(&problem.model().fields[field]), chart_(*field_) {
  const std::int64_t freedom = chart_.freedom();
  const std::int64_t slots = problem.sites_of(field).slot_count();
  require_memory(4.0 * sizeof(double) * static_cast<double>(slots * freedom * freedom), "the step sizes");
  shapes_.resize(slots * freedom * freedom);
  for (std::int64_t row = 0; row < slots * freedom; ++row) {
    const std::int64_t axis = row % freedom;
    shapes_[row * freedom + axis] =
        field_->is_transform() ? 0.01 : std::min(1.0, (field_->high[axis] - field_->low[axis]) / 4);
  }
}

int RealMoves::evaluations(const FieldDescription& field) {
  return 1 + walks_per_visit(Chart(field).freedom()) + can_jump(field);
}

bool RealMoves::walk(const double* step, RandomStream& random, double* label) const {
  if (!field_->is_transform()) {
    bool is_inside = true;
    for (int k = 0; k < chart_.size(); ++k) {
      label[k] += step[k];
      is_inside &= label[k] >= field_->low[k] && label[k] <= field_->high[k] && std::abs(label[k]) < 1e150;
    }
    return is_inside;
  }
  const Eigen::Index side = field_->label_shape[0];
  const Matrix identity = Matrix::Identity(side, side);
  Matrix change(side, side);
  chart_.move(identity.data(), step, 1, change.data());
  // Where the cost ignores the angle, tuning would else lengthen the steps until each is a half turn.
  if ((change - identity).topLeftCorner(side - 1, side - 1).norm() > 2) return false;
  // A change and its inverse must be equally likely.
  if (random.word() % 2 == 0) change = Matrix(change.inverse());
  Eigen::Map<Matrix> transform(label, side, side);
  const Matrix moved = transform.lazyProduct(change);
  transform = moved / moved(side - 1, side - 1);
  const double volume = std::abs(Matrix(transform).determinant());
  return transform.allFinite() && volume > 1e-100 && volume < 1e100;
}

bool RealMoves::jump(RandomStream& random, double* label) const {
  if (!field_->is_transform()) {
    for (int k = 0; k < chart_.size(); ++k)
      label[k] = field_->low[k] + random.share() * (field_->high[k] - field_->low[k]);
    return true;
  }
  for (int k = 0; k < chart_.size(); k += static_cast<int>(field_->label_shape[0])) label[k] = -label[k];
  // Mirroring on every visit would undo itself on every other.
  return random.word() % 2 == 0;
}

void RealMoves::apply(const SiteGroup& group, Labeling& labeling, RandomStream& random, int tuning_sweeps) {
  const std::size_t count = group.slots.size();
  const std::size_t size = chart_.size();
  const std::size_t freedom = chart_.freedom();
  std::vector<double> costs(count);
  std::vector<double> new_costs(count);
  std::vector<double> saved(count * size);
  std::vector<double> normals(count * freedom);
  std::vector<double> steps(count * freedom);
  std::vector<char> is_valid(count);
  const auto label_of = [&](std::size_t k) { return &labeling[group.field].values[group.slots[k] * size]; };
  const auto shape_of = [&](std::size_t k) { return &shapes_[group.slots[k] * freedom * freedom]; };
  const auto restore = [&](std::size_t k) {
    for (std::size_t c = 0; c < size; ++c) label_of(k)[c] = saved[k * size + c];
  };
  const int walks = walks_per_visit(chart_.freedom());
  const double wanted_rate = freedom == 1 ? 0.44 : 0.28;
  const double pace = std::min(1.0, 10.0 * chart_.freedom() / std::pow(walks * std::max(tuning_sweeps, 1), 2.0 / 3));

  const auto propose_walk = [&](std::size_t k) {
    double* normal = &normals[k * freedom];
    for (std::size_t axis = 0; axis < freedom; ++axis) normal[axis] = random.normal();
    for (std::size_t row = 0; row < freedom; ++row)
      steps[k * freedom + row] = std::inner_product(normal, normal + freedom, shape_of(k) + row * freedom, 0.0);
    return walk(&steps[k * freedom], random, label_of(k));
  };
  // Stretches the steps along the one just tried if it was taken, and else shrinks them.
  const auto tune = [&](std::size_t k, bool is_taken) {
    const double* normal = &normals[k * freedom];
    const double stretch = (std::sqrt(1 + pace * (is_taken - wanted_rate)) - 1) /
                           std::inner_product(normal, normal + freedom, normal, 0.0);
    for (std::size_t row = 0; row < freedom; ++row) {
      for (std::size_t axis = 0; axis < freedom; ++axis)
        shape_of(k)[row * freedom + axis] += stretch * steps[k * freedom + row] * normal[axis];
    }
  };

  group.evaluate(*problem_, labeling, costs);
  for (int turn = can_jump(*field_) ? -1 : 0; turn < walks; ++turn) {
    for (std::size_t k = 0; k < count; ++k) {
      for (std::size_t c = 0; c < size; ++c) saved[k * size + c] = label_of(k)[c];
      is_valid[k] = turn < 0 ? jump(random, label_of(k)) : propose_walk(k);
      if (!is_valid[k]) restore(k);
    }
    group.evaluate(*problem_, labeling, new_costs);
    for (std::size_t k = 0; k < count; ++k) {
      const bool is_taken = is_valid[k] && random.accepts(new_costs[k] - costs[k]);
      is_taken ? void(costs[k] = new_costs[k]) : restore(k);
      if (turn >= 0 && tuning_sweeps > 0) tune(k, is_taken);
    }
  }
}

}  // namespace mrfc
