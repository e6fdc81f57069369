#include "mrfc/manifest.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "runtime/io/csv_cells.h"
#include "runtime/support/error.h"
#include "runtime/support/text.h"

namespace mrfc {
namespace {

std::optional<std::string> column_named(std::string_view heading, const std::vector<std::string>& columns) {
  if (std::ranges::count(columns, heading) > 0) return std::string(heading);
  const auto matches = [&](const std::string& column) { return lower_case(column) == lower_case(heading); };
  if (std::ranges::count_if(columns, matches) != 1) return std::nullopt;
  return *std::ranges::find_if(columns, matches);
}

struct Header {
  char separator = ',';
  std::size_t row = 0;
  std::int64_t known = 0;
};

/// The row, under the separator, that names the most columns. Title lines above it name fewer.
Header find_header(const TextFile& file, const std::vector<std::string>& columns) {
  Header best;
  for (const char separator : {',', ';', '\t'}) {
    const CsvRows rows(file, separator);
    constexpr std::size_t most_title_lines = 20;
    for (std::size_t row = 0; row < std::min(rows.size(), most_title_lines); ++row) {
      const auto known = std::ranges::count_if(
          rows[row], [&](const Cell& cell) { return column_named(cell.text, columns).has_value(); });
      if (known > best.known) best = {separator, row, known};
    }
  }
  if (best.known == 0) throw file.error("no line is a header that names the columns", "they may be " + listed(columns));
  return best;
}

std::string text_of(const Cell& cell) {
  std::string text(cell.text);
  for (std::size_t at = text.find("\"\""); at != std::string::npos; at = text.find("\"\"", at + 1)) text.erase(at, 1);
  return text;
}

std::vector<std::string> read_header(const TextFile& file, CsvRow row, const std::vector<std::string>& columns) {
  std::vector<std::string> names;
  for (const Cell& cell : row) {
    const std::optional<std::string> name = cell.text.empty() ? "" : column_named(cell.text, columns);
    if (!name)
      throw file.error_at(cell.text, "unknown column " + quote(cell.text),
                          suggest_or_list(cell.text, columns, "columns"));
    if (!name->empty() && std::ranges::count(names, *name) > 0)
      throw file.error_at(cell.text, fmt::format("two columns are '{}'", *name));
    names.push_back(*name);
  }
  return names;
}

}  // namespace

Result<std::vector<ManifestRow>> read_manifest(const std::filesystem::path& path,
                                               const std::vector<std::string>& file_columns,
                                               const std::vector<std::string>& value_columns) {
  return capture([&] {
    std::vector<std::string> columns = file_columns;
    columns.insert(columns.end(), value_columns.begin(), value_columns.end());
    const TextFile file(path);
    const Header header = find_header(file, columns);
    const CsvRows rows(file, header.separator);
    const std::vector<std::string> names = read_header(file, rows[header.row], columns);
    std::vector<ManifestRow> items;
    const char* counted_to = file.text().data();
    for (std::size_t row = header.row + 1; row < rows.size(); ++row) {
      const char* start = rows[row][0].text.data();
      const int breaks = file.line_ends({std::exchange(counted_to, start), start});
      ManifestRow& item = items.emplace_back(ManifestRow{(items.empty() ? 1 : items.back().line) + breaks});
      for (std::size_t column = 0; column < rows[row].size(); ++column) {
        const Cell& cell = rows[row][column];
        // A first column with no heading holds the row numbers that pandas and R write.
        if (cell.text.empty() || (column == 0 && names[0].empty())) continue;
        if (column >= names.size() || names[column].empty())
          throw file.error_at(cell.text, "this cell has no heading", "put a cell that holds the separator in quotes");
        std::string& text = item.cells[names[column]] = text_of(cell);
        if (std::ranges::count(file_columns, names[column]) > 0) {
          text = (path.parent_path() / text).string();
        } else if (cell.kind == Cell::Kind::number && cell.decimal_mark == ',' && header.separator != ',') {
          text = fmt::format("{:#}", cell.value);
        } else if (cell.kind == Cell::Kind::number) {
          text = lower_case(text);
        }
      }
    }
    if (items.empty()) throw file.error("the table has no row below its header");
    return items;
  });
}

}  // namespace mrfc
