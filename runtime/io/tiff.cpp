#include "runtime/io/tiff.h"

#include <fmt/format.h>
#include <tiffio.h>

#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <memory>

#include "mrfc/diagnostic.h"
#include "runtime/support/text.h"

namespace mrfc {
namespace {

/// A TIFF in memory. It keeps libtiff's messages, which would otherwise be printed.
class Document {
 public:
  Document(std::string contents, const char* mode) : bytes_(std::move(contents)) {
    const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                               TIFFOpenOptionsFree);
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), on_error, this);
    TIFFOpenOptionsSetWarningHandlerExtR(
        options.get(), [](TIFF*, void*, const char*, const char*, va_list) { return 1; }, nullptr);
    tiff_.reset(TIFFClientOpenExt(
        "image", mode, this, read, write, seek, [](thandle_t) { return 0; }, size, nullptr, nullptr, options.get()));
    require(tiff_ != nullptr);
  }

  TIFF* tiff() const { return tiff_.get(); }
  void require(bool succeeded) const {
    if (!succeeded) throw Error(fmt::format("bad TIFF: {}", message_.data()));
  }
  template <class T>
  T field(std::uint32_t tag, T otherwise) const {
    TIFFGetField(tiff(), tag, &otherwise);
    return otherwise;
  }
  std::string close() {
    require(TIFFFlush(tiff()) == 1);
    tiff_.reset();
    return std::move(bytes_);
  }

 private:
  static Document& of(void* handle) { return *static_cast<Document*>(handle); }

  static int on_error(TIFF* /*tiff*/, void* self, const char* /*module*/, const char* format, va_list arguments) {
    std::vsnprintf(of(self).message_.data(), of(self).message_.size(), format, arguments);
    return 1;
  }
  static tmsize_t read(thandle_t self, void* out, tmsize_t count) {
    Document& file = of(self);
    const std::size_t copied =
        file.bytes_.copy(static_cast<char*>(out), count, std::min(file.position_, file.bytes_.size()));
    file.position_ += copied;
    return static_cast<tmsize_t>(copied);
  }
  static tmsize_t write(thandle_t self, void* in, tmsize_t count) {
    Document& file = of(self);
    file.bytes_.resize(std::max(file.bytes_.size(), file.position_ + count));
    std::memcpy(&file.bytes_[file.position_], in, count);
    file.position_ += count;
    return count;
  }
  static toff_t seek(thandle_t self, toff_t offset, int whence) {
    Document& file = of(self);
    return file.position_ = offset + (whence == SEEK_END   ? file.bytes_.size()
                                      : whence == SEEK_CUR ? file.position_
                                                           : 0);
  }
  static toff_t size(thandle_t self) { return of(self).bytes_.size(); }

  std::string bytes_;
  std::size_t position_ = 0;
  std::array<char, 256> message_{};
  std::unique_ptr<TIFF, void (*)(TIFF*)> tiff_{nullptr, TIFFClose};
};

template <class T>
Array read_rows(const Document& file, const Shape& shape) {
  const std::int64_t row = element_count({shape.begin() + 1, shape.end()});
  constexpr std::int64_t longest_row = 1 << 26;
  if (row > longest_row || TIFFScanlineSize(file.tiff()) != row * std::int64_t{sizeof(T)})
    throw Error("bad TIFF: its rows do not have the size that it claims");
  // Grown row by row, so that a false height costs no memory.
  std::vector<T> samples;
  for (std::uint32_t y = 0; y < shape[0]; ++y) {
    samples.resize(samples.size() + row);
    file.require(TIFFReadScanline(file.tiff(), &samples[y * row], y) == 1);
  }
  return {shape, std::move(samples)};
}

template <class T>
std::string write_rows(const Shape& shape, std::vector<T> samples) {
  Document file("", "w");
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
  return file.close();
}

}  // namespace

Array decode_tiff(std::string_view bytes) {
  const Document file(std::string(bytes), "r");
  const auto small = [&](std::uint32_t tag, int otherwise) {
    return file.field(tag, static_cast<std::uint16_t>(otherwise));
  };
  const int channels = small(TIFFTAG_SAMPLESPERPIXEL, 1);
  const int photometric = small(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  const auto refuse = [](const char* kind) {
    return Error(fmt::format("a TIFF {} is not supported", kind), "save it as .npy");
  };
  if (!TIFFLastDirectory(file.tiff())) throw refuse("with several pages");
  if (TIFFIsTiled(file.tiff()) || (channels > 1 && small(TIFFTAG_PLANARCONFIG, 1) != PLANARCONFIG_CONTIG))
    throw refuse("in tiles or planes");
  if (photometric != PHOTOMETRIC_MINISBLACK && photometric != PHOTOMETRIC_RGB)
    throw refuse("that is neither grey nor RGB");
  if (small(TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT) != ORIENTATION_TOPLEFT)
    throw refuse("that is turned or mirrored");
  Shape shape{file.field(TIFFTAG_IMAGELENGTH, 0U), file.field(TIFFTAG_IMAGEWIDTH, 0U)};
  if (channels > 1) shape.push_back(channels);
  const std::pair<int, int> type{small(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT), small(TIFFTAG_BITSPERSAMPLE, 1)};
  if (type == std::pair(SAMPLEFORMAT_UINT, 8)) return read_rows<std::uint8_t>(file, shape);
  if (type == std::pair(SAMPLEFORMAT_UINT, 16)) return read_rows<std::uint16_t>(file, shape);
  if (type == std::pair(SAMPLEFORMAT_INT, 32)) return read_rows<std::int32_t>(file, shape);
  if (type == std::pair(SAMPLEFORMAT_IEEEFP, 32)) return read_rows<float>(file, shape);
  if (type == std::pair(SAMPLEFORMAT_IEEEFP, 64)) return read_rows<double>(file, shape);
  throw refuse("with this type of sample");
}

std::string encode_tiff(const Array& array) {
  const Shape& shape = array.shape();
  constexpr int most_channels = 16;
  if (array.size() == 0 || (shape.size() != 2 && (shape.size() != 3 || shape[2] > most_channels))) {
    throw Error(fmt::format("a TIFF holds shape [H, W] or [H, W, channels], not {}", bracketed(shape)),
                "a .npy file can hold it");
  }
  std::vector<double> values = array.to_vector<double>();
  const bool fits_floats = std::ranges::all_of(values, [](double value) { return static_cast<float>(value) == value; });
  return fits_floats ? write_rows(shape, array.to_vector<float>()) : write_rows(shape, std::move(values));
}

}  // namespace mrfc
