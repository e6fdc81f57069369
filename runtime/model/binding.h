// Matching the caller's arrays to a spec's inputs.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/model/description.h"

namespace mrfc {

struct Binding {
  std::map<std::string, std::int64_t> dimensions;
  std::vector<std::optional<Array>> inputs;  ///< in the spec's order
};

enum class MissingInputs { refuse, allow };

/// Checks shapes and values, binds dimensions and fills in defaults. Throws every error that it finds.
Binding bind_inputs(std::span<const InputDescription> inputs, const Arrays& given, MissingInputs missing);

/// An image file's pixels for an input. A format that has pages may hold a volume of one slice. Throws where colors
/// would pass for positions.
Array image_for(const InputDescription& input, const Array& image, bool has_pages);

/// Whole numbers as 32-bit integers where they fit, and else as 64-bit ones.
Array narrowest_integers(const Array& array);

/// "int[H, W, 3]"
std::string type_text(const InputDescription& input);

}  // namespace mrfc
