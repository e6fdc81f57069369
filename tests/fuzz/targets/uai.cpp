// The input is a network, and after a `|` its evidence. Its length decides whether it holds logarithms.
#include "tests/fuzz/fuzz.h"

void mrfc::fuzz::try_input(std::string_view bytes) {
  const std::size_t bar = bytes.find('|');
  const auto evidence = bar == std::string_view::npos ? "" : file_with("fuzz.evid", bytes.substr(bar + 1));
  try_model_file(file_with(bytes.size() % 2 == 0 ? "fuzz.uai" : "fuzz.LG", bytes.substr(0, bar)), evidence);
}
