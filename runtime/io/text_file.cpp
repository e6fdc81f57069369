#include "runtime/io/text_file.h"

#include <algorithm>

#include "runtime/io/compression.h"
#include "runtime/support/error.h"
#include "runtime/support/text.h"

namespace mrfc {
namespace {

std::string printable(std::string_view text) {
  std::string shown(text);
  std::ranges::replace_if(shown, [](unsigned char byte) { return byte < ' ' && byte != '\t'; }, '?');
  return shown;
}

}  // namespace

TextFile::TextFile(const std::filesystem::path& path) : name_(path.string()), text_(read_unpacked(path)) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text_.starts_with(byte_order_mark)) text_.erase(0, byte_order_mark.size());
  if (text_.find('\0') != std::string::npos) throw error("this is not UTF-8 text", "save it as plain text, in UTF-8");
}

Error TextFile::error(std::string message, std::string hint) const {
  return {whole_file(name_), std::move(message), std::move(hint)};
}

int TextFile::line_ends(std::string_view part) const {
  int count = 0;
  for (std::size_t at = part.data() - text_.data(), end = at + part.size(); at < end; ++at)
    count += text_[at] == '\n' || (text_[at] == '\r' && text_[at + 1] != '\n');
  return count;
}

Error TextFile::error_at(std::string_view part, std::string message, std::string hint) const {
  const std::string_view before = text().substr(0, part.data() - text_.data());
  Location location{.file = name_, .line = 1 + line_ends(before)};
  const std::size_t start = before.find_last_of("\r\n") + 1;
  const auto characters = [](std::string_view text) {
    return static_cast<int>(std::ranges::count_if(text, starts_character));
  };
  location.column = characters(before.substr(start)) + 1;
  location.length = characters(part.substr(0, part.find_first_of("\r\n")));
  location.line_text = printable(text().substr(start, text().find_first_of("\r\n", start) - start));
  return {std::move(location), std::move(message), std::move(hint)};
}

std::string quote(std::string_view part) {
  std::size_t shown = std::min<std::size_t>(part.size(), 40);
  while (shown < part.size() && shown > 0 && !starts_character(part[shown])) --shown;
  return "'" + printable(part.substr(0, shown)) + (shown < part.size() ? "...'" : "'");
}

}  // namespace mrfc
