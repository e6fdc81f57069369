// The labels that a field may take.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/model/description.h"

namespace mrfc {

class LabelSet {
 public:
  LabelSet(const Description& model, const FieldDescription& field);

  /// Of a discrete set: the position of a value. A label rounded to 32-bit floats is still that label.
  std::optional<int> find(std::span<const double> value) const;
  /// Of a continuous set.
  bool contains(std::span<const double> value) const;
  /// "the integers 0..15"
  std::string describe() const;

 private:
  const FieldDescription* field_;
  std::map<std::vector<double>, int> position_by_value_;
};

}  // namespace mrfc
