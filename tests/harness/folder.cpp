#include "tests/harness/folder.h"

#include <doctest/doctest.h>
#include <fmt/format.h>
#include <sys/wait.h>

#include <cstdlib>

#include "runtime/io/file.h"

namespace mrfc::test {

Folder::Folder() {
  std::string name = std::filesystem::temp_directory_path() / "mrfc-test-XXXXXX";
  REQUIRE(mkdtemp(name.data()) != nullptr);
  path_ = name;
}

Folder::~Folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

Outcome Folder::run(const std::string& shell_command) const {
  const int status = std::system(fmt::format("cd '{}' && ({}) >.out 2>.err", path_.string(), shell_command).c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file(path_ / ".out"), read_file(path_ / ".err")};
}

}  // namespace mrfc::test
