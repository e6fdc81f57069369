#include "mrfc/io.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/io/csv.h"
#include "runtime/io/file.h"
#include "runtime/io/jpeg.h"
#include "runtime/io/npy.h"
#include "runtime/io/pfm.h"
#include "runtime/io/picture.h"
#include "runtime/io/png.h"
#include "runtime/io/pnm.h"
#include "runtime/io/tiff.h"
#include "runtime/support/error.h"
#include "runtime/support/text.h"

namespace mrfc {
namespace {

namespace fs = std::filesystem;

struct Format {
  const char* extension;
  Array (*decode)(std::string_view, Palette);  ///< null for a table of text
  std::string (*encode)(const Array&);         ///< null for a format that loses detail
};

template <Array (*Decode)(std::string_view)>
Array without_palette(std::string_view bytes, Palette /*palette*/) {
  return Decode(bytes);
}

constexpr Format formats[] = {
    {".png", decode_png, [](const Array& array) { return encode_png(array); }},
    {".npy", without_palette<decode_npy>, encode_npy},
    {".tif", decode_tiff, encode_tiff},
    {".tiff", decode_tiff, encode_tiff},
    {".jpg", without_palette<decode_jpeg>, nullptr},
    {".jpeg", without_palette<decode_jpeg>, nullptr},
    {".pgm", without_palette<decode_pnm>, encode_pnm},
    {".ppm", without_palette<decode_pnm>, encode_pnm},
    {".pnm", without_palette<decode_pnm>, encode_pnm},
    {".pfm", without_palette<decode_pfm>, encode_pfm},
    {".csv", nullptr, [](const Array& array) { return encode_csv(array, ','); }},
    {".tsv", nullptr, [](const Array& array) { return encode_csv(array, '\t'); }},
};

const Format& format_of(const fs::path& path) {
  const std::string extension = lower_case(path.extension().string());
  for (const Format& format : formats) {
    if (extension == format.extension) return format;
  }
  throw Error(extension.empty() ? "the name has no extension to tell its format by"
                                : fmt::format("the format '{}' is not supported", extension),
              "use .png, .npy, .tif, .jpg, .pgm, .ppm, .pfm, .csv or .tsv");
}

const Format& output_format_of(const fs::path& path) {
  const Format& format = format_of(path);
  if (!format.encode) throw Error("a JPEG is only read, since writing one would change the values", "use .png");
  return format;
}

/// An empty list, as NumPy makes of `[]`, does not tell how long its rows would be.
Array with_rows_of(const Shape& expected, Array array) {
  if (array.shape() != Shape{0} || expected.empty()) return array;
  Shape shape = expected;
  shape[0] = 0;
  return std::ranges::min(shape) < 0 ? array : array.reshaped(shape);
}

/// Runs `action`, and names the file in its errors.
template <class Action>
auto on_file(const fs::path& path, Action action) -> Result<decltype(action())> {
  auto result = capture(action);
  if (result) return result;
  Diagnostics diagnostics = result.diagnostics();
  for (Diagnostic& diagnostic : diagnostics) diagnostic.location.file = path.string();
  return Error(diagnostics);
}

}  // namespace

Result<Array> read_array(const fs::path& path, Palette palette, const Shape& expected) {
  return on_file(path, [&] {
    const Format& format = format_of(path);
    return format.decode ? with_rows_of(expected, format.decode(read_file(path), palette))
                         : decode_csv(TextFile(path), expected);
  });
}

Result<Done> write_array(const fs::path& path, const Array& array) {
  return on_file(path, [&] {
    write_file(path, output_format_of(path).encode(array));
    return Done{};
  });
}

Result<Done> check_output_path(const fs::path& path) {
  return on_file(path, [&] {
    output_format_of(path);
    require_writable(path);
    return Done{};
  });
}

bool can_hold(const fs::path& path, const Array& array) {
  return static_cast<bool>(capture([&] { return output_format_of(path).encode(array); }));
}

bool is_image_file(const fs::path& path) {
  const Result<bool> is_image = capture([&] { return format_of(path).decode && format_of(path).encode != encode_npy; });
  return is_image && is_image.value();
}

Result<Done> check_writable(const fs::path& path) {
  return on_file(path, [&] {
    require_writable(path);
    return Done{};
  });
}

Result<Done> write_text(const fs::path& path, std::string_view text) {
  return on_file(path, [&] {
    write_file(path, text);
    return Done{};
  });
}

Result<Done> write_picture(const fs::path& path, const Array& array) {
  return on_file(path, [&] {
    if (format_of(path).decode != decode_png) throw Error("a picture is written as .png");
    write_file(path, encode_picture(array));
    return Done{};
  });
}

}  // namespace mrfc
