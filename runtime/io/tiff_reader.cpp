#include <iterator>
#include <vector>

#include "runtime/io/image.h"
#include "runtime/io/tiff.h"
#include "runtime/io/tiff_document.h"
#include "runtime/support/memory.h"
#include "runtime/support/text.h"

namespace mrfc {
namespace {

using Bytes = std::vector<std::uint8_t>;

/// Of a row or a tile. Larger pieces are held only once their data has been read, so a false size costs no memory.
constexpr std::int64_t largest_piece = 1 << 27;

Error unsupported(std::string_view kind) {
  return Error(fmt::format("a TIFF {} is not supported", kind), "save it as .npy");
}

Error false_size() { return Error("bad TIFF: its rows or tiles do not have the size that it claims"); }

/// The page that the document is at.
class Page {
 public:
  explicit Page(const TiffDocument& file) : file_(&file) {
    if (photometric_ == PHOTOMETRIC_YCBCR && file.small_field(TIFFTAG_COMPRESSION, 1) == COMPRESSION_JPEG) {
      file.require(TIFFSetField(file.tiff(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB) == 1);
    } else if (photometric_ == PHOTOMETRIC_MINISWHITE) {
      throw unsupported("in which 0 is white");
    } else if (photometric_ != PHOTOMETRIC_MINISBLACK && photometric_ != PHOTOMETRIC_RGB &&
               photometric_ != PHOTOMETRIC_PALETTE) {
      throw unsupported("that is not grey, RGB or of a palette");
    }
    std::uint16_t count = 0;
    const std::uint16_t* extras = nullptr;
    if (TIFFGetField(file.tiff(), TIFFTAG_EXTRASAMPLES, &count, &extras) == 1 && count > 0 && count < channels_ &&
        extras[count - 1] != EXTRASAMPLE_UNSPECIFIED)
      --kept_channels_;
  }

  Array read(Palette palette) const {
    const Array image = upright(samples(), file_->small_field(TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT));
    return photometric_ == PHOTOMETRIC_PALETTE ? look_up(image, colors(), palette) : image;
  }

 private:
  Array samples() const {
    const int format = file_->small_field(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
    const auto is = [&](int wanted_format, int wanted_bits) { return format == wanted_format && bits_ == wanted_bits; };
    if (format == SAMPLEFORMAT_UINT && bits_ > 0 && 8 % bits_ == 0) return samples_as<std::uint8_t>();
    if (is(SAMPLEFORMAT_UINT, 16)) return samples_as<std::uint16_t>();
    if (is(SAMPLEFORMAT_UINT, 32)) return samples_as<std::uint32_t, std::int64_t>();
    if (is(SAMPLEFORMAT_INT, 8)) return samples_as<std::int8_t, std::int32_t>();
    if (is(SAMPLEFORMAT_INT, 16)) return samples_as<std::int16_t, std::int32_t>();
    if (is(SAMPLEFORMAT_INT, 32)) return samples_as<std::int32_t>();
    if (is(SAMPLEFORMAT_INT, 64)) return samples_as<std::int64_t>();
    if (is(SAMPLEFORMAT_IEEEFP, 32)) return samples_as<float>();
    if (is(SAMPLEFORMAT_IEEEFP, 64)) return samples_as<double>();
    throw unsupported(fmt::format("with {}-bit samples of this type", bits_));
  }

  template <class Stored, class Held = Stored>
  Array samples_as() const {
    Shape shape{height_, width_};
    if (kept_channels_ > 1) shape.push_back(kept_channels_);
    if (row_bytes() > largest_piece || TIFFScanlineSize(file_->tiff()) != row_bytes()) throw false_size();
    require_memory(3.0 * sizeof(Held) * static_cast<double>(element_count({height_, width_, channels_})), "the image");
    std::vector<Bytes> planes;
    for (int plane = 0; plane < (has_planes_ ? kept_channels_ : 1); ++plane)
      planes.push_back(TIFFIsTiled(file_->tiff()) ? read_tiles(plane) : read_strips(plane));
    std::vector<Held> samples(element_count(shape));
    for (int channel = 0; channel < kept_channels_; ++channel) {
      for (std::int64_t y = 0; y < height_; ++y) {
        const std::uint8_t* row = &planes[has_planes_ ? channel : 0][y * row_bytes()];
        for (std::int64_t x = 0; x < width_; ++x) {
          const std::int64_t bit = (has_planes_ ? x : x * channels_ + channel) * bits_;
          Stored sample;
          std::memcpy(&sample, row + bit / 8, sizeof sample);
          if constexpr (std::is_same_v<Stored, std::uint8_t>)
            sample = sample >> (8 - bits_ - bit % 8) & ((1 << bits_) - 1);
          samples[(y * width_ + x) * kept_channels_ + channel] = sample;
        }
      }
    }
    return {shape, std::move(samples)};
  }

  std::int64_t pixel_bits() const { return std::int64_t{bits_} * (has_planes_ ? 1 : channels_); }
  std::int64_t row_bytes() const { return (width_ * pixel_bits() + 7) / 8; }

  Bytes read_strips(int plane) const {
    Bytes rows;
    for (std::uint32_t y = 0; y < height_; ++y) {
      rows.resize(rows.size() + row_bytes());
      file_->require(TIFFReadScanline(file_->tiff(), &rows[y * row_bytes()], y, plane) == 1);
    }
    return rows;
  }

  Bytes read_tiles(int plane) const {
    const std::int64_t tile_width = file_->field(TIFFTAG_TILEWIDTH, 0U);
    const std::int64_t tile_height = file_->field(TIFFTAG_TILELENGTH, 0U);
    const std::int64_t tile_row = tile_width * pixel_bits() / 8;
    const std::int64_t size = element_count({tile_row, tile_height});
    if (tile_width % 8 != 0 || size == 0 || size > largest_piece || TIFFTileSize(file_->tiff()) != size)
      throw false_size();
    Bytes rows;
    for (std::int64_t top = 0; top < height_; top += tile_height) {
      const std::int64_t kept_rows = std::min(tile_height, height_ - top);
      Bytes tiles;
      for (std::int64_t left = 0; left < width_; left += tile_width) {
        const std::size_t start = tiles.size();
        tiles.resize(start + size);
        file_->require(TIFFReadTile(file_->tiff(), &tiles[start], left, top, 0, plane) == size);
        tiles.resize(start + kept_rows * tile_row);
      }
      for (std::int64_t y = 0; y < kept_rows; ++y) {
        for (std::int64_t done = 0; done < row_bytes(); done += tile_row) {
          const auto first = tiles.begin() + done * kept_rows + y * tile_row;
          rows.insert(rows.end(), first, first + std::min(tile_row, row_bytes() - done));
        }
      }
    }
    return rows;
  }

  std::vector<Color> colors() const {
    const std::uint16_t* maps[3] = {};
    file_->require(bits_ <= 16 && kept_channels_ == 1 &&
                   TIFFGetField(file_->tiff(), TIFFTAG_COLORMAP, &maps[0], &maps[1], &maps[2]) == 1);
    std::vector<Color> colors(std::size_t{1} << bits_);
    // Entries should span 16 bits, but old writers give 8.
    const bool is_wide = std::ranges::any_of(
        maps, [&](const std::uint16_t* map) { return *std::max_element(map, map + colors.size()) > 255; });
    for (std::size_t index = 0; index < colors.size(); ++index) {
      for (int channel = 0; channel < 3; ++channel) colors[index][channel] = maps[channel][index] >> (is_wide ? 8 : 0);
    }
    return colors;
  }

  const TiffDocument* file_;
  std::int64_t height_ = file_->field(TIFFTAG_IMAGELENGTH, 0U);
  std::int64_t width_ = file_->field(TIFFTAG_IMAGEWIDTH, 0U);
  int bits_ = file_->small_field(TIFFTAG_BITSPERSAMPLE, 1);
  int channels_ = file_->small_field(TIFFTAG_SAMPLESPERPIXEL, 1);
  int kept_channels_ = channels_;
  int photometric_ = file_->small_field(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  bool has_planes_ = file_->small_field(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) == PLANARCONFIG_SEPARATE;
};

/// ImageJ says in its description how its pages divide among channels, slices and frames.
void require_plain_stack(std::string_view description, std::size_t pages) {
  const auto has = [&](std::string_view part) { return description.find(part) != std::string_view::npos; };
  if (!description.starts_with("ImageJ=") || !has("\nimages=")) return;
  if (has("\nchannels=") + has("\nslices=") + has("\nframes=") > 1)
    throw unsupported("whose pages run along several axes");
  if (!has(fmt::format("\nimages={}\n", pages))) throw unsupported("with more images than pages");
}

Array stacked(const std::vector<Array>& pages) {
  Shape shape = pages[0].shape();
  shape.insert(shape.begin(), std::ssize(pages));
  return pages[0].visit([&]<class T>(std::span<const T> /*first*/) {
    std::vector<T> samples;
    samples.reserve(element_count(shape));
    for (const Array& page : pages)
      std::copy_n(static_cast<const T*>(page.data()), page.size(), std::back_inserter(samples));
    return Array(shape, std::move(samples));
  });
}

}  // namespace

Array decode_tiff(std::string_view bytes, Palette palette) {
  const TiffDocument file(std::string(bytes), "r");
  const std::string description = file.field<const char*>(TIFFTAG_IMAGEDESCRIPTION, "");
  std::vector<Array> pages;
  for (;; file.require(TIFFReadDirectory(file.tiff()) == 1)) {
    if ((file.field(TIFFTAG_SUBFILETYPE, 0U) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0) {
      const Array& page = pages.emplace_back(Page(file).read(palette));
      if (page.shape() != pages[0].shape() || page.element() != pages[0].element()) {
        throw Error(fmt::format("page {}, of shape {}, differs in shape or type from the first, of shape {}",
                                pages.size(), bracketed(page.shape()), bracketed(pages[0].shape())),
                    "the pages of a TIFF are the slices of one volume");
      }
      require_memory(page.visit([](auto values) { return static_cast<double>(values.size_bytes()); }) *
                         static_cast<double>(pages.size()),
                     "the volume");
    }
    if (TIFFLastDirectory(file.tiff())) break;
  }
  if (pages.empty()) throw unsupported("with only a thumbnail among its pages");
  require_plain_stack(description, pages.size());
  return pages.size() == 1 ? pages[0] : stacked(pages);
}

}  // namespace mrfc
