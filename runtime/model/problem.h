// A compiled model with its data: the sites, the cliques, and the kernels that give their costs.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "runtime/kernel/abi.h"
#include "runtime/model/clique_set.h"
#include "runtime/model/description.h"

namespace mrfc {

/// A description's params, dimensions and arrays as kernels read them.
struct KernelData {
  explicit KernelData(const Description& model);
  KernelData(const KernelData&) = delete;

  std::vector<std::vector<kernel::Int>> shapes;
  std::vector<kernel::ArrayData> arrays;
  std::vector<kernel::SiteData> sites;
  kernel::Data data{};
};

class Problem {
 public:
  /// Builds the topology. `model` and `functions` must outlive the problem.
  Problem(const Description& model, const kernel::Function* functions);
  Problem(const Problem&) = delete;
  Problem& operator=(const Problem&) = delete;

  const Description& model() const { return *model_; }
  const kernel::Data& data() const { return data_.data; }
  const kernel::Function& function(int index) const { return functions_[index]; }
  const SiteSet& sites_of(int field) const { return *sites_[model_->fields[field].sites]; }
  const CliqueSet& cliques(int term) const { return cliques_[term]; }

  /// The slots of each clique's members: `slots_per_clique` of them, with `no_clique` first where there is none.
  void find_members(int term, const CliqueBlock& block, std::vector<int>& slots) const;
  int slots_per_clique(int term) const {
    return std::max<int>(static_cast<int>(model_->terms[term].members.size()), 1);
  }

  /// A term's costs for a batch. Throws a located error for a fault or a cost that is NaN or -inf.
  void evaluate_costs(int term, const kernel::Batch& batch, double* costs) const;
  /// Throws the located error for the cost of one clique, if there is one.
  void require_valid_cost(int term, const int* clique, double cost, const kernel::Fault& fault) const;
  /// "potential 'smooth' at p = [3, 4], q = [3, 5]"
  std::string describe(int term, const int* clique) const;

  /// Evaluates a function of the data alone. `owner` names it in errors, as "the init of 'f'".
  void evaluate_on_data(int function, const CliqueSet& cliques, const kernel::Batch& batch, const std::string& owner,
                        double* values) const;

 private:
  const SiteSet& build_sites(int index);
  const Relation& build_relation(int index);
  CliqueSet build_cliques(const Domain& domain);
  [[noreturn]] void report(const kernel::Fault& fault, const std::string& place) const;

  const Description* model_;
  const kernel::Function* functions_;
  KernelData data_;
  std::vector<std::unique_ptr<SiteSet>> sites_;
  std::vector<std::unique_ptr<Relation>> relations_;  ///< of the neighborhoods, then of triangles
  std::vector<CliqueSet> cliques_;
};

}  // namespace mrfc
