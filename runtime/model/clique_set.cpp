#include "runtime/model/clique_set.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace mrfc {

int CliqueSet::write_sites(int begin, int end, int* out, std::int64_t* numbers) const {
  const int width = sites_->width();
  std::vector<int> first(width + 1);
  int count = 0;
  for (int slot = begin; slot < end;) {
    const std::int64_t row_length = sites_->shape().back();
    const int run =
        sites_->has_gaps() ? 1 : static_cast<int>(std::min<std::int64_t>(row_length - slot % row_length, end - slot));
    if (sites_->exists(slot)) {
      sites_->coordinates(slot, first.data());
      out = write_run(first, width, run, out);
      std::iota(numbers + count, numbers + count + run, slot);
      count += run;
    }
    slot += run;
  }
  return count;
}

void CliqueSet::for_blocks(std::int64_t begin, std::int64_t end, const Visitor& visit) const {
  const int stride = (relation_ ? relation_->arity() : 1) * sites_->width() + 1;
  std::vector<int> cliques(std::int64_t{block_size} * stride);
  std::vector<std::int64_t> numbers(block_size);
  for (std::int64_t index = begin; index < end; ++index) {
    const std::int64_t first = index * block_size;
    const std::int64_t last = std::min(first + block_size, size());
    const int count =
        relation_ ? relation_->write_cliques(first, last, cliques.data(), numbers.data())
                  : write_sites(static_cast<int>(first), static_cast<int>(last), cliques.data(), numbers.data());
    visit({index, count, stride, cliques.data(), numbers.data()});
  }
}

std::string CliqueSet::describe(const int* clique, const std::vector<std::string>& variables) const {
  const int arity = relation_ ? relation_->arity() : 1;
  std::vector<std::string> parts;
  for (int k = 0; k < arity; ++k, clique += sites_->width()) {
    parts.push_back((k < std::ssize(variables) ? variables[k] + " = " : "site ") + sites_->name_at(clique));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace mrfc
