#include "runtime/solvers/pair_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace mrfc {

PairTable::PairTable(int rows, int columns, std::vector<double> costs)
    : rows_(rows), columns_(columns), entries_(std::move(costs)) {
  if (const double least = std::ranges::min(entries_); least < INFINITY) offset_ = least;
  for (double& entry : entries_) {
    entry -= offset_;
    greatest_ = std::max(greatest_, entry);
    if (entry < INFINITY) greatest_finite_ = std::max(greatest_finite_, entry);
  }
  find_form();
}

bool PairTable::close(double a, double b) const {
  return a == b || std::abs(a - b) < 0x1p-48 * (std::min(std::abs(a), std::abs(b)) + std::abs(offset_));
}

bool PairTable::grows_as(int power) const {
  for (int distance = 2; distance < reach_; ++distance) {
    if (!close(at_distance(distance), at_distance(1) * std::pow(distance, power))) return false;
  }
  const double at_reach = at_distance(1) * std::pow(reach_, power);
  return at_reach >= greatest_ || close(at_reach, greatest_);
}

void PairTable::find_form() {
  if (rows_ != columns_ || !close(entries_[0], 0)) return;
  for (int a = 1; a < rows_; ++a) {
    for (int b = 0; b < columns_; ++b) {
      if (!close((*this)(a, b), entries_[std::abs(a - b)])) return;
    }
  }
  for (reach_ = rows_; reach_ > 1 && close(entries_[reach_ - 1], greatest_);) --reach_;
  if (reach_ == 1) {
    form_ = PairForm::potts;
  } else {
    form_ = grows_as(1) ? PairForm::linear : grows_as(2) ? PairForm::quadratic : PairForm::band;
  }
}

PairTable PairTable::scaled(double factor) const {
  std::vector<double> costs = entries_;
  for (double& cost : costs) cost = (cost + offset_) * factor;
  return {rows_, columns_, std::move(costs)};
}

PairTable PairTable::transposed() const {
  std::vector<double> costs;
  costs.reserve(entries_.size());
  for (int column = 0; column < columns_; ++column) {
    for (int row = 0; row < rows_; ++row) costs.push_back((*this)(row, column) + offset_);
  }
  return {columns_, rows_, std::move(costs)};
}

PairTable PairTable::plus(const PairTable& other) const {
  std::vector<double> costs = entries_;
  for (std::size_t k = 0; k < costs.size(); ++k) costs[k] += other.entries_[k] + (offset_ + other.offset_);
  return {rows_, columns_, std::move(costs)};
}

std::optional<PairTable::Line> PairTable::as_multiple_of(const PairTable& base) const {
  if (entries_ == base.entries_) return Line{offset_, 1};
  if (greatest_ == 0) return Line{offset_, 0};
  if (greatest_ == INFINITY || base.greatest_ == INFINITY || base.greatest_ == 0) return std::nullopt;
  const double ratio = greatest_ / base.greatest_;
  const auto rises = [&](double own, double other) { return close(own, ratio * other); };
  const auto falls = [&](double own, double other) { return close(greatest_ - own, ratio * other); };
  if (std::ranges::equal(entries_, base.entries_, rises)) return Line{offset_, ratio};
  if (std::ranges::equal(entries_, base.entries_, falls)) return Line{offset_ + greatest_, -ratio};
  return std::nullopt;
}

bool PairTable::is_metric() const {
  if (form_ == PairForm::potts || form_ == PairForm::linear) return true;
  if (rows_ != columns_) return false;
  for (int a = 0; a < rows_; ++a) {
    for (int b = 0; b < rows_; ++b) {
      if (!close((*this)(a, b), a == b ? 0 : (*this)(b, a))) return false;
      for (int via = 0; via < rows_; ++via) {
        const double detour = (*this)(a, via) + (*this)(via, b);
        if ((*this)(a, b) > detour && !close((*this)(a, b), detour)) return false;
      }
    }
  }
  return true;
}

bool PairTable::is_submodular() const {
  for (int a = 1; a < rows_; ++a) {
    for (int b = 1; b < columns_; ++b) {
      const double straight = (*this)(a - 1, b - 1) + (*this)(a, b);
      const double crossed = (*this)(a - 1, b) + (*this)(a, b - 1);
      if (straight > crossed && !close(straight, crossed)) return false;
    }
  }
  // Comparing neighboring entries says nothing across a run of infinite ones.
  return greatest_ < INFINITY || (rows_ <= 2 && columns_ <= 2) ||
         (form_ != PairForm::table && std::ranges::is_sorted(entries().first(columns_)));
}

std::string PairTable::describe() const {
  if (greatest_ == 0) return "constant";
  std::string text = fmt::format("a general {} by {} table", rows_, columns_);
  if (form_ == PairForm::potts) {
    text = "Potts";
  } else if (form_ != PairForm::table) {
    const char* growth = form_ == PairForm::linear ? "linear" : "quadratic";
    const bool is_capped = reach_ < rows_ - 1;
    if (form_ != PairForm::band) {
      text = is_capped ? fmt::format("truncated {} (capped from distance {})", growth, reach_) : growth;
    } else {
      text = is_capped ? fmt::format("banded (constant from distance {})", reach_) : "a function of the distance";
    }
  }
  constexpr int most_labels_for_cubic_test = 512;
  if ((rows_ <= most_labels_for_cubic_test || form_ <= PairForm::linear) && is_metric()) text += ", metric";
  if (is_submodular()) text += rows_ > 2 && form_ != PairForm::table ? ", convex, submodular" : ", submodular";
  return text;
}

}  // namespace mrfc
