// A pass of TRW-S (Kolmogorov, 2006) over part of a strip.
//
// A pixel's belief is split exactly among its outgoing edges, so the amounts taken out of the new messages sum to a
// lower bound after every pass, with no rounding error. An edge that does not exist has zero cost.
#pragma once

#include "runtime/kernel/strip_edge.h"

namespace mrfc::kernel {

template <class S, bool Forward>
struct StripSweep {
  using Number = typename S::Number;
  using Vector = typename S::Vector;
  using Sums = Lanes<typename S::Wide, S::lanes>;
  using Edge = StripEdge<S, Forward>;
  static constexpr int directions = S::directions;
  static constexpr int margin = S::is_banded ? S::coefficients : 0;
  static constexpr int per_cache_line = 64 / sizeof(Vector);
  using Spare = Vector[Edge::in_place ? 1 : S::labels + 2 * margin];

  /// Labels are met in the order of the cells, so that memory is one stream, which the hardware foresees.
  static constexpr int nth_label(int n) { return Forward ? n : S::labels - 1 - n; }

  /// The best label given the labels of the pixels visited so far, and the messages from the others.
  [[gnu::always_inline]] static Vector choose(const Vector* unary, const Edge (&in)[directions],
                                              const Edge (&out)[directions]) {
    auto least = broadcast<Vector>(static_cast<Number>(unary_ceiling<Number> - 1 + unary_ceiling<Number>));
    Vector best{};
    auto candidate = broadcast<Vector>(Number{nth_label(0)});
    constexpr bool is_table = S::form == PairForm::table;
    Vector from_tables[is_table ? S::labels + group_size<Vector> : 1]{};
    if constexpr (is_table) {
      for (const Edge& edge : in) edge.add_costs(from_tables);
    }
    for (int n = 0; n < S::labels; ++n, candidate += Number{Forward ? 1 : -1}) {
      const int label = nth_label(n);
      Vector score = unary[label] + from_tables[is_table ? label : 0];
      for (int d = 0; d < directions; ++d)
        score += out[d].message[label] + (is_table ? Vector{} : in[d].cost_to(candidate));
      best = (Forward ? score < least : score <= least) ? candidate : best;
      least = lane_min(least, score);
    }
    for (const Edge& edge : out) edge.message[S::labels + sender_label] = best;
    return best;
  }

  /// Returns what it takes out of the new messages.
  [[gnu::always_inline]] static Vector update(const Vector* unary, const Edge (&in)[directions],
                                              Edge (&out)[directions], int surplus_shift, Spare (&spare)[directions]) {
    for (int n = 0; n < S::labels; ++n) {
      const int label = nth_label(n);
      Vector returning[directions];
      Vector belief = unary[label];
      for (int d = 0; d < directions; ++d) belief += returning[d] = out[d].message[label];

      for (const Edge& edge : in) belief += edge.message[label];
      const Vector share = convert<Number>(convert<typename S::Unsigned>(belief) / directions);
      const Vector surplus = share >> surplus_shift;
      for (int d = 0; d < directions; ++d, belief -= share) {
        out[d].take(label, (d + 1 < directions ? share : belief) + surplus - returning[d], spare[d] + margin);
      }
    }
    for (int end = S::labels; end > 0; end -= Edge::block) {
      const int first = end > Edge::block ? end - Edge::block : 0;
      for (int d = 0; d < directions; ++d) out[d].send(Edge::in_place ? nth_label(first) : first, spare[d] + margin);
    }
    Vector removed{};
    for (Edge& edge : out) removed += edge.finish();
    return removed;
  }

  [[gnu::always_inline]] static Vector cost_of(Vector labels, const Vector* unary, const Edge (&in)[directions]) {
    Vector cost;
    for (int lane = 0; lane < S::lanes; ++lane) cost[lane] = unary[labels[lane]][lane];
    for (const Edge& edge : in) cost += edge.cost_to(labels);
    return cost;
  }

  /// Lane k holds the pixel at `slot + k * lane_slots`.
  [[gnu::always_inline]] static Change* list_changes(Vector labels, Vector* stored, const Vector* unary, Int slot,
                                                     Int lane_slots, Change* next) {
    constexpr int bits = 8 * sizeof(Number);
    constexpr int words = sizeof(Vector) / 8;
    const Vector marks = (labels != *stored) & 1;
    const auto packed = load<Lanes<unsigned long long, words>>(&marks);
    for (int word = 0; word < words; ++word) {
      for (unsigned long long rest = packed[word]; rest != 0; rest &= rest - 1) {
        const int lane = (64 * word + __builtin_ctzll(rest)) / bits;
        Number* from = reinterpret_cast<Number*>(stored) + lane;
        const Number to = labels[lane];
        *next++ = {from, unary[to][lane] - unary[*from][lane], static_cast<int>(slot + lane * lane_slots),
                   static_cast<short>(*from), static_cast<short>(to)};
      }
    }
    return next;
  }

  /// The sender's copy of the edges that cross between bands at `step`.
  static const Number* crossing(const StripLayout& layout, const Strip* strip, int d, int step) {
    if (!strip || step < 0 || step >= layout.steps) return static_cast<const Number*>(layout.no_edge);
    return reinterpret_cast<const Number*>(Forward ? S::record_at(layout, strip->ahead[d], d, step, layout.band - 1)
                                                   : S::record_at(layout, strip->behind[d], d, step, 0));
  }

  /// Moves the edges that cross between bands to the receiver's lane. The end lane gets its own from the next strip.
  static void cross_bands(const StripLayout& layout, const Strip& strip, int d, int step, Vector* received) {
    constexpr int sign = Forward ? 1 : -1;
    constexpr int end_lane = Forward ? 0 : S::lanes - 1;
    const int sent_at = step - sign * (layout.directions[d].steps + 1);
    const Number* own = crossing(layout, &strip, d, sent_at);
    const Number* other = crossing(layout, Forward ? strip.above : strip.below, d, sent_at + sign * layout.lag);
    // Another core may have written those.
    const Number* soon =
        crossing(layout, Forward ? strip.above : strip.below, d, sent_at + sign * (layout.lag + steps_prefetched));
    for (int k = 0; k < S::record; k += per_cache_line) __builtin_prefetch(soon + k * S::lanes);
    for (int k = 0; k < S::record; ++k, own += S::lanes, other += S::lanes) {
      received[k] = shift_in<Forward>(load<Vector>(own), other[S::lanes - 1 - end_lane], all_lanes<S::lanes>());
    }
  }

  static void run(const StripLayout& shared_layout, const Strip& strip, Pass pass, int begin, int end,
                  PassTotals& totals) {
    const int surplus_shift = pass.restraint > 0 ? pass.restraint : 8 * sizeof(Number) - 1;
    const StripLayout layout = shared_layout;
    void* const* incoming = Forward ? strip.behind : strip.ahead;
    void* const* outgoing = Forward ? strip.ahead : strip.behind;
    Spare spare[directions];
    for (Spare& row : spare) {
      for (int k = 0; k < margin; ++k) row[k] = row[margin + S::labels + k] = broadcast<Vector>(unary_ceiling<Number>);
    }
    const Int first_slot = (Int{strip.plane} * layout.height + strip.first_row) * layout.width;
    const Int row_slots = layout.width - layout.shear;
    Sums bound{};
    Sums energy{};
    for (int step = Forward ? begin : end - 1; step >= begin && step < end; step += Forward ? 1 : -1) {
      const int first = Forward ? 0 : layout.band - 1;
      for (int d = 0; d < directions; ++d) {
        if (layout.directions[d].rows)
          cross_bands(layout, strip, d, step, S::record_at(layout, incoming[d], d, step, first));
      }
      for (int j = first; j >= 0 && j < layout.band; j += Forward ? 1 : -1) {
        Edge in[directions];
        Edge out[directions];
        for (int d = 0; d < directions; ++d) {
          in[d].open(S::record_at(layout, incoming[d], d, step, j), layout.directions[d]);
          out[d].open(S::record_at(layout, outgoing[d], d, step, j), layout.directions[d]);
        }
        const Vector* unary = S::unary_at(layout, strip, step, j);
        // Loops of their own, since both together need more registers than AVX2 has.
        if (pass.decoding != Decoding::none) {
          const Vector labels = choose(unary, in, out);
          Vector* stored = static_cast<Vector*>(strip.labels) + Int{step} * layout.band + j;
          if (pass.decoding == Decoding::first) {
            energy += convert<typename S::Wide>(cost_of(*stored = labels, unary, in));
          } else {
            totals.next_change = list_changes(labels, stored, unary, first_slot + j * row_slots + step,
                                              layout.band * row_slots - 1, totals.next_change);
          }
        }
        bound += convert<typename S::Wide>(update(unary, in, out, surplus_shift, spare));
      }
    }
    totals.bound += lane_sum<Int>(bound);
    totals.energy += lane_sum<Int>(energy);
  }
};

}  // namespace mrfc::kernel
