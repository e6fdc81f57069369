#include "compiler/jit/jit.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <future>

#include "compiler/embedded.h"
#include "compiler/jit/backend.h"
#include "runtime/support/parallel.h"

namespace mrfc {
namespace {

std::vector<std::string> compile(const std::string& source, const Target& target) {
  constexpr int most_shares = 4;
  const int count = std::min(thread_count(), most_shares);
  // Not on oneTBB's threads, whose stacks are smaller than Clang expects.
  std::vector<std::future<std::string>> shares;
  for (int index = 0; index < count; ++index) {
    const std::launch policy = index > 0 ? std::launch::async | std::launch::deferred : std::launch::deferred;
    shares.push_back(std::async(policy, backend().compile_to_object, source, target, Share{index, count}));
  }
  std::vector<std::string> objects;
  for (std::future<std::string>& share : shares) objects.push_back(share.get());
  return objects;
}

/// Each object after its size, as one entry of the cache.
std::string pack(const std::vector<std::string>& objects) {
  std::string packed;
  for (const std::string& object : objects) packed += fmt::format("{}\n{}", object.size(), object);
  return packed;
}

std::vector<std::string_view> unpack(std::string_view packed) {
  std::vector<std::string_view> objects;
  for (std::size_t size = 0; !packed.empty(); packed.remove_prefix(size)) {
    packed.remove_prefix(std::from_chars(packed.begin(), packed.end(), size).ptr + 1 - packed.begin());
    objects.push_back(packed.substr(0, size));
  }
  return objects;
}

}  // namespace

const void* Jit::load_untyped(const std::string& source, const char* symbol) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = loaded_.find(source); found != loaded_.end()) return found->second.exported();
  std::string key = fmt::format("{}\n{}\n{}", target_.compiler_version, fmt::join(target_.flags, " "), source);
  for (const EmbeddedFile& header : embedded_headers()) key += header.text;
  std::optional<std::string> packed = cache_.load(key);
  if (!packed) {
    packed = pack(compile(source, target_));
    cache_.store(key, *packed);
  }
  return loaded_.try_emplace(source, unpack(*packed), symbol).first->second.exported();
}

}  // namespace mrfc
