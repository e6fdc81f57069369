// From generated C++ to running code: in memory if it is loaded already, from the cache if it is there, else by Clang.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "compiler/jit/cache.h"
#include "compiler/jit/clang.h"
#include "compiler/jit/library.h"

namespace mrfc {

/// Safe to share among threads.
class Jit {
 public:
  Jit(const std::string& cpu, std::filesystem::path cache_directory)
      : target_(find_target(cpu)), cache_(std::move(cache_directory)) {}

  int vector_bytes() const { return target_.vector_bytes; }
  /// The library lives as long as this does.
  const Library& load(const std::string& source, const char* symbol);

 private:
  Target target_;
  KernelCache cache_;
  std::mutex mutex_;
  std::map<std::string, std::unique_ptr<Library>> loaded_;
};

}  // namespace mrfc
