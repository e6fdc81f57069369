// Type-checks expressions and turns them into IR. Defines are expanded where they are used.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "compiler/check/context.h"

namespace mrfc {

class Expressions {
 public:
  /// `place` ends messages, as "the prior of potential 'smooth'".
  Expressions(Context& context, std::string place) : context_(&context), place_(std::move(place)) {}

  Context& context() const { return *context_; }
  ir::Builder& ir() const { return context_->ir; }
  void set_place(std::string place) { place_ = std::move(place); }
  const std::string& place() const { return place_; }
  void bind(const std::string& name, Value value) { locals_.emplace_back(name, std::move(value)); }

  /// Reports errors, and then gives an invalid value.
  Value check(const Syntax& syntax);
  Value check(const Yaml& node);
  /// Checks every one, and throws AlreadyReported if any is invalid.
  std::vector<Value> check_all(const std::vector<Syntax>& parts);
  /// Checks a define's body apart from any use, as far as that is possible without its arguments.
  void check_alone(Define& define);

  // These throw where the value is not of the kind.
  /// Numbers that may be NULL, as comparisons take.
  const Value& comparable(const Value& value) const;
  const Value& numbers(const Value& value) const;
  Expr scalar(const Value& value) const;
  Expr condition(const Value& value) const;

  /// Applies `operation` to the entries of values of one shape, with scalars broadcast.
  Value elementwise(const std::vector<Value>& values,
                    const std::function<Expr(const std::vector<Expr>&)>& operation) const;

  /// From here on, labels are not NULL where `condition` having this outcome rules it out.
  void assume(Expr condition, bool outcome);

  /// Reduces `transform(element)` over a generator's loops. Elements that a filter drops have no effect.
  Value generate(const Syntax& generator, Op loop, const std::function<Value(const Value&)>& transform);

 private:
  Value dispatch(const Syntax& syntax);
  Value name(const Syntax& syntax);
  Value unary(const Syntax& syntax);
  Value binary(const Syntax& syntax);
  Value compare(const std::string& symbol, const Value& left, const Value& right) const;
  Value logical(const Syntax& syntax);
  Value chain(const Syntax& syntax);
  Value conditional(const Syntax& syntax);
  Value call(const Syntax& syntax);
  Value expand(Define& define, const std::vector<Value>& arguments, Span use);
  Value generate_from(const Syntax& generator, std::size_t clause, Op loop,
                      const std::function<Value(const Value&)>& transform);
  /// Checks `syntax` as it is reached when `guard` has this outcome. A null guard is one that had an error.
  Value check_guarded(const Syntax& syntax, Expr guard, bool outcome);
  /// The condition, or null after reporting its error.
  Expr check_condition(const Syntax& syntax);
  /// Records the labels that this outcome proves not to be NULL.
  void deduce(Expr condition, bool outcome, std::set<std::pair<Expr, bool>>& seen);
  std::vector<Expr> unresolved_nulls(const Value& value) const;
  SpecError unknown_name(const Syntax& syntax, bool is_call) const;

  Context* context_;
  std::string place_;
  std::vector<std::pair<std::string, Value>> locals_;
  std::vector<Expr> not_null_;  ///< a null entry stands for every label
  int depth_ = 0;
};

}  // namespace mrfc
