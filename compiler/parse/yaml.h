// A spec's YAML as a tree that knows where each character came from.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "compiler/parse/source.h"

namespace mrfc {

struct Yaml {
  enum class Kind { empty, scalar, sequence, mapping };
  using Pointer = std::shared_ptr<const Yaml>;
  struct Entry {
    Pointer key;
    Pointer value;
  };

  Kind kind = Kind::empty;
  Span span;
  std::string text;
  std::vector<int> offsets;  ///< in the source, of each byte of `text`
  std::vector<Pointer> items;
  std::vector<Entry> entries;
  std::size_t node_count = 1;  ///< with aliases expanded
  std::size_t depth = 0;

  /// The source of the bytes [begin, end) of `text`.
  Span span_of(std::size_t begin, std::size_t end) const;
};

/// Throws SpecError where the text is not YAML, or YAML would read it in a way that its author cannot have meant.
Yaml::Pointer parse_yaml(const Source& source);

}  // namespace mrfc
