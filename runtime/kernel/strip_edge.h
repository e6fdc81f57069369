// One vector of edges, for each form of pair cost: what a pair costs, and the message that it passes.
//
// A message is made in two steps. `take` receives the sender's belief, label by label in rising order. `send` then
// stores  message[b] = min over a of (belief[a] + cost(a, b))  less its least entry, and returns that entry.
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
    } else if constexpr (S::form == PairForm::linear) {
      const auto reach = broadcast<Vector>(static_cast<Number>(direction->reach));
      return lane_min(lane_min(lane_abs(label - sender), reach) * coefficient[0], cap);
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

  [[gnu::always_inline]] void take(int label, Vector belief, Vector* spare) {
    least = lane_min(least, belief);
    if constexpr (S::form == PairForm::linear) belief = envelope = lane_min(belief, envelope + coefficient[0]);
    (in_place ? message : spare)[label] = belief;
  }

  /// Called for each label in falling order, and followed by `finish`.
  [[gnu::always_inline]] void send(int label, const Vector* spare) {
    if constexpr (S::form == PairForm::potts) {
      message[label] = lane_min(message[label] - least, cap);
    } else if constexpr (S::form == PairForm::linear) {
      envelope = lane_min(message[label], envelope + coefficient[0]);
      message[label] = lane_min(envelope - least, cap);
    } else if constexpr (S::form == PairForm::band) {
      Vector best = spare[label];
      for (int k = 1; k <= S::coefficients; ++k) {
        best = lane_min(best, lane_min(spare[label - k], spare[label + k]) + coefficient[k - 1]);
      }
      message[label] = lane_min(best - least, cap);
    } else {
      Vector best = least + cap;
      for (int from = 0; from < labels; ++from) {
        best = lane_min(best, spare[from] + weighted(broadcast<Vector>(entry(from, label))));
      }
      message[label] = best;
      envelope = lane_min(envelope, best);
    }
  }

  [[gnu::always_inline]] Vector finish() {
    if constexpr (S::form != PairForm::table) return least;
    for (int label = 0; label < labels; ++label) message[label] -= envelope;
    return envelope;
  }

 private:
  [[gnu::always_inline]] Number entry(int from, int to) const {
    return static_cast<const Number*>(direction->table)[Forward ? from * labels + to : to * labels + from];
  }

  /// The upper half of the product with the edge's weight.
  [[gnu::always_inline]] Vector weighted(Vector entries) const {
    const auto weight = convert<typename S::Wide>(convert<typename S::Unsigned>(coefficient[0]));
    const auto wide = convert<typename S::Wide>(convert<typename S::Unsigned>(entries));
    return convert<Number>(weight * wide >> (8 * sizeof(Number)));
  }
};

}  // namespace mrfc::kernel
