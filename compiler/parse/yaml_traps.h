// The ways in which YAML misreads what people write in specs, each with its fix.
#pragma once

#include <string>
#include <string_view>

#include "compiler/parse/source.h"

namespace mrfc {

/// A YAML syntax error at `offset`, put in terms of its likely cause.
SpecError explain_syntax_error(std::string_view source, std::size_t offset, const std::string& message);

SpecError leading_bang(Span span);

/// Throws if the quote at `offset` swallows the keys that follow it.
void refuse_unclosed_quote(std::string_view source, std::size_t offset);

/// Throws if a scalar inside [ ] or { } is the first part of a call, or the last part of an `over`.
void refuse_split_at_comma(std::string_view text, Span span, bool is_key);

}  // namespace mrfc
