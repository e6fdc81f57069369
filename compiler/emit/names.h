// C++ identifiers for the names in a spec.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace mrfc {

class Names {
 public:
  /// An identifier that is as close to `wanted` as it can be, whatever text that is, and that nothing else uses.
  std::string take(std::string_view wanted);

 private:
  std::set<std::string> taken_;
};

}  // namespace mrfc
