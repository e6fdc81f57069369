#include "compiler/plan/diagram.h"

#include <algorithm>
#include <utility>

#include "compiler/limits.h"

namespace mrfc {

using ir::Expr;
using ir::Op;

std::optional<Diagram> find_diagram(TypedModel& model, const TermDescription& term, Expr cost, std::int64_t& budget) {
  ir::Builder& ir = model.ir;
  // With params as constants, partial sums fold and more states coincide.
  const auto everything = [](Expr) { return true; };
  std::vector<Expr> states{ir.rewrite(cost, everything, [&](Expr node, const std::vector<Expr>&) {
    return node->op == Op::param ? ir.evaluate(node) : nullptr;
  })};
  Diagram diagram{.witnesses = {{}}, .is_uniform = cost->coordinates == 0};
  const auto reads_labels = [&](Expr node) { return --budget, node->reads_labels; };
  for (int member = 0; member < std::ssize(term.members); ++member) {
    const std::int64_t labels = model.description.fields[term.members[member].field].label_count;
    if (labels == unknown || std::ssize(states) * labels > budget / 4) return std::nullopt;
    std::vector<int>& next = diagram.next.emplace_back();
    std::vector<Expr> further;
    std::vector<std::vector<int>> witnesses;
    std::unordered_map<Expr, int> state_of;
    for (std::size_t state = 0; state < states.size(); ++state) {
      for (int label = 0; label < labels; ++label) {
        const Expr rest = ir.rewrite(states[state], reads_labels, [&](Expr node, const std::vector<Expr>&) {
          return node->op == Op::member && node->index == member ? ir.integer(label) : nullptr;
        });
        if (budget < 0 || std::cmp_greater(rest->serial, limits::operations / 2)) return std::nullopt;
        const auto [entry, is_new] = state_of.try_emplace(rest, further.size());
        next.push_back(entry->second);
        if (!is_new) continue;
        further.push_back(rest);
        witnesses.emplace_back(diagram.witnesses[state]).push_back(label);
      }
    }
    states = std::move(further);
    diagram.witnesses = std::move(witnesses);
  }
  return diagram;
}

}  // namespace mrfc
