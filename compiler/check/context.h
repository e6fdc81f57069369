// The state that the parts of the checker share: the spec's names, and what is known of each so far.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compiler/check/check.h"
#include "compiler/check/value.h"
#include "compiler/parse/syntax.h"

namespace mrfc {

enum class Border { error, clamp, zero, wrap, mirror };

struct Symbol {
  enum class Kind { param, input, dimension, sites, neighborhood, field, label_name, define };
  Kind kind;
  Span span;
  int index = none;           ///< among its kind
  Value value;                ///< of all but sites, neighborhoods and defines
  bool is_contested = false;  ///< declared twice, so that a use may mean either
};

/// "param", "site set", ...
const char* noun_of(Symbol::Kind kind);

/// Site sets and neighborhoods refer to each other, so each is checked when it is first needed.
enum class State { unchecked, checking, valid, invalid };

struct SiteInfo {
  Yaml::Entry entry;
  State state = State::unchecked;
};

struct NeighborhoodInfo {
  Yaml::Entry entry;
  State state = State::unchecked;
  Expr row_count = nullptr;  ///< of `edges`
  Binder binder;
  const Yaml* where = nullptr;
};

struct FieldInfo {
  Yaml::Entry entry;
  State state = State::unchecked;
  Border border = Border::error;
  Expr label_count = nullptr;
  Expr first = nullptr;
  Value values;  ///< the table of a `values` field
  std::vector<Expr> label_shape;
  Binder binder;
  const Yaml* init = nullptr;
};

struct Define {
  Signature signature;
  std::optional<Syntax> body;
  bool is_expanding = false;
  bool is_used = false;
};

struct Context {
  Context(TypedModel& model, const Binding& data) : model(model), data(data), reporter(*model.source) {}

  TypedModel& model;
  const Binding& data;
  Description& description = model.description;
  ir::Builder& ir = model.ir;
  Reporter reporter;

  std::map<std::string, Symbol, std::less<>> symbols;
  std::vector<Border> borders;  ///< by array
  std::vector<SiteInfo> sites;
  std::vector<NeighborhoodInfo> neighborhoods;
  std::vector<FieldInfo> fields;
  std::vector<Define> defines;
  std::size_t checked_operations = 0;
  int pending_sets = 0;  ///< site sets and neighborhoods that are being checked
  int owners = 0;        ///< see ir::Origin

  /// Runs `action` and reports its error, if any. Returns whether it succeeded.
  template <class Action>
  bool attempt(Action&& action) {
    try {
      action();
      return true;
    } catch (const SpecError& error) {
      reporter.error(error);
    } catch (const AlreadyReported&) {
      return false;
    }
    return false;
  }

  Location locate(Span span) const { return model.source->locate(span); }
  /// Throws if the name is taken or is not fit for expressions.
  Symbol& declare(const std::string& name, Span span, Symbol::Kind kind, int index = none);
  /// Throws, with a suggestion, unless the name is a symbol of this kind.
  const Symbol& find(const std::string& name, Span span, Symbol::Kind kind) const;
  /// Adds an array, and returns it as a value.
  Value add_array(const std::string& name, Array contents, ValueType type, std::vector<Expr> shape, Border border);
  /// The index of wording for a failed `checked_index`.
  int index_check(std::string subject, std::string hint = {}, Check::Kind kind = Check::Kind::index);
};

/// Throws unless the text may be used as a name in expressions.
void require_name(const std::string& name, Span span);

}  // namespace mrfc
