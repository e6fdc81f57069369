#include "mrfc/tiles.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compiler/api/state.h"
#include "compiler/tiles/reach.h"
#include "runtime/model/labeling.h"
#include "runtime/model/problem.h"
#include "runtime/support/error.h"
#include "runtime/support/parallel.h"
#include "runtime/support/text.h"

namespace mrfc {
namespace {

using SitesKind = SitesDescription::Kind;
using PairsKind = NeighborhoodDescription::Kind;
using Sizes = std::map<std::string, std::int64_t>;

/// The dimensions that are the extents of the model's one grid.
std::vector<ir::Expr> grid_extents(const TypedModel& model) {
  std::vector<ir::Expr> grid;
  for (std::size_t index = 0; index < model.description.sites.size(); ++index) {
    const SitesDescription& sites = model.description.sites[index];
    const std::vector<ir::Expr>& extents = model.site_extents[index];
    const auto refuse = [&](const char* cause) {
      throw not_tileable(sites.location, fmt::format("the sites '{}' {}", sites.name, cause));
    };
    if (sites.kind == SitesKind::cliques) continue;
    if (sites.kind == SitesKind::count) refuse("are not on a grid, so they belong to no tile");
    if (!grid.empty() && extents != grid) refuse("are a second grid of another size");
    grid = extents;
    for (const ir::Expr extent : grid) {
      if (extent->op != ir::Op::dimension || std::ranges::count(grid, extent) > 1)
        refuse("do not have a dimension of the inputs for each axis, as in [H, W]");
    }
  }
  return grid;
}

void require_local_topology(const Description& model) {
  for (const FieldDescription& field : model.fields) {
    if (field.counts_uses())
      throw not_tileable(field.location, fmt::format("the '{}' of '{}' ties all its sites together",
                                                     field.unique ? "unique" : "usage_cost", field.name));
  }
  for (const NeighborhoodDescription& pairs : model.neighborhoods) {
    if (pairs.wrap || (pairs.kind != PairsKind::offsets && pairs.kind != PairsKind::touching))
      throw not_tileable(pairs.location, fmt::format("the neighborhood '{}' {}", pairs.name,
                                                     pairs.wrap ? "wraps around the grid" : "has no fixed offsets"));
  }
}

/// How far apart the sites of a neighborhood's cliques may be along an axis.
std::int64_t spread(const Description& model, int neighborhood, std::size_t axis) {
  if (neighborhood == none) return 0;
  const NeighborhoodDescription& pairs = model.neighborhoods[neighborhood];
  std::int64_t farthest = 2 * spread(model, model.sites[pairs.sites].neighborhood, axis);
  for (const Offset& offset : pairs.offsets) farthest = std::max<std::int64_t>(farthest, std::abs(offset[axis]));
  return farthest;
}

/// Checks the spec for these sizes, on inputs that take no memory.
std::unique_ptr<TypedModel> check_sized(const Model::State& state, const Sizes& sizes) {
  Binding binding{.dimensions = sizes};
  for (const InputDescription& input : state.inputs) {
    Shape shape;
    for (const Axis& axis : input.axes) shape.push_back(axis.dimension.empty() ? axis.size : sizes.at(axis.dimension));
    // A narrower type would promise bounds that the data need not keep.
    constexpr Element widest[] = {Element::uint8, Element::int64, Element::float64};
    binding.inputs.emplace_back(Array::zeros(widest[static_cast<int>(input.type)], shape));
  }
  return check(state.loaded->spec, state.loaded->params, binding);
}

/// Refuses labels and offsets that differ between the whole grid and another.
void require_same_parts(const Description& whole, const Description& other) {
  const auto parts = [](const FieldDescription& field) {
    return std::tie(field.label_shape, field.label_count, field.first, field.low, field.high);
  };
  const auto values = [](const Description& model, const FieldDescription& field) {
    return field.values == none ? std::vector<double>{} : model.arrays[field.values].to_vector<double>();
  };
  for (std::size_t k = 0; k < whole.fields.size(); ++k) {
    const FieldDescription& field = whole.fields[k];
    if (parts(field) != parts(other.fields[k]) || values(whole, field) != values(other, other.fields[k]))
      throw not_tileable(field.location, fmt::format("the labels of '{}' depend on the grid's size", field.name));
  }
  for (std::size_t k = 0; k < whole.neighborhoods.size(); ++k) {
    const NeighborhoodDescription& pairs = whole.neighborhoods[k];
    if (pairs.offsets != other.neighborhoods[k].offsets)
      throw not_tileable(pairs.location, fmt::format("the neighborhood '{}' depends on the grid's size", pairs.name));
  }
}

Shape reach_of_model(TypedModel& model) {
  const Description& description = model.description;
  const std::vector<ir::Expr> extents = grid_extents(model);
  Shape spreads(extents.size());
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    for (int pairs = 0; pairs < std::ssize(description.neighborhoods); ++pairs)
      spreads[axis] = std::max(spreads[axis], spread(description, pairs, axis));
  }
  const auto farthest = [&](const auto& owners, const std::vector<CliqueExpr>& exprs, const char* noun) {
    std::vector<double> most(extents.size());
    for (std::size_t k = 0; k < owners.size(); ++k) {
      if (!exprs[k].expr) continue;
      const std::vector<double> own = reach_of(model, exprs[k].expr, extents, spreads,
                                               fmt::format("the {} '{}'", noun, owners[k].name), owners[k].location);
      std::ranges::transform(most, own, most.begin(), [](double a, double b) { return std::max(a, b); });
    }
    return most;
  };
  const std::vector<double> of_costs = farthest(description.terms, model.costs, "potential");
  const std::vector<double> of_wheres = farthest(description.neighborhoods, model.wheres, "neighborhood");
  Shape reach;
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    // A cost may read a pair, whose `where` decides if it exists.
    const double sum = static_cast<double>(spreads[axis]) + std::ceil(of_costs[axis]) + std::ceil(of_wheres[axis]);
    reach.push_back(static_cast<std::int64_t>(std::min<double>(sum, description.dimensions[extents[axis]->index])));
  }
  return reach;
}

/// The sizes of all dimensions, with the errors of a solve for shapes that do not fit the spec.
Sizes bind_shapes(const Model::State& state, const std::map<std::string, Shape>& shapes,
                  const std::vector<std::string>& grid) {
  // Binding reads the values, so it gets arrays that are one site long on the grid's axes.
  Sizes sizes;
  Arrays corners;
  for (auto [name, shape] : shapes) {
    require_known(name, names_of(state.inputs), "input");
    const InputDescription& input = *std::ranges::find(state.inputs, name, &InputDescription::name);
    const Shape whole = shape;
    for (std::size_t k = 0; k < std::min(shape.size(), input.axes.size()); ++k) {
      const std::string& dimension = input.axes[k].dimension;
      if (std::ranges::count(grid, dimension) == 0) continue;
      const std::int64_t size = sizes.emplace(dimension, shape[k]).first->second;
      if (size != shape[k] || size == 0 || size > std::numeric_limits<int>::max())
        throw Error(input.location,
                    fmt::format("input '{}' is declared {}, but the data has shape {}{}", name, type_text(input),
                                bracketed(whole),
                                size == shape[k] ? "" : fmt::format(", and another has {} = {}", dimension, size)));
      shape[k] = 1;
    }
    corners[name] = Array::zeros(Element::uint8, shape);
  }
  Sizes others = bind_inputs(state.inputs, corners, MissingInputs::refuse).dimensions;
  sizes.merge(others);
  return sizes;
}

double total_within(const Problem& problem, int term, const std::vector<const void*>& labels, const Shape& begin,
                    const Shape& end) {
  const kernel::Function& function = problem.function(problem.model().terms[term].function);
  double sum = 0;
  std::vector<int> owned;
  problem.cliques(term).for_each_block([&](const CliqueBlock& block) {
    owned.clear();
    for (int k = 0; k < block.count; ++k) {
      bool is_inside = true;
      for (std::size_t axis = 0; axis < begin.size(); ++axis)
        is_inside &= block[k][axis] >= begin[axis] && block[k][axis] < end[axis];
      if (is_inside) owned.insert(owned.end(), block[k], block[k + 1]);
    }
    const int count = static_cast<int>(owned.size()) / block.stride;
    kernel::Fault fault;
    const double part =
        function.total(problem.data(), {owned.data(), block.stride, nullptr, 0, count}, labels.data(), fault);
    sum += part;
    for (int k = 0; k < count && (fault.raised || !(part > -INFINITY)); ++k) {
      const int* clique = &owned[static_cast<std::size_t>(k) * block.stride];
      kernel::Fault own;
      const double cost = function.total(problem.data(), {clique, 0, nullptr, 0, 1}, labels.data(), own);
      problem.require_valid_cost(term, clique, cost, own);
    }
  });
  return sum;
}

}  // namespace

Result<TiledModel> TiledModel::open(const Model& model, const CompileOptions& options) {
  return capture([&] {
    if (!model.is_spec()) throw usage_error("a UAI or dd file has no grid to cut into tiles");
    auto [name, text, params] = model.source();
    return TiledModel(std::make_shared<Model::State>(
        LoadedSpec(parse_spec(std::move(name), std::move(text)), params, options), nullptr));
  });
}

Result<TileLayout> TiledModel::layout(const std::map<std::string, Shape>& inputs) const {
  return capture([&] {
    const std::unique_ptr<TypedModel> unsized = check(state_->loaded->spec, state_->loaded->params, {});
    std::vector<std::string> grid;
    for (const ir::Expr extent : grid_extents(*unsized)) grid.push_back(unsized->dimension_names[extent->index]);
    Sizes sizes = bind_shapes(*state_, inputs, grid);
    const std::unique_ptr<TypedModel> whole = check_sized(*state_, sizes);
    require_local_topology(whole->description);
    TileLayout layout{.reach = reach_of_model(*whole)};
    // The checker has put the sizes into labels, offsets and short loops. Another size shows where.
    constexpr std::int64_t other_extent = 37;
    for (const std::string& dimension : grid) {
      std::int64_t& size = sizes.at(dimension);
      layout.grid.push_back(std::exchange(size, size == other_extent ? other_extent + 1 : other_extent));
    }
    const std::unique_ptr<TypedModel> other = check_sized(*state_, sizes);
    require_same_parts(whole->description, other->description);
    reach_of_model(*other);
    for (const InputDescription& input : state_->inputs) {
      for (const Axis& axis : input.axes) {
        const auto along = std::ranges::find(grid, axis.dimension);
        layout.input_axes[input.name].push_back(along == grid.end() ? none : static_cast<int>(along - grid.begin()));
      }
    }
    for (const FieldDescription& field : whole->description.fields)
      layout.field_axes[field.name] = whole->description.sites[field.sites].kind == SitesKind::cliques ? 1 : 0;
    return layout;
  });
}

Result<Energy> TiledModel::evaluate(const Arrays& inputs, const Arrays& labels, const Shape& begin,
                                    const Shape& end) const {
  return capture([&] {
    Job job(*state_, inputs, Purpose::energy);
    require_local_topology(job.description());
    if (const std::size_t rank = grid_extents(*job.typed_model()).size(); begin.size() != rank || end.size() != rank)
      throw usage_error(fmt::format("a box on this grid has {}", counted(static_cast<int>(rank), "axis", "axes")));
    Energy energy;
    with_threads(1, [&] {
      const Problem problem(job.description(), job.functions());
      const Labeling labeling = read_labeling(problem, labels);
      for (int term = 0; term < std::ssize(problem.model().terms); ++term) {
        const double share = total_within(problem, term, addresses_of(labeling), begin, end);
        energy.terms.emplace_back(problem.model().terms[term].name, share);
        energy.total += share;
      }
    });
    return energy;
  });
}

}  // namespace mrfc
