#include "runtime/solvers/grid/strip_compiler.h"

#include <fmt/format.h>

#include <algorithm>

namespace mrfc {

StripShape choose_strip_shape(std::span<const PairTable* const> tables, int number_bytes, int vector_bytes) {
  const int labels = tables[0]->rows();
  PairForm form = PairForm::potts;
  int radius = 0;
  for (const PairTable* table : tables) {
    form = std::max(form, table->form());
    radius = std::max(radius, table->reach() - 1);
  }
  const auto is_linear = [](const PairTable* table) { return table->form() == PairForm::linear; };
  if (form == PairForm::quadratic && std::ranges::any_of(tables, is_linear)) form = PairForm::band;
  const bool is_banded = form == PairForm::quadratic || form == PairForm::band;
  // Each edge stores its own costs for every distance in the band.
  constexpr int widest_band = 32;
  if (is_banded && radius > widest_band) form = PairForm::table;
  const int coefficients = is_banded && form != PairForm::table ? radius : form != PairForm::potts;
  return {number_bytes, vector_bytes, labels, static_cast<int>(tables.size()), form, coefficients};
}

std::string describe(const StripShape& shape) {
  constexpr const char* forms[] = {"Potts", "distance-transform", "quadratic", "banded", "table"};
  return fmt::format("{} messages, {} lanes of {}-bit fixed point", forms[static_cast<int>(shape.form)], shape.lanes(),
                     8 * shape.number_bytes);
}

}  // namespace mrfc
