#include "runtime/solvers/continuous/landscape.h"

#include "runtime/solvers/continuous/stretches.h"

namespace mrfc {

double dot(const Vector& a, const Vector& b) {
  return over_stretches(std::ssize(a),
                        [&](std::int64_t first, std::int64_t count) { return dot(&a[first], &b[first], count); });
}

void copy_values(const Labeling& from, Labeling& to) {
  to.resize(from.size());
  for (std::size_t field = 0; field < from.size(); ++field) to[field].values = from[field].values;
}

}  // namespace mrfc
