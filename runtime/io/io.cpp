#include "mrfc/io.h"

#include <fmt/format.h>

#include "runtime/io/file.h"
#include "runtime/io/npy.h"
#include "runtime/io/picture.h"
#include "runtime/io/png.h"
#include "runtime/support/error.h"
#include "runtime/support/text.h"

namespace mrfc {
namespace {

namespace fs = std::filesystem;

enum class Format { png, npy };

Format format_of(const fs::path& path) {
  const std::string extension = lower_case(path.extension().string());
  if (extension == ".png") return Format::png;
  if (extension == ".npy") return Format::npy;
  throw Error(extension.empty() ? "the name has no extension to tell its format by"
                                : fmt::format("the format '{}' is not supported", extension),
              "use .png or .npy");
}

/// Runs `action`, and names the file in its errors.
template <class Action>
auto on_file(const fs::path& path, Action action) -> Result<decltype(action())> {
  auto result = capture(action);
  if (result) return result;
  Diagnostics diagnostics = result.diagnostics();
  for (Diagnostic& diagnostic : diagnostics) diagnostic.location = whole_file(path);
  return Error(diagnostics);
}

}  // namespace

Result<Array> read_array(const fs::path& path, Palette palette) {
  return on_file(path, [&] {
    return format_of(path) == Format::png ? decode_png(read_file(path), palette) : decode_npy(read_file(path));
  });
}

Result<Done> write_array(const fs::path& path, const Array& array) {
  return on_file(path, [&] {
    write_file(path, format_of(path) == Format::png ? encode_png(array) : encode_npy(array));
    return Done{};
  });
}

Result<Done> check_output_path(const fs::path& path) {
  return on_file(path, [&] {
    format_of(path);
    require_writable(path);
    return Done{};
  });
}

Result<Done> write_picture(const fs::path& path, const Array& array) {
  return on_file(path, [&] {
    if (format_of(path) != Format::png) throw Error("a picture is written as .png");
    write_file(path, encode_picture(array));
    return Done{};
  });
}

}  // namespace mrfc
