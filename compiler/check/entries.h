// Reading the mappings of a spec. Unknown and duplicate keys are reported; other errors are thrown as SpecError.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compiler/parse/yaml.h"

namespace mrfc {

/// The entries of a mapping whose keys are names, without duplicates. An empty value has none.
std::vector<Yaml::Entry> named_entries(Reporter& reporter, const Yaml* node, std::string_view what);

/// A mapping with fixed keys.
class Entries {
 public:
  /// `owner` names it in messages, as "field 'd'", and `span` is where its name stands.
  Entries(Reporter& reporter, const Yaml& node, std::string owner, Span span, const std::vector<std::string>& keys);

  const std::string& owner() const { return owner_; }
  const Yaml* find(std::string_view key) const;
  const Yaml& require(std::string_view key) const;
  Span key_span(std::string_view key) const;
  /// The one of these keys that is present.
  std::string one_of(const std::vector<std::string>& keys) const;
  /// Throws if none of these keys is present.
  void require_any(const std::vector<std::string>& keys) const;
  /// Reports `key` if it is present, since it makes sense only `condition`, as "with 'count'".
  void forbid(std::string_view key, std::string_view condition) const;

 private:
  Reporter* reporter_;
  std::string owner_;
  Span span_;
  std::vector<Yaml::Entry> entries_;
  bool has_unknown_key_ = false;
};

/// The text of a scalar. `what` is as "a name".
const std::string& text_of(const Yaml& node, std::string_view what);

/// The position of a scalar among the words that it may be.
int choice_of(const Yaml& node, const std::vector<std::string>& words, std::string_view what);

/// False where `node` is null.
bool flag_of(const Yaml* node);

}  // namespace mrfc
