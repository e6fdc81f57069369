// Costs from a grid to a coarser one, and messages back.
//
// Blocks lie on the image, whatever the layout of either level, so each lane meets them at its own phase. A tile is one
// block for each lane. It overlaps a few cells, and a mask picks the lanes of a cell that belong to it.
#pragma once

#include "runtime/kernel/scalar.h"
#include "runtime/kernel/strip_types.h"

namespace mrfc::kernel {

template <class S>
struct StripLevels {
  using Number = typename S::Number;
  using Unsigned = typename S::Unsigned;
  using Vector = typename S::Vector;
  using Sums = Lanes<Unsigned, S::lanes>;

  class Tiles {
   public:
    Tiles(const StripLayout& layout, const Strip& strip, int side) : layout_(layout), side_(side) {
      for (int lane = 0; lane < S::lanes; ++lane) {
        const int row = lane * layout.band;
        const int skew = lane + layout.shear * row;
        first_row_[lane] = (strip.first_row + row) / side;
        first_column_[lane] = -(skew / side);
        row_phase_[lane] = static_cast<Number>(row % side);
        column_phase_[lane] = static_cast<Number>(-(skew % side));
      }
    }

    /// Calls `visit` with each tile that begins in the steps [begin, end).
    template <class Visitor>
    [[gnu::always_inline]] void for_each(int begin, int end, Visitor visit) {
      const int reach = layout_.band + (layout_.band % side_ == 0 ? 0 : side_ - 1);
      for (across_ = (begin + side_ - 1) / side_; across_ * side_ < end; ++across_) {
        for (down_ = 0; down_ * side_ < reach; ++down_) visit();
      }
    }

    /// Of a lane's block, on the coarser level.
    int row(int lane) const { return first_row_[lane] + down_; }
    int column(int lane) const { return first_column_[lane] + across_; }

    /// Calls `visit(step, j, mask, rows, columns)`, where the last two are the pixels' places in their blocks.
    template <class Visitor>
    [[gnu::always_inline]] void for_cells(Visitor visit) const {
      const int top = down_ * side_;
      const int above = layout_.band % side_ == 0 ? 0 : side_ - 1;
      const auto outside = static_cast<Number>(-side_);
      for (int j = max(top - above, 0); j < min(top + side_, layout_.band); ++j) {
        const int first_step = across_ * side_ + layout_.shear * j;
        const Vector rows = row_phase_ + static_cast<Number>(j - top);
        for (int step = first_step; step < min(first_step + 2 * side_ - 1, layout_.steps); ++step) {
          const Vector columns = column_phase_ + static_cast<Number>(step - first_step);
          visit(step, j, ((rows | columns) & outside) == 0, rows, columns);
        }
      }
    }

   private:
    const StripLayout& layout_;
    int side_;
    int down_ = 0;
    int across_ = 0;
    int first_row_[S::lanes];
    int first_column_[S::lanes];
    Vector row_phase_;
    Vector column_phase_;
  };

  static bool holds(const StripLayout& layout, int row, int column) {
    return in_range(row, layout.height) && in_range(column, layout.width);
  }

  static void coarsen(const StripLayout& layout, const Strip& strip, const CoarseLevel& coarse) {
    const StripLayout& level = *coarse.layout;
    const CoarseRow* rows = coarse.rows + Int{strip.plane / coarse.blocks.side} * level.height;
    // Dividing first keeps the sums in range.
    const int shift = coarse.blocks.face_shift;
    const auto greatest = broadcast<Vector>(static_cast<Number>(unary_ceiling<Number> - 1));
    Tiles tiles(layout, strip, coarse.blocks.side);
    tiles.for_each(0, layout.steps, [&] {
      Sums sums[S::labels]{};
      tiles.for_cells([&](int step, int j, Vector mask, Vector, Vector) {
        const Vector* unary = S::unary_at(layout, strip, step, j);
        const Vector cap = greatest & mask;
        for (int label = 0; label < S::labels; ++label)
          sums[label] += convert<Unsigned>(lane_min(unary[label], cap) >> shift);
      });
      for (int lane = 0; lane < S::lanes; ++lane) {
        if (!holds(level, tiles.row(lane), tiles.column(lane))) continue;
        Unsigned* out = static_cast<Unsigned*>(rows[tiles.row(lane)].unary) +
                        Int{tiles.column(lane)} * level.band * S::labels * S::lanes;
        for (int label = 0; label < S::labels; ++label) out[label * S::lanes] += sums[label][lane];
      }
    });
  }

  static void normalize(const StripLayout& layout, const Strip& strip) {
    auto* sums = static_cast<Sums*>(strip.unary);
    for (Int cell = 0; cell < Int{layout.steps} * layout.band; ++cell, sums += S::labels) {
      Sums least = sums[0];
      for (int label = 1; label < S::labels; ++label) least = lane_min(least, sums[label]);
      for (int label = 0; label < S::labels; ++label)
        sums[label] = lane_min(sums[label] - least, broadcast<Sums>(Unsigned{unary_ceiling<Number>}));
    }
  }

  /// The message of each lane's block, or of the block that lies one edge before it. Zero where there is none.
  [[gnu::noinline]] static void gather(const Tiles& tiles, const CoarseLevel& coarse, int plane, int d, bool before,
                                       Vector* message) {
    const StripLayout& level = *coarse.layout;
    const Direction& along = level.directions[d];
    const Int column_stride = Int{level.band + along.rows} * S::record * S::lanes;
    plane -= before * along.planes;
    for (int lane = 0; lane < S::lanes; ++lane) {
      const int row = tiles.row(lane) - before * along.rows;
      const int column = tiles.column(lane) - before * (along.steps - level.shear * along.rows);
      const auto* in = static_cast<const Number*>(level.no_edge);
      if (plane >= 0 && holds(level, row, column))
        in = static_cast<const Number*>(coarse.rows[Int{plane} * level.height + row].messages[d]) +
             column * column_stride;
      for (int label = 0; label < S::labels; ++label)
        reinterpret_cast<Number*>(message + label)[lane] = in[label * S::lanes];
    }
  }

  /// Messages vary linearly between the two coarse edges on either side of a block.
  static void refine(const StripLayout& layout, const Strip& strip, const CoarseLevel& coarse, int begin, int end) {
    const int shift = coarse.blocks.side / 2;
    const auto planes = broadcast<Vector>(static_cast<Number>(strip.plane % coarse.blocks.side));
    Tiles tiles(layout, strip, coarse.blocks.side);
    tiles.for_each(begin, end, [&] {
      for (int d = 0; d < S::directions; ++d) {
        Vector before[S::labels];
        Vector slope[S::labels];
        gather(tiles, coarse, strip.plane / coarse.blocks.side, d, true, before);
        gather(tiles, coarse, strip.plane / coarse.blocks.side, d, false, slope);
        for (int label = 0; label < S::labels; ++label)
          slope[label] = (slope[label] >> shift) - (before[label] >> shift);
        const Direction& along = layout.directions[d];
        tiles.for_cells([&](int step, int j, Vector mask, Vector rows, Vector columns) {
          Vector* record = S::record_at(layout, strip.ahead[d], d, step, j);
          const Vector distance = ((along.planes ? planes : along.rows ? rows : columns) + 1) & mask;
          const Vector cap = record[S::labels + edge_cap];
          for (int label = 0; label < S::labels; ++label)
            record[label] = mask ? lane_min(before[label] + distance * slope[label], cap) : record[label];
        });
      }
    });
  }
};

}  // namespace mrfc::kernel
