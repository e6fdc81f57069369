// A file of text, and errors that point into it.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "mrfc/diagnostic.h"

namespace mrfc {

class TextFile {
 public:
  /// Unpacks a .gz or .xz file. Throws unless it holds text.
  explicit TextFile(const std::filesystem::path& path);

  /// With no byte-order mark.
  std::string_view text() const { return text_; }
  /// How many lines end within a part of `text()`.
  int line_ends(std::string_view part) const;
  /// `part` lies within `text()`.
  Error error_at(std::string_view part, std::string message, std::string hint = {}) const;
  Error error(std::string message, std::string hint = {}) const;

 private:
  std::string name_;
  std::string text_;
};

/// A piece of a file in quotes, cut short if it is long.
std::string quote(std::string_view part);

}  // namespace mrfc
