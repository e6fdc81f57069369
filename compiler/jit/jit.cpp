#include "compiler/jit/jit.h"

#include <fmt/format.h>

#include "compiler/jit/embedded_headers.h"

namespace mrfc {

const Library& Jit::load(const std::string& source, const char* symbol) {
  const std::scoped_lock lock(mutex_);
  std::unique_ptr<Library>& library = loaded_[source];
  if (library) return *library;
  std::string key = fmt::format("{}\n{}\n{}", target_.compiler_version, fmt::join(target_.flags, " "), source);
  for (const EmbeddedHeader& header : embedded_headers()) key += header.text;
  std::optional<std::string> object = cache_.load(key);
  if (!object) {
    object = compile_to_object(source, target_);
    cache_.store(key, *object);
  }
  library = std::make_unique<Library>(*object, symbol);
  return *library;
}

}  // namespace mrfc
