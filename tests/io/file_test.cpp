#include "runtime/io/file.h"

#include <doctest/doctest.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "mrfc/diagnostic.h"
#include "tests/harness/folder.h"

namespace mrfc::test {
namespace {

namespace fs = std::filesystem;

TEST_CASE("a file that is replaced stays as private as it was") {
  const Folder folder;
  const fs::perms own = fs::perms::owner_read | fs::perms::owner_write;
  write_file(folder / "a", "old");
  fs::permissions(folder / "a", own);
  write_file(folder / "a", "new");
  CHECK(read_file(folder / "a") == "new");
  CHECK(fs::status(folder / "a").permissions() == own);
}

TEST_CASE("a symbolic link stays, whether or not its file exists") {
  const Folder folder;
  fs::create_symlink("file", folder / "link");
  for (const char* text : {"first", "second"}) {
    write_file(folder / "link", text);
    CHECK(fs::is_symlink(folder / "link"));
    CHECK(read_file(folder / "file") == text);
  }
  fs::create_symlink("loop", folder / "loop");
  CHECK_THROWS_AS(write_file(folder / "loop", ""), Error);
}

TEST_CASE("a pipe is written to, and not replaced") {
  const Folder folder;
  REQUIRE(mkfifo((folder / "pipe").c_str(), S_IRWXU) == 0);
  const int reader = open((folder / "pipe").c_str(), O_RDONLY | O_NONBLOCK);
  write_file(folder / "pipe", "text");
  std::string received(4, ' ');
  CHECK(read(reader, received.data(), received.size()) == 4);
  close(reader);
  CHECK(received == "text");
  CHECK(fs::is_fifo(folder / "pipe"));
}

}  // namespace
}  // namespace mrfc::test
