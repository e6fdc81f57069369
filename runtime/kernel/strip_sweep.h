// A pass of TRW-S (Kolmogorov, 2006) over part of a strip.
//
// A pixel's belief is split exactly among its outgoing edges, so the amounts taken out of the new messages sum to a
// lower bound after every pass, with no rounding error. An edge that does not exist has zero cost.
#pragma once

#include "runtime/kernel/strip_edge.h"
#include "runtime/kernel/strip_fill.h"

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
  /// In cells.
  static constexpr int lookahead = (Forward ? 1 : -1) * (1 + 48 / S::labels);
  using Spare = Vector[Edge::in_place ? 1 : S::labels + 2 * margin];

  /// The best label given the labels of the pixels visited so far, and the messages from the others.
  struct Choice {
    Vector score = broadcast<Vector>(static_cast<Number>(unary_ceiling<Number> - 1 + unary_ceiling<Number>));
    Vector label{};
    Vector unary{};

    [[gnu::always_inline]] void consider(Vector candidate, Vector own, Vector context, const Edge (&in)[directions]) {
      for (const Edge& edge : in) context += edge.cost_to(candidate);
      const auto better = context < score;
      label = better ? candidate : label;
      unary = better ? own : unary;
      score = lane_min(score, context);
    }
  };

  [[gnu::always_inline]] static void update(const Vector* unary, const Edge (&in)[directions], Edge (&out)[directions],
                                            int surplus_shift, Spare (&spare)[directions], Vector& chosen, Sums& bound,
                                            Sums& energy) {
    Choice choice;
    Vector candidate{};
    // A loop of its own, since both together need more registers than AVX2 has.
    for (int label = 0; label < S::labels; ++label, candidate += 1) {
      Vector context = unary[label];
      for (const Edge& edge : out) context += edge.message[label];
      choice.consider(candidate, unary[label], context, in);
    }
    for (int label = 0; label < S::labels; ++label) {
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
      // The hardware does not foresee labels that rise while cells fall.
      for (int label = first; label < first + Edge::block; label += per_cache_line) {
        __builtin_prefetch(unary + lookahead * S::labels + label);
        for (const Edge& edge : out) __builtin_prefetch(edge.message + lookahead * S::record + label, 1);
      }
      for (int d = 0; d < directions; ++d) out[d].send(first, spare[d] + margin);
    }
    Vector removed{};
    for (Edge& edge : out) removed += edge.finish();
    bound += convert<typename S::Wide>(removed);
    Vector cost = choice.unary;
    for (const Edge& edge : in) cost += edge.cost_to(choice.label);
    energy += convert<typename S::Wide>(cost);
    for (Edge& edge : out) edge.message[S::labels + sender_label] = choice.label;
    chosen = choice.label;
  }

  [[gnu::always_inline]] static Vector* record(const StripLayout& layout, void* edges, int d, int step, int j) {
    return static_cast<Vector*>(edges) + (Int{step} * (layout.band + layout.directions[d].rows) + j) * S::record;
  }

  /// The sender's copy of the edges that cross between bands at `step`.
  static const Number* crossing(const StripLayout& layout, const Strip* strip, int d, int step) {
    if (!strip || step < 0 || step >= layout.steps) return static_cast<const Number*>(layout.no_edge);
    return reinterpret_cast<const Number*>(Forward ? record(layout, strip->ahead[d], d, step, layout.band - 1)
                                                   : record(layout, strip->behind[d], d, step, 0));
  }

  /// Moves the edges that cross between bands to the receiver's lane. The end lane gets its own from the next strip.
  static void cross_bands(const StripLayout& layout, const Strip& strip, int d, int step, Vector* received) {
    constexpr int sign = Forward ? 1 : -1;
    constexpr int end_lane = Forward ? 0 : S::lanes - 1;
    const int sent_at = step - sign * (layout.directions[d].steps + 1);
    const Number* own = crossing(layout, &strip, d, sent_at);
    const Number* other = crossing(layout, Forward ? strip.above : strip.below, d, sent_at + sign * layout.lag);
    for (int k = 0; k < S::record; ++k, own += S::lanes, other += S::lanes) {
      received[k] = shift_in<Forward>(load<Vector>(own), other[S::lanes - 1 - end_lane], all_lanes<S::lanes>());
    }
  }

  static void run(const StripLayout& shared_layout, const Strip& strip, bool is_bold, int begin, int end,
                  PassTotals& totals) {
    const int surplus_shift = is_bold ? 4 : 8 * sizeof(Number) - 1;
    const StripLayout layout = shared_layout;
    void* const* incoming = Forward ? strip.behind : strip.ahead;
    void* const* outgoing = Forward ? strip.ahead : strip.behind;
    Spare spare[directions];
    for (Spare& row : spare) {
      for (int k = 0; k < margin; ++k) row[k] = row[margin + S::labels + k] = broadcast<Vector>(unary_ceiling<Number>);
    }
    Sums bound{};
    Sums energy{};
    for (int step = Forward ? begin : end - 1; step >= begin && step < end; step += Forward ? 1 : -1) {
      const int first = Forward ? 0 : layout.band - 1;
      for (int d = 0; d < directions; ++d) {
        if (layout.directions[d].rows) cross_bands(layout, strip, d, step, record(layout, incoming[d], d, step, first));
      }
      for (int j = first; j >= 0 && j < layout.band; j += Forward ? 1 : -1) {
        Edge in[directions];
        Edge out[directions];
        for (int d = 0; d < directions; ++d) {
          in[d].open(record(layout, incoming[d], d, step, j), layout.directions[d]);
          out[d].open(record(layout, outgoing[d], d, step, j), layout.directions[d]);
        }
        const Int cell = Int{step} * layout.band + j;
        update(static_cast<const Vector*>(strip.unary) + cell * S::labels, in, out, surplus_shift, spare,
               static_cast<Vector*>(strip.labels)[cell], bound, energy);
      }
    }
    totals.bound += lane_sum<Int>(bound);
    totals.energy += lane_sum<Int>(energy);
  }
};

template <class S>
void sweep(const StripLayout& layout, const Strip& strip, const Pass& pass, int begin, int end, PassTotals& totals) {
  (pass.forward ? StripSweep<S, true>::run : StripSweep<S, false>::run)(layout, strip, pass.is_bold, begin, end,
                                                                        totals);
}

template <class S>
constexpr StripKernels strip_kernels{StripFill<S>::fill, sweep<S>};

}  // namespace mrfc::kernel
