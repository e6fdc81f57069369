#include <doctest/doctest.h>

#include "mrfc/io.h"
#include "runtime/io/pfm.h"
#include "runtime/io/tiff.h"
#include "tests/harness/evaluate.h"
#include "tests/harness/folder.h"

namespace mrfc::test {
namespace {

using namespace std::string_literals;

TEST_CASE("a PFM has its bottom row first, in either byte order") {
  const std::string little = "Pf\n1 2\n-1.0\n\0\0\x80\x3f\0\0\0\xc0"s;
  CHECK(decode_pfm(little).to_vector<double>() == std::vector<double>{-2, 1});
  CHECK(decode_pfm("Pf\r\n1 2\r\n1\r\n\x3f\x80\0\0\xc0\0\0\0"s).to_vector<double>() == std::vector<double>{-2, 1});
  CHECK(encode_pfm(reals({2, 1}, {-2, 1})) == little);
}

TEST_CASE("a TIFF written by hand is read") {
  // A header, two 16-bit samples, and the fields width, height, depth, photometric, data offset and byte count.
  const std::string bytes =
      "II*\0\x0c\0\0\0\x01\0\0\x01\x06\0"
      "\0\x01\x03\0\x01\0\0\0\x02\0\0\0\x01\x01\x03\0\x01\0\0\0\x01\0\0\0\x02\x01\x03\0\x01\0\0\0\x10\0\0\0"
      "\x06\x01\x03\0\x01\0\0\0\x01\0\0\0\x11\x01\x04\0\x01\0\0\0\x08\0\0\0\x17\x01\x04\0\x01\0\0\0\x04\0\0\0\0\0\0\0"s;
  const Array image = decode_tiff(bytes);
  CHECK(image.shape() == Shape{1, 2});
  CHECK(image.to_vector<int>() == std::vector{1, 256});
}

TEST_CASE("a TIFF holds reals exactly, in as few bits as that takes") {
  const Folder folder;
  for (const Array& array :
       {reals({2, 1, 2}, {0.1, -1e300, 3, 4}), reals({1, 1, 3}, {0.5, -2, 8}), reals({3, 1}, {1, 2, 3})}) {
    write_array(folder / "a.TIF", array).value();
    const Array read = read_array(folder / "a.TIF").value();
    CHECK(read.shape() == array.shape());
    CHECK(read.to_vector<double>() == array.to_vector<double>());
    CHECK((read.element() == Element::float64) == (array.at(0) == 0.1));
  }
}

TEST_CASE("what a float image cannot hold or does not have is an error") {
  check_contains(error_of(write_array(Folder() / "a.tif", Array({1, 1}, std::vector{(std::int64_t{1} << 53) + 1}))),
                 "would round");
  const Folder folder;
  check_contains(error_of(write_array(folder / "a.pfm", ints({1, 1}, {(1 << 24) + 1}))), "a .npy file can hold it");
  check_contains(error_of(write_array(folder / "a.tif", reals({2}, {1, 2}))), "a .npy file can hold it");
  CHECK_THROWS_AS(decode_pfm("Pf\n90000 90000\n-1\n1234"), Error);
  CHECK_THROWS_AS(decode_tiff(encode_tiff(reals({3, 1}, {1, 2, 3})).substr(0, 30)), Error);
}

}  // namespace
}  // namespace mrfc::test
