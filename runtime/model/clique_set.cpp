#include "runtime/model/clique_set.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace mrfc {

void CliqueSet::for_runs_of_block(std::int64_t index, const RunVisitor& visit) const {
  const std::int64_t begin = index * block_size;
  const std::int64_t end = std::min(begin + block_size, size());
  relation_ ? relation_->for_each_run(begin, end, visit)
            : sites_->for_each_run(static_cast<int>(begin), static_cast<int>(end), visit);
}

void CliqueSet::for_blocks(std::int64_t begin, std::int64_t end, const Visitor& visit) const {
  const int stride = width();
  const int rank = sites_->width();
  std::vector<int> cliques(std::min<std::int64_t>(block_size, size()) * stride);
  std::vector<std::int64_t> numbers(block_size);
  int count = 0;
  const RunVisitor append = [&](const CliqueRun& run) {
    int* out = &cliques[std::int64_t{count} * stride];
    if (run.count == 1) {
      for (int entry = 0; entry < stride; ++entry) out[entry] = run.first[entry];
      numbers[count++] = run.number;
      return;
    }
    for (int entry = 0, to_last_axis = rank - 1; entry < stride; ++entry) {
      const int step = to_last_axis == 0 && entry + 1 < stride ? 1 : 0;
      to_last_axis = to_last_axis == 0 ? rank - 1 : to_last_axis - 1;
      for (int k = 0, value = run.first[entry]; k < run.count; ++k, value += step)
        out[std::int64_t{k} * stride + entry] = value;
    }
    std::iota(&numbers[count], &numbers[count] + run.count, run.number);
    count += run.count;
  };
  for (std::int64_t index = begin; index < end; ++index, count = 0) {
    for_runs_of_block(index, append);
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
