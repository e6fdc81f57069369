// How mrfc reports failure: diagnostics that say where and why, returned as values.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace mrfc {

/// A place in a file. Lines and columns count characters from 1; line 0 means the file as a whole.
struct Location {
  std::string file;
  int line = 0;
  int column = 0;
  int length = 1;
  std::string line_text;
};

struct Diagnostic {
  Location location;
  std::string message;
  std::string hint;
  bool is_usage = false;  ///< the request is at fault, as with an unknown param, and not the spec or the data
};

using Diagnostics = std::vector<Diagnostic>;

/// `file:line:column: error: message`, then the source line, a caret and the hint.
std::string to_string(const Diagnostic& diagnostic);
std::string to_string(const Diagnostics& diagnostics);

/// Thrown by `Result::value()` when there is no value.
class Error : public std::runtime_error {
 public:
  explicit Error(Diagnostics diagnostics);
  explicit Error(std::string message, std::string hint = {});
  Error(Location location, std::string message, std::string hint = {});

  const Diagnostics& diagnostics() const { return diagnostics_; }

 private:
  Diagnostics diagnostics_;
};

/// An error in the request, and not in the spec or the data.
inline Error usage_error(std::string message, std::string hint = {}, Location location = {}) {
  return Error(Diagnostics{{std::move(location), std::move(message), std::move(hint), true}});
}

/// A value, or the diagnostics that say why there is none.
template <class T>
class [[nodiscard]] Result {
 public:
  Result(T value) : value_(std::move(value)) {}
  Result(const Error& error) : diagnostics_(error.diagnostics()) {}

  explicit operator bool() const { return value_.has_value(); }
  const Diagnostics& diagnostics() const { return diagnostics_; }

  const T& value() const& {
    if (!value_) throw Error(diagnostics_);
    return *value_;
  }
  T value() && {
    if (!value_) throw Error(diagnostics_);
    return std::move(*value_);
  }

 private:
  std::optional<T> value_;
  Diagnostics diagnostics_;
};

/// The value of a call that has nothing to return.
struct Done {};

}  // namespace mrfc
