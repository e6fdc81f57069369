#include "compiler/jit/cache.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <tuple>
#include <vector>

#include "compiler/jit/digest.h"
#include "runtime/io/file.h"
#include "runtime/support/error.h"

namespace mrfc {
namespace {

namespace fs = std::filesystem;

constexpr const char* extension = ".kernel";

/// What an entry starts with: its format, and a checksum that ties the object to its key.
std::string header(const std::string& key, const std::string& object) {
  return "mrfc kernel 2 " + digest(digest(key) + object) + "\n";
}

}  // namespace

fs::path default_cache_directory() {
  if (const char* own = std::getenv("MRFC_CACHE_DIR")) return own;
  if (const char* caches = std::getenv("XDG_CACHE_HOME"); caches && *caches) return fs::path(caches) / "mrfc";
  const char* home = std::getenv("HOME");
  return home && *home ? fs::path(home) / ".cache" / "mrfc" : fs::path();
}

bool KernelCache::is_private() const {
  struct stat status{};
  return stat(directory_.c_str(), &status) == 0 && status.st_uid == geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

fs::path KernelCache::path_of(const std::string& key) const { return directory_ / (digest(key) + extension); }

std::optional<std::string> KernelCache::load(const std::string& key) const {
  if (!is_private()) return std::nullopt;
  const fs::path path = path_of(key);
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return std::nullopt;
  const Result<std::string> entry = capture([&] { return read_file(path, capacity_); });
  if (!entry) return std::nullopt;
  std::string object = entry.value().substr(entry.value().find('\n') + 1);
  if (!entry.value().starts_with(header(key, object))) return std::nullopt;
  fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
  return object;
}

void KernelCache::store(const std::string& key, const std::string& object) const {
  std::error_code ignored;
  fs::create_directories((directory_ / "").parent_path().parent_path(), ignored);
  mkdir(directory_.c_str(), S_IRWXU);
  if (!is_private()) return;
  fs::remove(path_of(key), ignored);  // a damaged entry may be read-only, or no file at all
  const Result<Done> stored = capture([&] {
    write_file(path_of(key), header(key, object) + object);
    return Done{};
  });
  if (stored) evict();
}

void KernelCache::evict() const {
  std::vector<std::tuple<fs::file_time_type, std::uintmax_t, fs::path>> entries;
  std::error_code failed;
  for (fs::directory_iterator entry(directory_, failed); !failed && entry != fs::directory_iterator();
       entry.increment(failed)) {
    std::error_code gone;
    const std::uintmax_t size = entry->file_size(gone);
    if (!gone && entry->path().extension() == extension)
      entries.emplace_back(entry->last_write_time(gone), size, entry->path());
  }
  std::ranges::sort(entries, std::greater());
  std::uintmax_t total = 0;
  for (const auto& [time, size, path] : entries) {
    if ((total += size) > capacity_) fs::remove(path, failed);
  }
}

}  // namespace mrfc
