#include "compiler/plan/diagram.h"

#include "compiler/plan/fix_member.h"

namespace mrfc {

using ir::Expr;
using ir::Op;

std::optional<Diagram> find_diagram(TypedModel& model, const TermDescription& term, Expr cost) {
  ir::Builder& ir = model.ir;
  // With params as constants, partial sums fold and more states coincide.
  const auto value_of_param = [&](Expr node, const std::vector<Expr>&) {
    return node->op == Op::param ? ir.evaluate(node) : nullptr;
  };
  std::vector<Expr> states{ir.rewrite(cost, [](Expr) { return true; }, value_of_param)};
  Diagram diagram{.witnesses = {{}}, .is_uniform = cost->coordinates == 0};
  for (int member = 0; member < std::ssize(term.members); ++member) {
    const std::int64_t labels = model.description.fields[term.members[member].field].label_count;
    constexpr std::int64_t most_transitions = 1 << 16;
    if (labels == unknown || std::ssize(states) * labels > most_transitions) return std::nullopt;
    std::vector<int>& next = diagram.next.emplace_back();
    std::vector<Expr> further;
    std::vector<std::vector<int>> witnesses;
    std::unordered_map<Expr, int> state_of;
    for (std::size_t state = 0; state < states.size(); ++state) {
      for (int label = 0; label < labels; ++label) {
        if (!ir.has_room_to_spare()) return std::nullopt;
        const Expr rest = fix_member(ir, states[state], member, label);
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
