#include "compiler/check/context.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/check/builtins.h"
#include "runtime/support/text.h"

namespace mrfc {

const char* noun_of(Symbol::Kind kind) {
  constexpr const char* nouns[] = {"param",        "input", "dimension", "site set",
                                   "neighborhood", "field", "label",     "define"};
  return nouns[static_cast<int>(kind)];
}

void require_name(const std::string& name, Span span) {
  if (!is_name(name)) {
    throw SpecError{span, fmt::format("'{}' cannot be a name", name),
                    "use letters, digits and '_', starting with a letter"};
  }
  if (is_keyword(name) || is_builtin_constant(name)) {
    throw SpecError{span, fmt::format("'{}' is a word of the language, and cannot be a name", name)};
  }
}

Symbol& Context::declare(const std::string& name, Span span, Symbol::Kind kind, int index) {
  require_name(name, span);
  const auto [entry, is_new] = symbols.try_emplace(name, Symbol{kind, span, index});
  if (is_new) return entry->second;
  entry->second.is_contested = true;
  throw SpecError{span, fmt::format("'{}' is already the name of the {} on line {}", name, noun_of(entry->second.kind),
                                    locate(entry->second.span).line)};
}

const Symbol& Context::find(const std::string& name, Span span, Symbol::Kind kind) const {
  const auto found = symbols.find(name);
  if (found != symbols.end() && found->second.kind == kind) return found->second;
  if (found != symbols.end() && found->second.is_contested) throw AlreadyReported();
  std::vector<std::string> candidates;
  for (const auto& [other, symbol] : symbols) {
    if (symbol.kind == kind) candidates.push_back(other);
  }
  throw SpecError{span,
                  found == symbols.end() ? fmt::format("unknown {} '{}'", noun_of(kind), name)
                                         : fmt::format("expected {}, but '{}' is {}", with_article(noun_of(kind)), name,
                                                       with_article(noun_of(found->second.kind))),
                  suggest_or_list(name, candidates, fmt::format("{}s", noun_of(kind)))};
}

Value Context::add_array(const std::string& name, Array contents, ValueType type, std::vector<Expr> shape,
                         Border border) {
  const auto index = static_cast<int>(description.arrays.size());
  description.arrays.push_back(std::move(contents));
  model.array_names.push_back(name);
  borders.push_back(border);
  std::vector<Expr> axes;
  for (int axis = 0; axis < std::ssize(shape); ++axis) axes.push_back(ir.axis(axis));
  Value value(ir.read(index, type, std::move(axes)), std::move(shape));
  value.array = index;
  return value;
}

int Context::index_check(std::string subject, std::string hint, Check::Kind kind) {
  std::vector<Check>& checks = model.index_checks;
  const auto known =
      std::ranges::find_if(checks, [&](const Check& check) { return check.subject == subject && check.kind == kind; });
  if (known != checks.end()) return static_cast<int>(known - checks.begin());
  checks.push_back({kind, {}, std::move(subject), std::move(hint)});
  return static_cast<int>(checks.size()) - 1;
}

}  // namespace mrfc
