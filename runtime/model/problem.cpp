#include "runtime/model/problem.h"

#include <fmt/format.h>

#include <cmath>

#include "runtime/model/neighbors.h"
#include "runtime/support/memory.h"

namespace mrfc {

KernelData::KernelData(const Description& model) : sites(model.sites.size()) {
  for (const Array& array : model.arrays) {
    arrays.push_back({array.data(), shapes.emplace_back(array.shape().begin(), array.shape().end()).data()});
  }
  data = {model.params.data(), model.dimensions.data(), arrays.data(), sites.data()};
}

Problem::Problem(const Description& model, const kernel::Function* functions)
    : model_(&model),
      functions_(functions),
      data_(model),
      sites_(model.sites.size()),
      relations_(model.neighborhoods.size()) {
  for (int index = 0; index < std::ssize(sites_); ++index) build_sites(index);
  for (const TermDescription& term : model.terms) cliques_.push_back(build_cliques(term.domain));
}

const SiteSet& Problem::build_sites(int index) {
  if (sites_[index]) return *sites_[index];
  const SitesDescription& sites = model_->sites[index];
  if (sites.kind == SitesDescription::Kind::cliques) {
    sites_[index] = std::make_unique<SiteSet>(build_relation(sites.neighborhood), sites);
  } else {
    require_countable(element_count(sites.shape), sites.location, sites.name, "sites");
    const void* mask = sites.mask == none ? nullptr : model_->arrays[sites.mask].data();
    sites_[index] = std::make_unique<SiteSet>(sites.shape, static_cast<const std::uint8_t*>(mask));
  }
  data_.sites[index] = sites_[index]->kernel_data();
  return *sites_[index];
}

const Relation& Problem::build_relation(int index) {
  if (relations_[index]) return *relations_[index];
  const NeighborhoodDescription& neighborhood = model_->neighborhoods[index];
  auto relation = std::make_unique<Relation>(find_neighbors(*model_, neighborhood, build_sites(neighborhood.sites)));
  if (neighborhood.where != none) {
    const std::string owner = fmt::format("the 'where' of '{}'", neighborhood.name);
    require_memory(static_cast<double>(relation->size()), owner);
    const CliqueSet cliques(*relation);
    std::vector<std::uint8_t> flags(relation->size());
    std::vector<double> holds(CliqueSet::block_size);
    cliques.for_each_block([&](const CliqueBlock& block) {
      evaluate_on_data(neighborhood.where, cliques, block.batch(), owner, holds.data());
      for (int k = 0; k < block.count; ++k) flags[block.numbers[k]] = holds[k] != 0;
    });
    relation->keep(std::move(flags));
  }
  return *(relations_[index] = std::move(relation));
}

CliqueSet Problem::build_cliques(const Domain& domain) {
  if (domain.kind == Domain::Kind::sites) return CliqueSet(*sites_[domain.sites]);
  const Relation& relation = build_relation(domain.neighborhood);
  if (domain.kind == Domain::Kind::neighbors) return CliqueSet(relation);
  return CliqueSet(*relations_.emplace_back(std::make_unique<Relation>(find_triangles(relation))));
}

void Problem::report(const kernel::Fault& fault, const std::string& place) const {
  const Check& check = model_->checks[fault.check];
  constexpr const char* too_large = "the result does not fit a 64-bit integer";
  std::string cause;
  switch (check.kind) {
    case Check::Kind::index:
      cause =
          fmt::format("index {} is out of range for {}, which has size {}", fault.value, check.subject, fault.limit);
      break;
    case Check::Kind::overflow: cause = too_large; break;
    case Check::Kind::division: cause = fault.value == 0 ? "integer division by zero" : too_large; break;
    case Check::Kind::not_whole: cause = "the value is infinite, NaN or too large to round to an integer"; break;
    case Check::Kind::empty: cause = "there is no value to take the least or greatest of"; break;
  }
  throw Error(check.location, fmt::format("{}, in {}", cause, place), check.hint);
}

std::string Problem::describe(int term, const int* clique) const {
  const TermDescription& potential = model_->terms[term];
  return fmt::format("potential '{}' at {}", potential.name,
                     cliques_[term].describe(clique, potential.domain.variables));
}

void Problem::require_valid_cost(int term, const int* clique, double cost, const kernel::Fault& fault) const {
  if (fault.raised) report(fault, describe(term, clique));
  if (cost > -INFINITY) return;
  throw Error(model_->terms[term].location,
              fmt::format("the cost of {} is {}", describe(term, clique), std::isnan(cost) ? "NaN" : "-inf"),
              std::isnan(cost) ? "look for 0 / 0, 0 * inf, inf - inf, or the root or log of a negative number"
                               : "look for log(0) or a division by zero");
}

void Problem::evaluate_costs(int term, const kernel::Batch& batch, double* costs) const {
  const kernel::Function& function = functions_[model_->terms[term].function];
  kernel::Fault fault;
  function.evaluate(data(), batch, costs, fault);
  if (!fault.raised && std::all_of(costs, costs + batch.count, [](double cost) { return cost > -INFINITY; })) return;
  for (int k = 0; k < batch.count; ++k) {
    function.evaluate(data(), batch.item(k), costs, fault = {});
    require_valid_cost(term, batch.item(k).cliques, *costs, fault);
  }
}

void Problem::find_members(int term, const CliqueBlock& block, std::vector<int>& slots) const {
  const kernel::Function& function = functions_[model_->terms[term].function];
  slots.resize(std::int64_t{block.count} * slots_per_clique(term));
  kernel::Fault fault;
  function.members(data(), block.batch(), slots.data(), fault);
  if (!fault.raised) return;
  for (int k = 0; k < block.count; ++k) {
    function.members(data(), block.batch().item(k), slots.data(), fault = {});
    require_valid_cost(term, block[k], 0, fault);
  }
}

void Problem::evaluate_on_data(int function, const CliqueSet& cliques, const kernel::Batch& batch,
                               const std::string& owner, double* values) const {
  kernel::Fault fault;
  functions_[function].evaluate(data(), batch, values, fault);
  if (!fault.raised) return;
  for (int k = 0; k < batch.count; ++k) {
    functions_[function].evaluate(data(), batch.item(k), values, fault = {});
    if (fault.raised) report(fault, fmt::format("{} at {}", owner, cliques.describe(batch.item(k).cliques, {})));
  }
}

}  // namespace mrfc
