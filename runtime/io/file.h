// Whole files as bytes.
#pragma once

#include <cstddef>
#include <filesystem>
#include <limits>
#include <string>
#include <string_view>

namespace mrfc {

/// Reads a file, or only its first `most` bytes.
std::string read_file(const std::filesystem::path& path, std::size_t most = std::numeric_limits<std::size_t>::max());

/// Replaces the file in one step, so that no reader and no failure ever sees half of it. It keeps its permissions.
/// A pipe or a device is written to instead.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// Throws if `write_file` could not create the file.
void require_writable(const std::filesystem::path& path);

}  // namespace mrfc
