// Writes the statements of one C++ function from IR.
#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "compiler/check/model.h"
#include "compiler/emit/names.h"

namespace mrfc {

/// What the functions of a file share: the identifiers of the model's data, and the places that may fault.
struct FileContext {
  TypedModel& model;
  Names names;
  std::map<std::pair<ir::Op, std::int64_t>, std::string> data;  ///< params, dimensions, arrays and site sets
  std::unordered_map<ir::Expr, int> checks;
  std::size_t operations = 0;
};

class BodyWriter {
 public:
  /// Declares the coordinates and members that `roots` read. Only those expressions may then be written.
  BodyWriter(FileContext& file, const std::vector<ir::Expr>& roots, const std::vector<std::string>& coordinates,
             const std::vector<std::string>& members);

  /// C++ for an expression, after writing any statements that it needs.
  std::string code(ir::Expr expr) { return write(expr).text; }
  /// The same, as a 64-bit integer that may stand beside + or -.
  std::string wide_operand(ir::Expr expr);
  void line(const std::string& text) { scopes_.back().lines.push_back(text); }
  void open_block() { scopes_.emplace_back(); }
  void close_block(const std::string& header) { append_block(header, pop_scope()); }

  bool uses_fault() const { return uses_fault_; }
  const std::vector<std::string>& lines() const { return scopes_.front().lines; }

 private:
  enum class Type { boolean, narrow, wide, real };
  enum Level { ternary, disjunction, conjunction, comparison, additive, multiplicative, prefix, primary };
  struct Code {
    std::string text;
    Type type;
    Level level = primary;
  };
  struct Scope {
    std::vector<std::string> lines;
    std::unordered_map<ir::Expr, Code> named;
    std::int64_t loop_variable = none;
  };

  static const char* name_of(Type type);
  static Type type_of(ir::Expr expr);
  static std::string operand(const Code& code, int least);
  static Code as(Type type, const Code& code);
  static Code literal(ir::Expr constant);
  static Code infix(const Code& left, const char* symbol, const Code& right, Type type, Level level);
  static Code call(const std::string& function, const std::vector<Code>& args, Type type);

  Code write(ir::Expr expr);
  Code name(ir::Expr expr, const Code& code, std::string_view wanted);
  Code compose(ir::Expr expr);
  Code data(ir::Expr expr, const std::vector<Code>& args) const;
  Code arithmetic(ir::Expr expr, std::vector<Code> args);
  Code checked(ir::Expr expr, const char* function, std::vector<Code> args);
  Code select(ir::Expr expr);
  Code loop(ir::Expr expr);
  std::vector<std::string> pop_scope();
  void append_block(const std::string& header, const std::vector<std::string>& body);

  FileContext* file_;
  Names names_;
  std::unordered_map<ir::Expr, int> uses_;
  std::map<std::int64_t, std::string> members_;
  std::vector<Scope> scopes_{1};
  int temporaries_ = 0;
  bool uses_fault_ = false;
};

}  // namespace mrfc
