// The text of a spec, and the errors found in it.
#pragma once

#include <string>
#include <vector>

#include "mrfc/diagnostic.h"

namespace mrfc {

/// Bytes of the source text.
struct Span {
  int begin = 0;
  int end = 0;
};

class Source {
 public:
  Source(std::string name, std::string text);

  const std::string& name() const { return name_; }
  const std::string& text() const { return text_; }
  Location locate(Span span) const;

 private:
  std::string name_;
  std::string text_;
  std::vector<int> line_starts_;
};

/// Stops the work on one part of a spec. The other parts are still checked.
struct SpecError {
  Span span;
  std::string message;
  std::string hint;
};

class Reporter {
 public:
  explicit Reporter(const Source& source) : source_(&source) {}

  const Source& source() const { return *source_; }
  void error(Span span, std::string message, std::string hint = {});
  void error(const SpecError& error) { this->error(error.span, error.message, error.hint); }
  /// Throws the errors in the order of the file, if there are any.
  void throw_errors();

 private:
  const Source* source_;
  Diagnostics diagnostics_;
};

}  // namespace mrfc
