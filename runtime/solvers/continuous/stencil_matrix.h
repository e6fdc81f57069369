// A symmetric matrix over the components of a grid's sites, as one plane of entries for each coupling.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "runtime/model/description.h"
#include "runtime/solvers/continuous/stretches.h"
#include "runtime/support/memory.h"

namespace mrfc {

/// Joins the component `from` of each site to the component `to` of the site at `offset` from it.
struct Coupling {
  Offset offset;
  int from;
  int to;

  auto operator<=>(const Coupling&) const = default;
  Coupling reversed() const;
  /// A matrix stores this one, and not its reverse.
  bool is_stored() const { return *this >= reversed(); }
};

struct Stencil {
  /// Sorts the couplings, and adds the diagonal ones.
  Stencil(Shape grid, int components, std::vector<Coupling> stored);

  /// How many slots apart a coupling's sites are.
  std::int64_t distance(const Coupling& coupling) const;
  int find(const Coupling& stored) const;
  int diagonal(int component) const { return find({Offset(grid.size()), component, component}); }

  Shape grid;
  int components;
  std::vector<Coupling> couplings;
};

/// It also holds vectors to work in. Their component c of site s is at `start(c) + s`, with zeros in between.
template <class T>
class StencilMatrix {
 public:
  StencilMatrix(Stencil stencil, int vectors) : stencil_(std::move(stencil)), sites_(element_count(stencil_.grid)) {
    for (const Coupling& coupling : stencil_.couplings) margin_ = std::max(margin_, stencil_.distance(coupling));
    margin_ = round_up(margin_, block);
    // Planes that start a little apart within a page share the cache better.
    stride_ = round_up(sites_ + margin_, 4096 / sizeof(T)) + 3 * block;
    const std::int64_t planes = std::ssize(stencil_.couplings) + std::int64_t{vectors} * stencil_.components;
    bytes_ = (margin_ + planes * stride_) * std::int64_t{sizeof(T)};
    require_memory(static_cast<double>(bytes_), "the continuous solver");
    storage_ = ZeroedPages(bytes_);
    taps_.resize(stencil_.components);
    for (int index = 0; index < std::ssize(stencil_.couplings); ++index) {
      const Coupling& coupling = stencil_.couplings[index];
      const std::int64_t distance = stencil_.distance(coupling);
      taps_[coupling.from].push_back({plane(index), coupling.to, distance});
      if (coupling != coupling.reversed())
        taps_[coupling.to].push_back({plane(index) - distance, coupling.from, -distance});
    }
  }

  /// Joins one component of site s, by entries[s], to `component` of the site s + distance.
  struct Tap {
    T* entries;
    int component;
    std::int64_t distance;
  };

  const Stencil& stencil() const { return stencil_; }
  std::int64_t sites() const { return sites_; }
  std::int64_t bytes() const { return bytes_; }
  std::int64_t start(int component) const { return component * stride_; }
  /// Entry s is that of site s and its partner, and is 0 where the partner is off the grid.
  T* plane(int coupling) const { return storage_.as<T>() + margin_ + coupling * stride_; }
  T* vector(int index) const {
    return plane(static_cast<int>(stencil_.couplings.size()) + index * stencil_.components);
  }
  const std::vector<Tap>& taps(int component) const { return taps_[component]; }

  /// Calls `work(at, count)` on stretches that cover a vector, and adds up what it returns.
  template <class Work>
  double over_vector(const Work& work) const {
    double total = 0;
    for (int component = 0; component < stencil_.components; ++component) {
      total += over_stretches(round_up(sites_, block),
                              [&](std::int64_t first, std::int64_t count)
                                  __attribute__((flatten)) { return work(start(component) + first, count); });
    }
    return total;
  }

  /// Calls `work(stage, at, count)` on such stretches. A stage may multiply by what the one before it wrote.
  template <class Work>
  void sweep(int stages, const Work& work) const {
    const std::int64_t size = round_up(sites_, block);
    // A band has about as many entries whatever the stencil, so that coarse grids too have enough for the threads.
    const std::int64_t width = std::max(margin_, round_up(6 * stretch_length / std::ssize(stencil_.couplings), block));
    sweep_bands((size + width - 1) / width, stages, [&](int stage, std::int64_t band) {
      const std::int64_t end = std::min(size, (band + 1) * width);
      for (int component = 0; component < stencil_.components; ++component) {
        for (std::int64_t first = band * width; first < end; first += stretch_length / 2) {
          vectorized([&]() __attribute__((flatten)) {
            work(stage, start(component) + first, std::min(stretch_length / 2, end - first));
          });
        }
      }
    });
  }

  /// Writes one of those stretches of the product with `in` to out[0..count).
  [[gnu::always_inline]] void multiply(const T* in, std::int64_t at, std::int64_t count, T* out) const {
    using kernel::load;
    constexpr std::int64_t lanes = kernel::lane_count<Pack<T>>;
    const std::vector<Tap>& taps = taps_[at / stride_];
    const std::int64_t first = at % stride_;
    for (std::int64_t site = first; site < first + count; site += block, out += block) {
      Pack<T> sums[block / lanes]{};
      for (const Tap& tap : taps) {
        const T* partners = in + start(tap.component) + site + tap.distance;
#pragma GCC unroll 8
        for (std::int64_t k = 0; k < block / lanes; ++k)
          sums[k] += load<Pack<T>>(tap.entries + site + k * lanes) * load<Pack<T>>(partners + k * lanes);
      }
#pragma GCC unroll 8
      for (std::int64_t k = 0; k < block / lanes; ++k) kernel::store(out + k * lanes, sums[k]);
    }
  }

 private:
  static constexpr std::int64_t block = 8 * sizeof(Pack<T>) / sizeof(T);
  static std::int64_t round_up(std::int64_t count, std::int64_t step) { return (count + step - 1) / step * step; }

  Stencil stencil_;
  std::int64_t sites_;
  std::int64_t margin_ = 0;
  std::int64_t stride_;
  std::int64_t bytes_;
  ZeroedPages storage_;
  std::vector<std::vector<Tap>> taps_;  ///< by component
};

}  // namespace mrfc
