#include <doctest/doctest.h>

#include "mrfc/mrfc.h"

TEST_CASE("every library spec checks without data") {
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(MRFC_SOURCE_DIR "/specs")) {
    if (entry.path().extension() != ".yaml") continue;
    INFO(entry.path());
    const mrfc::Explanation explanation = mrfc::load(entry.path()).value().explain().value();
    CHECK(explanation.name == entry.path().stem());
    CHECK_FALSE(explanation.potentials.empty());
    ++count;
  }
  CHECK(count > 0);
}
