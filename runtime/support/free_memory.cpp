#include "runtime/support/free_memory.h"

#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <optional>
#include <string>

namespace mrfc {
namespace {

namespace fs = std::filesystem;

constexpr double kibibyte = 1024;

/// The number after the word `key` in a file, or with no key its first.
std::optional<double> number_in(const fs::path& path, std::string_view key = {}) {
  std::ifstream file(path);
  for (std::string word; !key.empty() && file >> word && word != key;) continue;
  if (std::uint64_t number = 0; file >> number) return static_cast<double>(number);
  return std::nullopt;
}

/// A version of control groups. Their caches of files do not count, as those give way.
struct Hierarchy {
  std::string_view controller;  ///< as in /proc/self/cgroup
  const char* mount;
  const char* limit;
  const char* own_pages;
  const char* shared_pages;
};

constexpr Hierarchy hierarchies[] = {
    {"::/", "sys/fs/cgroup", "memory.max", "anon", "shmem"},
    {":memory:/", "sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss", "total_shmem"}};

double free_in_groups(const fs::path& root, const Hierarchy& hierarchy, fs::path group) {
  double bytes = INFINITY;
  for (;; group = group.parent_path()) {
    const fs::path folder = root / hierarchy.mount / group;
    if (const std::optional<double> limit = number_in(folder / hierarchy.limit)) {
      const auto used = [&](const char* key) { return number_in(folder / "memory.stat", key).value_or(0); };
      bytes = std::min(bytes, *limit - used(hierarchy.own_pages) - used(hierarchy.shared_pages));
    }
    if (!group.has_relative_path()) return bytes;
  }
}

double free_under(int resource, std::string_view used) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return INFINITY;
  return static_cast<double>(limit.rlim_cur) - kibibyte * number_in("/proc/self/status", used).value_or(0);
}

}  // namespace

double free_physical_bytes(const fs::path& root) {
  double bytes = kibibyte * number_in(root / "proc/meminfo", "MemAvailable:").value_or(INFINITY);
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    for (const Hierarchy& hierarchy : hierarchies) {
      if (const std::size_t at = line.find(hierarchy.controller); at != std::string::npos)
        bytes = std::min(bytes, free_in_groups(root, hierarchy, line.substr(at + hierarchy.controller.size())));
    }
  }
  return bytes;
}

double free_address_bytes() { return std::min(free_under(RLIMIT_AS, "VmSize:"), free_under(RLIMIT_DATA, "VmData:")); }

}  // namespace mrfc
