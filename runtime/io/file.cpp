#include "runtime/io/file.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <system_error>

#include "runtime/support/error.h"
#include "runtime/support/memory.h"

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
fs::path resolved(const fs::path& path, int links = 0) {
  std::error_code code;
  const fs::path target = fs::weakly_canonical(fs::absolute(path, code), code);
  if (code) throw failure(path, "write", code.value());
  // That stops at a link to a file that does not exist yet.
  const fs::path beyond = fs::read_symlink(target, code);
  if (code) return target;
  constexpr int most_links = 40;
  if (links == most_links) throw failure(path, "write", ELOOP);
  return resolved(target.parent_path() / beyond, links + 1);
}

fs::file_status status_of(const fs::path& path) {
  std::error_code ignored;
  return fs::status(path, ignored);
}

bool write_and_close(File file, std::string_view bytes) {
  return file && std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size() &&
         std::fclose(file.release()) == 0;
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
    require_memory(static_cast<double>(std::min(before + chunk, most)), "reading the file");
    bytes.resize(std::min(before + chunk, most));
    bytes.resize(before + std::fread(bytes.data() + before, 1, bytes.size() - before, file.get()));
    if (std::ferror(file.get())) throw failure(path, "read", errno);
  }
  return bytes;
}

void write_file(const fs::path& path, std::string_view bytes) {
  require_writable(path);
  const fs::file_status old = status_of(path);
  if (fs::is_other(old)) {
    if (!write_and_close(File(std::fopen(path.c_str(), "wbe")), bytes)) throw failure(path, "write", errno);
    return;
  }
  const fs::path target = resolved(path);
  const fs::path draft = target.parent_path() / fmt::format(".mrfc-{:08x}.tmp", std::random_device()());
  File file(std::fopen(draft.c_str(), "wbxe"));
  if (!file) throw failure(path, "write", errno);
  if (fs::exists(old)) fchmod(fileno(file.get()), static_cast<mode_t>(old.permissions() & fs::perms::all));
  if (write_and_close(std::move(file), bytes) && std::rename(draft.c_str(), target.c_str()) == 0) return;
  const int code = errno;
  std::remove(draft.c_str());
  throw failure(path, "write", code);
}

void require_writable(const fs::path& path) {
  const fs::file_status old = status_of(path);
  if (fs::is_directory(old)) throw failure(path, "write", EISDIR);
  if (fs::exists(old) && access(path.c_str(), W_OK) != 0) throw failure(path, "write", errno);
  if (!fs::is_other(old) && access((resolved(path).parent_path() / ".").c_str(), W_OK) != 0)
    throw failure(path, "write", errno);
}

}  // namespace mrfc
