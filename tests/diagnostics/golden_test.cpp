// Each spec in bad/ must be refused with exactly the text in the .txt file beside it.
// To write those files anew, run `MRFC_UPDATE_GOLDEN=1 ./dev test -R diagnostics` and review the diff.
#include <doctest/doctest.h>

#include <cstdlib>

#include "runtime/io/file.h"
#include "tests/harness/evaluate.h"

namespace mrfc::test {

TEST_CASE("bad specs give their golden messages") {
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(MRFC_SOURCE_DIR "/tests/diagnostics/bad")) {
    std::filesystem::path path = entry.path();
    if (path.extension() != ".yaml") continue;
    const std::string name = path.filename();
    INFO(name);
    const std::string message = error_of(load_text(name, read_file(path)));
    path.replace_extension(".txt");
    if (std::getenv("MRFC_UPDATE_GOLDEN")) write_file(path, message);
    CHECK_FALSE(message.empty());
    CHECK(message == read_file(path));
    ++count;
  }
  CHECK(count > 0);
}

}  // namespace mrfc::test
