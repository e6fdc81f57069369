// Compiled kernels on disk. Whatever goes wrong here is a miss, and costs only time.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace mrfc {

/// $MRFC_CACHE_DIR, or else mrfc under $XDG_CACHE_HOME or ~/.cache. Empty if none of those is set.
std::filesystem::path default_cache_directory();

class KernelCache {
 public:
  /// An empty path keeps nothing. Past `capacity` bytes, the entries used longest ago are dropped.
  explicit KernelCache(std::filesystem::path directory, std::uintmax_t capacity = 128 << 20)
      : directory_(std::move(directory)), capacity_(capacity) {}

  /// `key` is all that the object depends on.
  std::optional<std::string> load(const std::string& key) const;
  void store(const std::string& key, const std::string& object) const;

 private:
  /// Entries are code that this process will run, so only a directory that no one else can write is trusted.
  bool is_private() const;
  std::filesystem::path path_of(const std::string& key) const;
  void evict() const;

  std::filesystem::path directory_;
  std::uintmax_t capacity_;
};

}  // namespace mrfc
