#include "compiler/emit/emit.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "compiler/emit/body.h"
#include "runtime/model/member_runs.h"

namespace mrfc {
namespace {

using ir::Expr;
using ir::Op;

std::string input_type(const Array& array, Expr read, bool is_last_open) {
  constexpr const char* elements[] = {"unsigned char", "unsigned short", "int", "Int", "float", "double"};
  const std::size_t rank = read->args.size();
  // With no data to go by, an integer input is taken to be an 8-bit image.
  const char* element = !array.data() && read->is_real() ? "double" : elements[static_cast<int>(array.element())];
  constexpr std::int64_t most_channels = 4;
  const bool has_channels = array.data() && !is_last_open && rank > 1 && array.shape().back() <= most_channels;
  return fmt::format("Input<{}, {}{}>", element, rank, has_channels ? fmt::format(", {}", array.shape().back()) : "");
}

class ModelWriter {
 public:
  ModelWriter(TypedModel& model, const Structure& structure, std::vector<std::string> open_dimensions = {})
      : file_{model}, structure_(&structure), open_dimensions_(std::move(open_dimensions)) {}

  std::string write(const Plan& plan, const std::string& scope, const char* linkage) {
    text_ = fmt::format("namespace mrfc::kernel::{} {{\n\n", scope);
    write_data(plan);
    std::vector<std::string> names;
    for (const PlannedFunction& function : plan) names.push_back(file_.names.take(function.name));
    std::string table;
    for (std::size_t k = 0; k < plan.size(); ++k) {
      if (plan[k].is_needed()) write_function(plan[k], names[k]);
      std::vector<std::string> entries;
      for (const auto& [entry, is_needed] : {std::pair{"evaluate", plan[k].evaluate},
                                             {"members", plan[k].members},
                                             {"total", plan[k].total},
                                             {"run_total", plan[k].run_total},
                                             {"linearize", plan[k].linearize},
                                             {"run_linearize", plan[k].run_linearize},
                                             {"row", plan[k].row}}) {
        if (is_needed) entries.push_back(fmt::format(".{0} = {0}<{1}>", entry, names[k]));
      }
      table += fmt::format("    {{{}}},\n", fmt::join(entries, ", "));
    }
    return text_ + fmt::format("{}const Function {}[] = {{\n{}}};\n\n}}  // namespace mrfc::kernel::{}\n", linkage,
                               functions_symbol, table, scope);
  }

 private:
  std::vector<Expr> member_roots(const PlannedFunction& function) const {
    std::vector<Expr> roots;
    if (!function.members && !function.total) return roots;
    for (const MemberSite& member : structure_->cliques[function.term].members)
      roots.insert(roots.end(), {member.is_read, member.slot});
    return roots;
  }

  static std::vector<Expr> interior_roots(const PlannedFunction& function) {
    std::vector<Expr> roots;
    for (const InteriorIndex& index : function.interior) roots.insert(roots.end(), {index.offset, index.size});
    return roots;
  }

  /// A struct of the params, dimensions, arrays and site sets that the functions read.
  void write_data(const Plan& plan) {
    std::vector<Expr> roots;
    for (const PlannedFunction& function : plan) {
      if (!function.is_needed()) continue;
      roots.push_back(function.value.expr);
      for (const PlannedFunction& column : function.columns) roots.push_back(column.value.expr);
      std::ranges::copy(function.linearization, std::back_inserter(roots));
      std::ranges::copy(member_roots(function), std::back_inserter(roots));
    }
    std::map<std::pair<Op, std::int64_t>, Expr> used;
    for (const Expr node : ir::nodes_of(roots)) {
      if (node->op == Op::param || node->op == Op::dimension || (node->op >= Op::read && node->op <= Op::pair_slot))
        used[{node->op, node->index}] = node;
    }
    const TypedModel& model = file_.model;
    text_ += "struct Model {\n  const Data& bound;\n";
    for (const auto& [key, node] : used) {
      const auto declare = [&, key = key](const std::string& type, const std::string& wanted, const char* source) {
        const std::string& name = file_.data[key] = file_.names.take(wanted);
        text_ += fmt::format("  const {} {}{{bound.{}[{}]}};\n", type, name, source, key.second);
      };
      const std::int64_t index = node->index;
      switch (node->op) {
        case Op::param: declare("double", model.param_names[index], "params"); break;
        case Op::dimension: declare("int", model.dimension_names[index], "dimensions"); break;
        case Op::read: {
          const std::vector<InputDescription>& inputs = model.description.inputs;
          const bool is_last_open = index < std::ssize(inputs) &&
                                    std::ranges::count(open_dimensions_, inputs[index].axes.back().dimension) > 0;
          declare(input_type(model.description.arrays[index], node, is_last_open), model.array_names[index], "arrays");
          break;
        }
        default: declare("Sites", model.description.sites[index].name, "sites");
      }
    }
    text_ += "};\n\n";
  }

  BodyWriter body_for(const PlannedFunction& function, const std::vector<Expr>& roots) {
    std::vector<std::string> members;
    if (function.term != none) {
      for (const MemberSite& member : structure_->cliques[function.term].members) members.push_back(member.name);
    }
    members.resize(std::max<std::size_t>(members.size(), 1));
    members.insert(members.end(), function.columns.size(), "columns");
    return {file_, roots, function.value.coordinates, members};
  }

  void write_method(const std::string& signature, const BodyWriter& body) {
    if (!text_.ends_with("{\n")) text_ += "\n";
    text_ += fmt::format("  {} const {{\n", signature);
    for (const std::string& line : body.lines()) text_ += fmt::format("    {}\n", line);
    text_ += "  }\n";
  }

  static const char* fault_parameter(const BodyWriter& body) { return body.uses_fault() ? "Fault& fault" : "Fault&"; }

  void write_value(const PlannedFunction& function, const char* name, Expr value) {
    BodyWriter body = body_for(function, {value});
    body.line(fmt::format("return {};", body.code(value)));
    write_method(
        fmt::format("double {}(const int*{}, const Label*{}, {})", name, value->coordinates != 0 ? " clique" : "",
                    value->reads_labels ? " labels" : "", fault_parameter(body)),
        body);
  }

  void write_member_table(const PlannedFunction& function) {
    const Description& model = file_.model.description;
    std::vector<int> fields;
    std::vector<std::int64_t> sizes;
    for (const Member& member : function.term == none ? std::vector<Member>{} : model.terms[function.term].members) {
      const FieldDescription& field = model.fields[fields.emplace_back(member.field)];
      sizes.push_back(field.is_discrete() ? 0 : element_count(field.label_shape));
    }
    const char* size = fields.empty() ? "1" : "";
    text_ += fmt::format("  static constexpr int member_count = {};\n", fields.size());
    text_ += fmt::format("  static constexpr int member_fields[{}] = {{{}}};\n", size, fmt::join(fields, ", "));
    text_ += fmt::format("  static constexpr int member_sizes[{}] = {{{}}};\n", size, fmt::join(sizes, ", "));
  }

  void write_members(const PlannedFunction& function) {
    const std::vector<MemberSite>& sites = structure_->cliques[function.term].members;
    BodyWriter body = body_for(function, member_roots(function));
    // Those that are always read come first: a clique that lacks one does not exist, whatever its conditions would do.
    for (const bool conditional : {false, true}) {
      for (std::size_t m = 0; m < sites.size(); ++m) {
        if (sites[m].is_read->equals(1) == conditional) continue;
        const std::string condition = conditional ? body.code(sites[m].is_read) : "";
        if (conditional) {
          body.line(fmt::format("slots[{}] = no_slot;", m));
          body.open_block();
        }
        body.line(fmt::format("if ((slots[{}] = {}) == no_slot) return false;", m, body.code(sites[m].slot)));
        if (conditional) body.close_block(fmt::format("if ({})", condition));
      }
    }
    body.line("return true;");
    write_method(fmt::format("bool members(const int* clique, int* slots, {})", fault_parameter(body)), body);
  }

  void write_slopes(const PlannedFunction& function) {
    const std::vector<Expr>& outputs = function.linearization;
    text_ += fmt::format("\n  static constexpr int output_count = {};\n", outputs.size());
    BodyWriter body = body_for(function, outputs);
    for (std::size_t k = 0; k < outputs.size(); ++k)
      body.line(fmt::format("outputs[{}] = {};", k, body.code(outputs[k])));
    write_method(
        fmt::format("void slopes(const int* clique, const Label* labels, double* outputs, {})", fault_parameter(body)),
        body);
  }

  void write_interior(const PlannedFunction& function) {
    BodyWriter body = body_for(function, interior_roots(function));
    std::set<std::pair<Expr, Expr>> written;
    for (const auto& [offset, size] : function.interior) {
      if (!written.emplace(offset, size).second) continue;
      const std::string shift = body.wide_operand(offset);
      body.line(fmt::format("begin = max(begin, -({}));", shift));
      body.line(fmt::format("end = min(end, {} - {});", body.wide_operand(size), shift));
    }
    write_method("void interior(const int* clique, const Label* labels, Int& begin, Int& end)", body);
    write_value(function, "interior_value", function.interior_value);
  }

  /// Writes the columns' functions, and returns the members by which a row finds them.
  std::string write_columns(const PlannedFunction& function) {
    if (function.columns.empty()) return "";
    std::string visits;
    int widest = 0;
    for (const PlannedFunction& column : function.columns) {
      const std::string name = file_.names.take(column.name);
      write_function(column, name);
      visits += fmt::format("    visit({}{{bound}}, {});\n", name, column.window_width);
      widest = std::max(widest, column.window_width);
    }
    return fmt::format(
        "  static constexpr int window_count = {}, widest_window = {};\n\n"
        "  void for_windows(auto visit) const {{\n{}  }}\n",
        function.columns.size(), widest, visits);
  }

  void write_function(const PlannedFunction& function, const std::string& name) {
    const std::string windows = write_columns(function);
    text_ += fmt::format("// {}\nstruct {} : Model {{\n", function.comment, name);
    if (function.row)
      text_ += fmt::format("  static constexpr int rank = {};\n{}", function.value.coordinates.size() - 1, windows);
    if (function.run_total || function.run_linearize) {
      const Description& model = file_.model.description;
      const std::int64_t coordinates = std::ssize(function.value.coordinates) - 1;
      const int term = function.term == none ? function.weighed_term : function.term;
      const std::int64_t rank = term == none ? coordinates : slide_rank(model, model.terms[term].domain);
      text_ += fmt::format("  static constexpr int rank = {}, variables = {};\n", rank, coordinates / rank);
    }
    if (function.members || function.total || function.run_linearize) write_member_table(function);
    if (function.members || function.total) write_members(function);
    write_value(function, "value", function.value.expr);
    if (!function.linearization.empty()) write_slopes(function);
    if (function.row) write_interior(function);
    text_ += "};\n\n";
  }

  FileContext file_;
  const Structure* structure_;
  std::vector<std::string> open_dimensions_;
  std::string text_;
};

}  // namespace

std::string emit_model(TypedModel& model, const Structure& structure, const Plan& plan) {
  return "// Generated by mrfc. Sizes and params are read at run time.\n#include \"runtime/kernel/function.h\"\n\n" +
         ModelWriter(model, structure).write(plan, "generated", "extern \"C\" ");
}

std::string emit_model_in(const std::string& scope, TypedModel& model, const Structure& structure, const Plan& plan,
                          const std::vector<std::string>& open_dimensions) {
  return ModelWriter(model, structure, open_dimensions).write(plan, scope, "");
}

std::string strip_types(const StripShape& shape, const std::string& vector_bytes) {
  constexpr const char* forms[] = {"potts", "linear", "quadratic", "band", "table"};
  return fmt::format(
      "StripTypes<{}, /*VectorBytes=*/{}, /*Labels=*/{}, /*Directions=*/{}, PairForm::{}, /*Coefficients=*/{}>",
      shape.number_bytes == 2 ? "short" : "int", vector_bytes, shape.labels, shape.directions,
      forms[static_cast<int>(shape.form)], shape.coefficients);
}

std::string emit_strip_kernels(const StripShape& shape) {
  return fmt::format(R"(// Generated by mrfc: TRW-S on a grid.
#include "runtime/kernel/strip_kernels.h"

namespace mrfc::kernel::generated {{

using Types = {};
extern "C" const StripKernels {} = strip_kernels<Types>;

}}  // namespace mrfc::kernel::generated
)",
                     strip_types(shape, std::to_string(shape.vector_bytes)), strip_kernels_symbol);
}

}  // namespace mrfc
