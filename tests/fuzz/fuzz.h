// What the libFuzzer targets share. A target's input may be refused with an Error; anything else is a finding.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "mrfc/array.h"

namespace mrfc::fuzz {

/// Each target defines this.
void try_input(std::string_view bytes);

/// Stops the fuzzer with a finding unless it holds.
void require(bool holds, const char* rule);

/// What was read from `bytes` must be backed by them, and be the same once written and read again.
void try_array_format(std::string_view bytes, Array (*decode)(std::string_view), std::string (*encode)(const Array&));

/// Takes a spec as far as C++, without data.
void try_spec(const std::string& text);

/// A file of this process that holds the bytes.
std::filesystem::path file_with(const std::string& name, std::string_view bytes);

/// Loads a UAI or dd file. Unless it is large, its first labeling must have an energy.
void try_model_file(const std::filesystem::path& path, const std::filesystem::path& evidence = {});

}  // namespace mrfc::fuzz
