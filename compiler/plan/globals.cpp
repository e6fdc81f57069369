#include "compiler/plan/globals.h"

#include <algorithm>
#include <utility>

namespace mrfc {

std::optional<GlobalFields> find_global_fields(const Description& model) {
  constexpr std::int64_t most_cases = 256;
  GlobalFields globals{{}, none};
  std::int64_t cases = 1;
  for (int index = 0; index < std::ssize(model.fields); ++index) {
    const FieldDescription& field = model.fields[index];
    const SitesDescription& sites = model.sites[field.sites];
    if (sites.kind == SitesDescription::Kind::count && sites.shape[0] == 1 && field.is_discrete() &&
        field.usage_cost.empty()) {
      globals.fields.push_back(index);
      cases *= std::max<std::int64_t>(field.label_count, 1);
      if (cases > most_cases) return std::nullopt;
    } else if (std::exchange(globals.other_field, index) != none) {
      return std::nullopt;
    }
  }
  return !model.is_discrete() || globals.fields.empty() || globals.other_field == none ? std::nullopt
                                                                                       : std::optional(globals);
}

void turn_into_params(TypedModel& model, const GlobalFields& globals) {
  Description& description = model.description;
  ir::Builder& ir = model.ir;
  std::unordered_map<std::int64_t, ir::Expr> param_of;
  for (const int field : globals.fields) {
    description.params.push_back(0);
    model.param_names.push_back(description.fields[field].name);
    param_of[field] = ir.param(static_cast<int>(description.params.size()) - 1, ValueType::integer);
  }
  for (CliqueExpr& cost : model.costs) {
    if (!cost.expr) continue;
    cost.expr = ir.rewrite(cost.expr, &ir::Node::reads_labels,
                           [&](ir::Expr node, const std::vector<ir::Expr>& args) -> ir::Expr {
                             if (node->op != ir::Op::field) return nullptr;
                             if (node->index != globals.other_field)
                               return ir.make(ir::Op::clamp_index, {param_of.at(node->index), node->extent});
                             return node->is_real() ? ir.continuous_label(0, args[0], args[1])
                                                    : ir.discrete_label(0, args[0], node->extent);
                           });
  }
  description.fields = {description.fields[globals.other_field]};
  model.inits = {CliqueExpr()};
}

}  // namespace mrfc
