#include <algorithm>
#include <cmath>

#include "runtime/io/tiff.h"
#include "runtime/io/tiff_document.h"
#include "runtime/support/text.h"

namespace mrfc {
namespace {

template <class T>
void write_page(const TiffDocument& file, const Shape& shape, T* samples) {
  const auto channels = static_cast<int>(shape.size() == 3 ? shape[2] : 1);
  const std::vector<std::uint16_t> extras(channels - (channels == 3 ? 3 : 1), EXTRASAMPLE_UNSPECIFIED);
  const std::pair<std::uint32_t, int> fields[] = {
      {TIFFTAG_IMAGELENGTH, shape[0]},
      {TIFFTAG_IMAGEWIDTH, shape[1]},
      {TIFFTAG_SAMPLESPERPIXEL, channels},
      {TIFFTAG_BITSPERSAMPLE, 8 * sizeof(T)},
      {TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP},
      {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG},
      {TIFFTAG_PHOTOMETRIC, channels == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK}};
  for (const auto& [tag, value] : fields) file.require(TIFFSetField(file.tiff(), tag, value) == 1);
  if (!extras.empty()) TIFFSetField(file.tiff(), TIFFTAG_EXTRASAMPLES, static_cast<int>(extras.size()), extras.data());
  for (std::uint32_t y = 0; y < shape[0]; ++y)
    file.require(TIFFWriteScanline(file.tiff(), &samples[y * shape[1] * channels], y) == 1);
  file.require(TIFFWriteDirectory(file.tiff()) == 1);
}

template <class T>
std::string write_pages(const Shape& page_shape, std::vector<T> samples) {
  TiffDocument file("", "w");
  for (std::size_t start = 0; start < samples.size(); start += element_count(page_shape))
    write_page(file, page_shape, &samples[start]);
  return file.close();
}

}  // namespace

std::string encode_tiff(const Array& array) {
  const Shape& shape = array.shape();
  constexpr int usual_channels = 4;
  constexpr int most_channels = 16;
  // A single channel would read back without its axis. So does a single page, but a labeling may lack that one.
  const bool has_pages = shape.size() > 2 && (shape.size() == 3 ? shape[2] > usual_channels : shape[3] > 1);
  const Shape page(shape.begin() + (has_pages ? 1 : 0), shape.end());
  if (array.size() == 0 || (page.size() != 2 && (page.size() != 3 || page[2] > most_channels))) {
    throw Error(fmt::format("a TIFF holds pages of shape [H, W] or [H, W, channels], not {}", bracketed(shape)),
                "a .npy file can hold it");
  }
  std::vector<double> values = array.to_vector<double>();
  if (!array.is_real() && std::ranges::any_of(values, [](double value) { return std::abs(value) >= 0x1p53; }))
    throw Error("a TIFF holds reals, which would round integers this large", "a .npy file can hold it");
  const bool fits_floats = std::ranges::all_of(values, [](double value) { return static_cast<float>(value) == value; });
  return fits_floats ? write_pages(page, array.to_vector<float>()) : write_pages(page, std::move(values));
}

}  // namespace mrfc
