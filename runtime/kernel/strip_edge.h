// One vector of edges, for each form of pair cost: what a pair costs, and the message that it passes.
//
// A message is made in two steps. `take` receives the sender's belief, label by label from either end. `send` and
// `finish` then store  message[b] = min over a of (belief[a] + cost(a, b))  less its least entry, which is returned.
#pragma once

#include "runtime/kernel/strip_types.h"

namespace mrfc::kernel {

template <class S, bool Forward>
struct StripEdge {
  using Number = typename S::Number;
  using Vector = typename S::Vector;
  static constexpr int labels = S::labels;
  static constexpr bool in_place = S::form == PairForm::potts || S::form == PairForm::linear;

  Vector* message;
  const Direction* direction;
  Vector sender;
  Vector cap;
  Vector coefficient[S::coefficients + 1];
  Vector least;
  Vector envelope;

  [[gnu::always_inline]] void open(Vector* record, const Direction& along) {
    message = record;
    direction = &along;
    sender = record[labels + sender_label];
    cap = record[labels + edge_cap];
    for (int k = 0; k < S::coefficients; ++k) coefficient[k] = record[labels + edge_coefficients + k];
    least = envelope = broadcast<Vector>(unary_ceiling<Number>);
  }

  /// The cost of the label that the sender chose beside `label`.
  [[gnu::always_inline]] Vector cost_to(Vector label) const {
    if constexpr (S::form == PairForm::potts) {
      return label == sender ? Vector{} : cap;
    } else if constexpr (S::form == PairForm::linear || S::form == PairForm::quadratic) {
      const Vector distance =
          lane_min(lane_abs(label - sender), broadcast<Vector>(static_cast<Number>(direction->reach)));
      return lane_min((S::form == PairForm::linear ? distance : distance * distance) * coefficient[0], cap);
    } else if constexpr (S::form == PairForm::band) {
      const Vector distance = lane_abs(label - sender);
      Vector cost = distance == 0 ? Vector{} : cap;
      for (Number k = 1; k <= S::coefficients; ++k) cost = distance == k ? coefficient[k - 1] : cost;
      return cost;
    } else {
      Vector entries;
      for (int lane = 0; lane < S::lanes; ++lane) entries[lane] = entry(sender[lane], label[lane]);
      return weighted(entries);
    }
  }

  /// table: adds `cost_to` of every label. Each lane has a row of the table, and transposing those beats gathering.
  [[gnu::always_inline]] void add_costs(Vector* scores) const {
    constexpr int group = group_size<Vector>;
    for (int first = 0; first < labels; first += group) {
      Vector square[group];
      for (int lane = 0; lane < S::lanes; ++lane) {
        __builtin_memcpy(reinterpret_cast<Number*>(square + lane % group) + lane / group * group,
                         &entry(reinterpret_cast<const Number*>(message + labels + sender_label)[lane], first),
                         group * sizeof(Number));
      }
      transpose_groups(square);
      for (int k = 0; k < group; ++k) scores[first + k] += weighted(square[k]);
    }
  }

  [[gnu::always_inline]] void take(int label, Vector belief, Vector* spare) {
    least = lane_min(least, belief);
    if constexpr (S::form == PairForm::linear) belief = envelope = lane_min(belief, envelope + coefficient[0]);
    (in_place ? message : spare)[label] = belief;
  }

  /// Labels that `send` takes at a time. Several share the loads of each cost or belief.
  static constexpr int block = in_place ? 1 : 1 + (labels - 1) / ((labels + 7) / 8);

  /// Called for blocks that cover the labels. In place, their order is the reverse of `take`'s.
  [[gnu::always_inline]] void send(int label, const Vector* spare) {
    if constexpr (S::form == PairForm::potts) {
      message[label] = lane_min(message[label] - least, cap);
    } else if constexpr (S::form == PairForm::linear) {
      envelope = lane_min(message[label], envelope + coefficient[0]);
      message[label] = lane_min(envelope - least, cap);
    } else if constexpr (S::is_banded) {
      send_through_band(label, spare + label);
    } else {
      send_through_table(label, spare);
    }
  }

  [[gnu::always_inline]] Vector finish() {
    if constexpr (S::form != PairForm::table) return least;
    for (int label = 0; label < labels; ++label) message[label] -= envelope;
    return envelope;
  }

 private:
  [[gnu::always_inline]] void send_through_band(int first, const Vector* beliefs) {
    Vector best[block];
    for (int k = 0; k < block; ++k) best[k] = beliefs[k];
#ifdef __clang__
#pragma clang loop unroll(disable)
#endif
    for (int distance = 1; distance <= S::coefficients; ++distance) {
      for (int k = 0; k < block; ++k)
        best[k] = lane_min(best[k], lane_min(beliefs[k - distance], beliefs[k + distance]) + coefficient[distance - 1]);
    }
    for (int k = 0; k < block; ++k) message[first + k] = lane_min(best[k] - least, cap);
  }

  [[gnu::always_inline]] void send_through_table(int first, const Vector* beliefs) {
    Vector best[block];
    for (Vector& entry : best) entry = least + cap;
    for (int from = 0; from < labels; ++from) {
      for (int k = 0; k < block; ++k)
        best[k] = lane_min(best[k], beliefs[from] + weighted(broadcast<Vector>(entry(from, first + k))));
    }
    for (int k = 0; k < block; ++k) envelope = lane_min(envelope, message[first + k] = best[k]);
  }

  [[gnu::always_inline]] const Number& entry(int from, int to) const {
    return static_cast<const Number*>(direction->table)[(Forward ? from : labels + from) * labels + to];
  }

  [[gnu::always_inline]] Vector weighted(Vector entries) const {
    return high_product<typename S::Unsigned, typename S::Wide>(entries, coefficient[0]);
  }
};

}  // namespace mrfc::kernel
