#include "runtime/solvers/continuous/landscape.h"

#include "runtime/solvers/continuous/stretches.h"
#include "runtime/support/populate.h"

namespace mrfc {

double dot(const Vector& a, const Vector& b) {
  return over_stretches(std::ssize(a),
                        [&](std::int64_t first, std::int64_t count) { return dot(&a[first], &b[first], count); });
}

void copy(const Vector& from, Vector& to) {
  resize_populated(to, from.size());
  for_each_entry(std::ssize(from), [to = to.data(), from = from.data()](std::int64_t k) { to[k] = from[k]; });
}

void copy_values(const Labeling& from, Labeling& to) {
  to.resize(from.size());
  for (std::size_t field = 0; field < from.size(); ++field) copy(from[field].values, to[field].values);
}

}  // namespace mrfc
