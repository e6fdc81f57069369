// The cliques that a function ranges over, handed out in blocks as kernels take them.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "runtime/model/relation.h"

namespace mrfc {

struct CliqueBlock {
  std::int64_t index = 0;
  int count = 0;
  int stride = 0;
  const int* cliques = nullptr;
  const std::int64_t* numbers = nullptr;  ///< each clique's slot, or its number in the relation

  const int* operator[](int k) const { return cliques + std::int64_t{k} * stride; }
  /// The cliques, for a function that reads no label.
  kernel::Batch batch() const { return {cliques, stride, nullptr, 0, count}; }
};

class CliqueSet {
 public:
  static constexpr int block_size = 1024;
  using Visitor = std::function<void(const CliqueBlock&)>;

  explicit CliqueSet(const SiteSet& sites) : sites_(&sites) {}
  explicit CliqueSet(const Relation& relation) : sites_(&relation.sites()), relation_(&relation) {}

  /// At least the number of cliques.
  std::int64_t size() const { return relation_ ? relation_->size() : sites_->slot_count(); }
  /// The numbers in a clique.
  int width() const { return (relation_ ? relation_->arity() : 1) * sites_->width() + 1; }
  std::int64_t block_count() const { return (size() + block_size - 1) / block_size; }

  void for_runs_of_block(std::int64_t index, const RunVisitor& visit) const;
  void for_blocks(std::int64_t begin, std::int64_t end, const Visitor& visit) const;
  void for_each_block(const Visitor& visit) const { for_blocks(0, block_count(), visit); }

  /// "p = [3, 4], q = [3, 5]"
  std::string describe(const int* clique, const std::vector<std::string>& variables) const;

 private:
  const SiteSet* sites_;
  const Relation* relation_ = nullptr;
};

}  // namespace mrfc
