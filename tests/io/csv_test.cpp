#include <doctest/doctest.h>

#include <cmath>

#include "mrfc/manifest.h"
#include "runtime/io/file.h"
#include "tests/harness/evaluate.h"
#include "tests/harness/folder.h"

namespace mrfc::test {
namespace {

Result<Array> read(const std::string& text, const Shape& expected = {}) {
  const Folder folder;
  write_file(folder / "t.CSV", text);
  return read_array(folder / "t.CSV", Palette::colors, expected);
}

void check_reads(const std::string& text, const Shape& expected, const Shape& shape,
                 const std::vector<double>& values) {
  INFO(text);
  const Result<Array> array = read(text, expected);
  REQUIRE_MESSAGE(array, error_of(array));
  CHECK(array.value().shape() == shape);
  CHECK(array.value().to_vector<double>() == values);
}

}  // namespace

TEST_CASE("a table reads the same however it was saved") {
  for (const char* text : {
           "1.5,-2\n30,0.125\n",
           "\uFEFF1.5,-2\r\n30,0.125",
           "x,y\r1.5,-2\r\r30,0.125\r\r",
           "Survey of 2024, north; part 2\nCount,2\n\nx,y\nmm,mm\n1.5,-2\n,\n30,0.125\n",
           "2024 survey\n1.5,-2\n30,0.125\n",
           "sep=;\nx;y;\n1,5;-2;\n30;0,125;\n",
           "x (a, b)\ty\n1,5\t-2\n30\t1,25E-01\n",
           "\"x\",\"two\nlines \"\"y\"\"\"\n\"1,5\",\"-2\"\n\"30\",\"0,125\"\n",
           "# x y\n  1.5e0   -2\n# a note\n +30  .125\n",
           "1.5, \u22122 \n30,\u00A00.125\n",
           ",x,y\n0,1.5,-2\n1,30,0.125\n",
           ",0,1\n0,1.5,-2\n1,30,0.125\n",
           "\"\",\"x\",\"y\"\n\"1\",1.5,-2\n\"2\",30,0.125\n",
           ",x,,y\n,1.5,,-2\n,30,,0.125\n",
       })
    check_reads(text, {-1, 2}, {2, 2}, {1.5, -2, 30, 0.125});
}

TEST_CASE("a table takes the shape that its input or field declares") {
  check_reads("w\n1,5\n2,25\n", {-1}, {2}, {1.5, 2.25});
  check_reads("1,5\n2\n", {-1}, {2}, {1.5, 2});
  check_reads("1,5,7\n", {-1}, {3}, {1, 5, 7});
  check_reads("TRUE\nfalse\n", {-1, -1}, {2, 1}, {1, 0});
  check_reads("1,2,3,4\n", {-1, 2, 2}, {1, 2, 2}, {1, 2, 3, 4});
  check_reads("0\t1.500\n1\t2.250\n", {}, {2, 2}, {0, 1.5, 1, 2.25});
  check_reads("from,to\n", {-1, 2}, {0, 2}, {});
  check_contains(error_of(read("1,5\n2,25\n", {-1})), "if these are decimal commas, put a heading above the column");
}

TEST_CASE("a table that is faulty or ambiguous gets the line and the cause") {
  const std::pair<std::string, const char*> cases[] = {
      {"1,2\n3\n", "t.CSV:2:1: error: this row ends after 1 cell, but line 1 has 2"},
      {"1,2\n3,5,4\n", "decimal commas need semicolons"},
      {"1,2,3\n4,,6\n", "t.CSV:2:3: error: a number is missing here"},
      {"x,y\n1,n/a\n3,4\n", "t.CSV:2:3: error: 'n/a' is not a number"},
      {"x\n#DIV/0!\n3\n", "'#DIV/0!' is not a number"},
      {"12 mm\n3\n4\n", "'12 mm' is not a number"},
      {"1,2\nnan,4\n", "'nan' is not a number"},
      {"1,2\nTotal,2\n", "'Total' is not a number"},
      {"a,1,2\nb,3,4\n", "t.CSV:1:1: error: 'a' is not a number"},
      {"1,234\t5\n6\t7,000\n", "the comma in '1,234' may mark decimals or thousands"},
      {"1;2\n1.500;4\n", "the point in '1.500' may mark decimals or thousands"},
      {"\n", "the file is empty"},
      {"1.234;2,5\n", "differ in their decimal mark"},
      {"1,2\n\"3,4\n", "t.CSV:2:1: error: this quote is never closed"},
      {"some\nwords\n", "no row of the file holds numbers"},
      {std::string("\xFF\xFEx\0", 4), "this is not UTF-8 text"},
  };
  for (const auto& [text, message] : cases) check_contains(error_of(read(text)), message);
}

TEST_CASE("a written table reads back exactly") {
  const Folder folder;
  const Array array = reals({2, 1, 2}, {0.1, -1e-300, 1.0 / 3, INFINITY});
  for (const char* name : {"t.csv", "t.tsv"}) {
    write_array(folder / name, array).value();
    CHECK(read_array(folder / name).value().to_vector<double>() == array.to_vector<double>());
  }
  write_array(folder / "t.tsv", ints({2, 2}, {1, -1, 3, 4})).value();
  CHECK(read_file(folder / "t.tsv") == "1\t-1\n3\t4\n");
}

TEST_CASE("a manifest's rows know their lines, however those end") {
  const Folder folder;
  for (const std::string end : {"\n", "\r\n", "\r"}) {
    std::string text;
    for (const char* line : {"name,left", "a,a.png", "", "b,b.png"}) text += line + end;
    write_file(folder / "list.csv", text);
    CHECK(read_manifest(folder / "list.csv", {"left"}, {"name"}).value().back().line == 4);
  }
}

}  // namespace mrfc::test
