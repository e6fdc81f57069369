#include "compiler/jit/cache.h"

#include <doctest/doctest.h>
#include <sys/stat.h>

#include <map>

#include "runtime/io/file.h"
#include "tests/harness/evaluate.h"
#include "tests/harness/folder.h"

namespace mrfc::test {
namespace {

namespace fs = std::filesystem;

/// Each entry with its inode, which changes when the entry is written again.
std::map<fs::path, ino_t> entries_of(const fs::path& directory) {
  std::map<fs::path, ino_t> entries;
  for (const auto& entry : fs::directory_iterator(directory)) {
    struct stat status{};
    REQUIRE(stat(entry.path().c_str(), &status) == 0);
    entries[entry.path()] = status.st_ino;
  }
  return entries;
}

/// Solves a pair whose best labeling has an energy of 0.
void solve_stereo(const fs::path& cache, const Params& params = {}, int width = 12, int threads = 0) {
  std::vector<std::uint8_t> pixels(5 * width);
  for (std::size_t k = 0; k < pixels.size(); ++k) pixels[k] = k * 97;
  const Array image({5, width}, pixels);
  const Model model = load(MRFC_SOURCE_DIR "/specs/stereo.yaml", params, {.cache_directory = cache}).value();
  CHECK(model.solve({{"left", image}, {"right", image}}, {.threads = threads}).value().summary.energy.total == 0);
}

}  // namespace

TEST_CASE("a second run, a new image and a new weight compile nothing") {
  const Folder folder;
  solve_stereo(folder / "cache");
  const auto entries = entries_of(folder / "cache");
  CHECK_FALSE(entries.empty());
  // These keep a new entry from taking the inode of an old one.
  for (const auto& [path, inode] : entries) fs::create_hard_link(path, folder / path.filename().string());
  solve_stereo(folder / "cache");
  solve_stereo(folder / "cache", {}, 31);
  solve_stereo(folder / "cache", {{"lambda", 30}});
  solve_stereo(folder / "cache", {{"lambda", 7.5}});
  CHECK(entries_of(folder / "cache") == entries);

  SUBCASE("and damaged entries are compiled again") {
    for (const auto& [path, inode] : entries) fs::resize_file(path, fs::file_size(path) / 2);
    solve_stereo(folder / "cache");
    for (const auto& [path, inode] : entries_of(folder / "cache")) CHECK(inode != entries.at(path));
  }
}

TEST_CASE("code that was compiled whole, or in shares, serves any number of threads") {
  for (const int threads : {1, 2}) {
    const Folder folder;
    solve_stereo(folder / "cache", {}, 12, threads);
    const auto entries = entries_of(folder / "cache");
    solve_stereo(folder / "cache", {}, 12, 3 - threads);
    CHECK(entries_of(folder / "cache") == entries);
  }
}

TEST_CASE("a cache that cannot be written costs only time") {
  const Folder folder;
  write_file(folder / "file", "");
  solve_stereo(folder / "file/cache");
}

TEST_CASE("an entry is found only under its own key, and only if every byte is intact") {
  const Folder folder;
  const KernelCache cache(folder / "cache");
  cache.store("key", "object\ncode");
  CHECK(cache.load("key") == "object\ncode");
  CHECK_FALSE(cache.load("other"));
  const fs::path path = entries_of(folder / "cache").begin()->first;
  std::string bytes = read_file(path);
  bytes.back() ^= 1;
  write_file(path, bytes);
  CHECK_FALSE(cache.load("key"));
}

TEST_CASE("a folder that others can write is not trusted") {
  const Folder folder;
  const KernelCache cache(folder / "cache");
  cache.store("key", "object");
  fs::permissions(folder / "cache", fs::perms::others_write, fs::perm_options::add);
  CHECK_FALSE(cache.load("key"));
}

TEST_CASE("a new folder is private under any umask, with a slash at its end or none") {
  const Folder folder;
  const mode_t before = umask(0);
  for (const char* name : {"a/cache", "b/cache/"}) {
    const KernelCache cache(folder / name);
    cache.store("key", "object");
    CHECK(cache.load("key") == "object");
  }
  umask(before);
}

TEST_CASE("past its capacity the cache drops the entry used longest ago") {
  const Folder folder;
  const KernelCache cache(folder / "cache", 2500);
  const std::string object(1000, 'x');
  cache.store("used", object);
  cache.store("idle", object);
  for (const auto& [path, inode] : entries_of(folder / "cache")) {
    fs::last_write_time(path, fs::last_write_time(path) - std::chrono::hours(1));
  }
  CHECK(cache.load("used"));
  cache.store("new", object);
  CHECK(cache.load("used"));
  CHECK(cache.load("new"));
  CHECK_FALSE(cache.load("idle"));
}

}  // namespace mrfc::test
