#include "runtime/io/file.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <system_error>

#include "runtime/support/error.h"

namespace mrfc {
namespace {

namespace fs = std::filesystem;

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Close>;

Error failure(const fs::path& path, std::string_view verb, int code) {
  return {whole_file(path), fmt::format("cannot {} the file: {}", verb, std::generic_category().message(code))};
}

/// The file itself, so that replacing it leaves a symbolic link to it in place.
fs::path resolved(const fs::path& path) {
  std::error_code code;
  fs::path target = fs::weakly_canonical(fs::absolute(path, code), code);
  if (code) throw failure(path, "write", code.value());
  return target;
}

}  // namespace

std::string read_file(const fs::path& path, std::size_t most) {
  const File file(std::fopen(path.c_str(), "rbe"));
  if (!file) throw failure(path, "read", errno);
  std::error_code code;
  const std::size_t stated_size = fs::file_size(path, code);
  std::string bytes;
  for (std::size_t chunk = code ? BUFSIZ : stated_size + 1; bytes.size() < most && !std::feof(file.get()); chunk *= 2) {
    const std::size_t before = bytes.size();
    bytes.resize(std::min(before + chunk, most));
    bytes.resize(before + std::fread(bytes.data() + before, 1, bytes.size() - before, file.get()));
    if (std::ferror(file.get())) throw failure(path, "read", errno);
  }
  return bytes;
}

void write_file(const fs::path& path, std::string_view bytes) {
  const fs::path target = resolved(path);
  const fs::path draft = target.parent_path() / fmt::format(".mrfc-{:08x}.tmp", std::random_device()());
  File file(std::fopen(draft.c_str(), "wbxe"));
  if (!file) throw failure(path, "write", errno);
  const bool written = std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size() &&
                       std::fclose(file.release()) == 0 && std::rename(draft.c_str(), target.c_str()) == 0;
  if (written) return;
  const int code = errno;
  std::remove(draft.c_str());
  throw failure(path, "write", code);
}

void require_writable(const fs::path& path) {
  const fs::path target = resolved(path);
  if (std::error_code ignored; fs::is_directory(target, ignored)) throw failure(path, "write", EISDIR);
  if (access((target.parent_path() / ".").c_str(), W_OK) != 0) throw failure(path, "write", errno);
}

}  // namespace mrfc
