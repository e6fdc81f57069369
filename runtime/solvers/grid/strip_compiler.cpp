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
  // Each edge stores its own costs for every distance in the band.
  constexpr int widest_band = 32;
  if (form == PairForm::band && radius > widest_band) form = PairForm::table;
  const int coefficients = form == PairForm::band ? radius : form != PairForm::potts;
  return {number_bytes, vector_bytes, labels, static_cast<int>(tables.size()), form, coefficients};
}

std::string describe(const StripShape& shape) {
  constexpr const char* forms[] = {"Potts", "distance-transform", "banded", "table"};
  return fmt::format("{} messages, {} lanes of {}-bit fixed point", forms[static_cast<int>(shape.form)], shape.lanes(),
                     8 * shape.number_bytes);
}

}  // namespace mrfc
