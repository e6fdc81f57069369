// Arrays in files. The extension chooses the format, as docs/files.md lists.
#pragma once

#include <filesystem>

#include "mrfc/array.h"
#include "mrfc/diagnostic.h"

namespace mrfc {

/// What to take from an image that has a palette.
enum class Palette {
  colors,           ///< RGB, or grey levels where the whole palette is grey
  grey_or_indices,  ///< grey levels where the whole palette is grey, else the indices
  indices,
};

/// A CSV or TSV table has only rows and columns. It takes the shape `expected` where that fits; -1 leaves a size open.
Result<Array> read_array(const std::filesystem::path& path, Palette palette = Palette::colors,
                         const Shape& expected = {});

/// Writes every value exactly, or fails and leaves any old file as it was. Only .pfm rounds reals, to 32 bits.
Result<Done> write_array(const std::filesystem::path& path, const Array& array);

/// Fails where `write_array` would for reasons that the path alone shows.
Result<Done> check_output_path(const std::filesystem::path& path);

/// Whether the format that the extension names can hold the array.
bool can_hold(const std::filesystem::path& path, const Array& array);

/// Whether the extension is that of an image format.
bool is_image_file(const std::filesystem::path& path);

/// Fails where a file of any format could not be written.
Result<Done> check_writable(const std::filesystem::path& path);

/// Replaces the file in one step, or fails and leaves it as it was.
Result<Done> write_text(const std::filesystem::path& path, std::string_view text);

/// Draws a 2-D array as a palette PNG, from dark blue at its least value to yellow at its greatest.
Result<Done> write_picture(const std::filesystem::path& path, const Array& array);

}  // namespace mrfc
