#include "runtime/io/npy.h"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "runtime/support/error.h"
#include "tests/harness/evaluate.h"

namespace mrfc::test {
namespace {

using namespace std::string_literals;
using Values = std::vector<double>;

std::string npy(const std::string& type, const std::string& shape, const std::string& data, bool fortran = false) {
  const std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}\n", type, fortran ? "True" : "False", shape);
  return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + data;
}

Values values_in(const std::string& bytes) { return decode_npy(bytes).to_vector<double>(); }

std::string refusal(const std::string& bytes) {
  return error_of(capture([&] { return decode_npy(bytes); }));
}

}  // namespace

TEST_CASE(".npy files of every numeric dtype and byte order are read") {
  CHECK(values_in(npy("|b1", "(2,)", "\0\1"s)) == Values{0, 1});
  CHECK(values_in(npy("|u1", "(1,)", "\xFF")) == Values{255});
  CHECK(values_in(npy("|i1", "(1,)", "\xFF")) == Values{-1});
  CHECK(values_in(npy("<u2", "(1,)", "\1\2")) == Values{513});
  CHECK(values_in(npy(">i2", "(1,)", "\xFF\xFE")) == Values{-2});
  CHECK(values_in(npy("<u4", "(1,)", "\xFF\xFF\xFF\xFF")) == Values{4294967295});
  CHECK(values_in(npy(">i8", "(1,)", "\0\0\0\1\0\0\0\0"s)) == Values{4294967296});
  CHECK(values_in(npy("<f2", "(2,)", "\0\x3E\1\x80"s)) == Values{1.5, -0x1p-24});
  CHECK(values_in(npy(">f4", "(1,)", "\xC0\x20\0\0"s)) == Values{-2.5});
}

TEST_CASE("a column-major .npy file is read in row-major order") {
  const Array array = decode_npy(npy("|u1", "(2, 3)", "\1\4\2\5\3\6", true));
  CHECK(array.shape() == Shape{2, 3});
  CHECK(array.to_vector<double>() == Values{1, 2, 3, 4, 5, 6});
}

TEST_CASE("a written .npy file has NumPy's header and exact values") {
  const std::string bytes = encode_npy(ints({2}, {1, -1}));
  CHECK(bytes.starts_with("\x93NUMPY\1\0\x76\0{'descr': '<i4', 'fortran_order': False, 'shape': (2,), }"s));
  CHECK(bytes.substr(127) == "\n\1\0\0\0\xFF\xFF\xFF\xFF"s);
  CHECK(values_in(encode_npy(reals({1, 2}, {0.1, -1e300}))) == Values{0.1, -1e300});
  CHECK(decode_npy(encode_npy(ints({0, 2}, {}))).shape() == Shape{0, 2});
}

TEST_CASE("bad .npy files are refused") {
  check_contains(refusal("1,2,3\n"), "this is not a .npy file");
  check_contains(refusal(npy("<c16", "(1,)", "")), "the dtype 'c16' is not supported");
  check_contains(refusal(npy("<u8", "(1,)", std::string(8, '\xFF'))), "does not fit a signed 64-bit integer");
  check_contains(refusal(npy("|u1", "(-1,)", "")), "the .npy header is damaged");
  check_contains(refusal(npy("|u1", "(4294967296, 4294967296)", "")), "the file is cut short");
  const std::string whole = npy("<u2", "(2,)", "\1\2\3\4");
  for (std::size_t size = 0; size < whole.size(); ++size) CHECK_FALSE(refusal(whole.substr(0, size)).empty());
}

}  // namespace mrfc::test
