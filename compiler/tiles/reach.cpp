#include "compiler/tiles/reach.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace mrfc {
namespace {

using ir::Expr;
using ir::Op;

/// Bounds on a number, counted from an origin that may move with the cut.
struct Bounds {
  /// A plain number, one that is added to a coordinate of the clique, or one that is added to the grid's extent.
  enum class From { zero, site, end };

  double low = -INFINITY;
  double high = INFINITY;
  From from = From::zero;
  int axis = none;

  double magnitude() const { return std::max(std::abs(low), std::abs(high)); }
  bool is_plain() const { return from == From::zero; }
  bool has_origin_of(const Bounds& other) const { return from == other.from && axis == other.axis; }
  Bounds with(double new_low, double new_high) const {
    return {std::isnan(new_low) ? -INFINITY : new_low, std::isnan(new_high) ? INFINITY : new_high, from, axis};
  }
};

using From = Bounds::From;

Bounds hull(const Bounds& a, const Bounds& b) { return a.with(std::min(a.low, b.low), std::max(a.high, b.high)); }

Bounds product(const Bounds& a, const Bounds& b) {
  const auto times = [](double x, double y) { return x == 0 || y == 0 ? 0 : x * y; };
  const auto [low, high] =
      std::minmax({times(a.low, b.low), times(a.low, b.high), times(a.high, b.low), times(a.high, b.high)});
  return {low, high};
}

Bounds bounds_of(const std::vector<double>& values) {
  return values.empty() ? Bounds{0, 0} : Bounds{std::ranges::min(values), std::ranges::max(values)};
}

class ReachFinder {
 public:
  ReachFinder(TypedModel& model, const std::vector<Expr>& extents, const Shape& spreads, const std::string& owner,
              const Location& location)
      : model_(&model),
        extents_(&extents),
        spreads_(&spreads),
        owner_(&owner),
        location_(&location),
        reach_(extents.size()) {}

  std::vector<double> find(Expr root) {
    for (const Expr node : ir::nodes_of({root})) known_[node] = visit(node);
    require_plain(known_.at(root));
    return reach_;
  }

 private:
  Bounds visit(Expr node) {
    std::vector<Bounds> args;
    for (const Expr arg : node->args) args.push_back(known_.at(arg));
    const auto rank = std::ssize(*extents_);
    switch (node->op) {
      case Op::coordinate: return {0, 0, From::site, static_cast<int>(node->index % rank)};
      case Op::dimension:
        if (const int axis = axis_of(node); axis != none) return {0, 0, From::end, axis};
        break;
      case Op::read: return read(node, args);
      case Op::grid_slot:
        for (int axis = 0; axis < rank; ++axis) require_near(args[axis], axis, "a field");
        return {};
      case Op::wrap_index:
        if (args[1].from == From::end) throw refusal("wraps around the edge of the grid", "use another 'border'");
        break;
      default: break;
    }
    if (!std::ranges::all_of(args, &Bounds::is_plain)) return of_position(node, args);
    Bounds bounds = of_numbers(node, args);
    if (!node->is_real() && node->range.fits_int())
      bounds = {std::max(bounds.low, node->range.low), std::min(bounds.high, node->range.high)};
    return bounds;
  }

  int axis_of(Expr dimension) const {
    const auto found = std::ranges::find(*extents_, dimension);
    return found == extents_->end() ? none : static_cast<int>(found - extents_->begin());
  }

  Bounds read(Expr node, const std::vector<Bounds>& indices) {
    const Description& model = model_->description;
    const bool is_input = node->index < std::ssize(model.inputs);
    for (std::size_t k = 0; k < indices.size(); ++k) {
      const auto is_along = [&](Expr extent) {
        return is_input && model.inputs[node->index].axes[k].dimension == model_->dimension_names[extent->index];
      };
      const auto axis = std::ranges::find_if(*extents_, is_along) - extents_->begin();
      if (axis == std::ssize(*extents_)) {
        require_plain(indices[k]);
      } else {
        require_near(indices[k], static_cast<int>(axis), fmt::format("'{}'", model.inputs[node->index].name));
      }
    }
    if (node->type == ValueType::boolean) return {0, 1};
    return is_input ? Bounds{} : bounds_of(model.arrays[node->index].to_vector<double>());
  }

  /// An operation on numbers that are the same in every tile.
  Bounds of_numbers(Expr node, const std::vector<Bounds>& args) const {
    const Description& model = model_->description;
    const Bounds a = args.empty() ? Bounds{} : args.front();
    const Bounds b = args.empty() ? Bounds{} : args.back();
    switch (node->op) {
      case Op::constant: return {node->value(), node->value()};
      case Op::param: return bounds_of({model.params[node->index]});
      case Op::dimension: return bounds_of({static_cast<double>(model.dimensions[node->index])});
      case Op::variable: return below(node->extent ? model_->ir.evaluate_integer(node->extent) : std::nullopt);
      case Op::field: return of_field(model.fields[node->index]);
      case Op::to_real:
      case Op::to_int: return a;
      case Op::floor:
      case Op::ceil:
      case Op::round: return {std::floor(a.low), std::ceil(a.high)};
      case Op::neg: return {-a.high, -a.low};
      case Op::abs: return {0, a.magnitude()};
      case Op::add: return a.with(a.low + b.low, a.high + b.high);
      case Op::sub: return a.with(a.low - b.high, a.high - b.low);
      case Op::mul: return product(a, b);
      case Op::div:
      case Op::floor_div: {
        if (b.low <= 0 && b.high >= 0) return {};
        const Bounds quotient = product(a, {1 / b.high, 1 / b.low});
        return {std::floor(quotient.low), std::ceil(quotient.high)};
      }
      case Op::mod: return {std::min(b.low, 0.0), std::max(b.high, 0.0)};
      case Op::min: return {std::min(a.low, b.low), std::min(a.high, b.high)};
      case Op::max: return {std::max(a.low, b.low), std::max(a.high, b.high)};
      case Op::sin:
      case Op::cos: return {-1, 1};
      case Op::select:
      case Op::pick: return one_of(args);
      default: return {};
    }
  }

  static Bounds below(std::optional<std::int64_t> count) {
    return count ? Bounds{0, std::max(static_cast<double>(*count) - 1, 0.0)} : Bounds{};
  }

  static Bounds of_field(const FieldDescription& field) {
    if (field.is_discrete()) return below(field.label_count);
    return field.kind == FieldDescription::Kind::interval ? hull(bounds_of(field.low), bounds_of(field.high))
                                                          : Bounds{};
  }

  /// The first argument chooses among the others.
  Bounds one_of(const std::vector<Bounds>& args) const {
    require_plain(args[0]);
    Bounds all = args[1];
    for (std::size_t k = 2; k < args.size(); ++k) {
      if (!args[k].has_origin_of(all)) throw positional(all.is_plain() ? args[k] : all);
      all = hull(all, args[k]);
    }
    return all;
  }

  /// An operation on a place in the grid. It may step from there, measure to a site nearby, or test for an edge.
  Bounds of_position(Expr node, const std::vector<Bounds>& args) {
    const Bounds& a = args.front();
    const Bounds& b = args.back();
    const Bounds& place = a.from == From::site || b.is_plain() ? a : b;
    const Bounds& other = &place == &a ? b : a;
    const bool meets_edge =
        place.from == From::site && (other.is_plain() || (other.from == From::end && a.axis == b.axis));
    switch (node->op) {
      case Op::to_real:
      case Op::to_int: return a;
      case Op::floor:
      case Op::ceil: return a.with(std::floor(a.low), std::ceil(a.high));
      case Op::add:
        if (other.is_plain()) return place.with(a.low + b.low, a.high + b.high);
        break;
      case Op::sub:
        if (b.is_plain()) return a.with(a.low - b.high, a.high - b.low);
        if (a.from == From::site && a.has_origin_of(b)) {
          const auto spread = static_cast<double>((*spreads_)[a.axis]);
          return Bounds{}.with(a.low - b.high - spread, a.high - b.low + spread);
        }
        break;
      case Op::select:
      case Op::pick: return one_of(args);
      case Op::min:
      case Op::max:
        if (a.has_origin_of(b)) return hull(a, b);
        // Far from the edge that it guards against, the result is the place itself.
        if (!meets_edge || other.is_plain() != (node->op == Op::max)) break;
        return look(place, other);
      case Op::equal:
      case Op::not_equal:
      case Op::less:
      case Op::less_equal:
        if (meets_edge) look(place, other);
        if (meets_edge || a.has_origin_of(b)) return {0, 1};
        break;
      case Op::in_range:
      case Op::checked_index:
      case Op::clamp_index:
      case Op::mirror_index:
        if (b.from == From::end && !(a.from == From::site && a.axis == b.axis))
          throw refusal("reads an array at a place that does not follow its clique");
        if (b.from != From::end) break;
        if (const Bounds inside = look(a, b); node->op != Op::in_range) return inside;
        return {0, 1};
      default: break;
    }
    throw positional(*std::ranges::find_if_not(args, &Bounds::is_plain));
  }

  /// Notes that a place is compared with an edge of the grid, and returns where it may be once it is kept inside.
  Bounds look(const Bounds& place, const Bounds& edge) {
    const double distance = place.magnitude() + edge.magnitude();
    if (!std::isfinite(distance))
      throw refusal("reads at a distance that has no bound", "bound the labels, or clamp the offset");
    // A clique on the very edge that is tested for must not be taken for one at a cut.
    reach_[place.axis] = std::max(reach_[place.axis], distance + 1);
    return place.with(-distance, distance);
  }

  void require_near(const Bounds& index, int axis, const std::string& array) {
    if (index.from != From::site || index.axis != axis)
      throw refusal(fmt::format("reads {} at a place that does not follow its clique", array));
    look(index, {0, 0});
  }

  void require_plain(const Bounds& value) const {
    if (!value.is_plain()) throw positional(value);
  }

  Error positional(const Bounds& value) const {
    const std::string& dimension = model_->dimension_names[(*extents_)[value.axis]->index];
    if (value.from == From::end)
      return refusal(fmt::format("depends on the grid's size {}", dimension), "make that number a param");
    return refusal(fmt::format("depends on where a site lies along {}", dimension),
                   "an input that holds the coordinates can take their place");
  }

  Error refusal(const std::string& cause, std::string hint = {}) const {
    return not_tileable(*location_, *owner_ + " " + cause, std::move(hint));
  }

  TypedModel* model_;
  const std::vector<Expr>* extents_;
  const Shape* spreads_;
  const std::string* owner_;
  const Location* location_;
  std::vector<double> reach_;
  std::unordered_map<Expr, Bounds> known_;
};

}  // namespace

std::vector<double> reach_of(TypedModel& model, Expr expr, const std::vector<Expr>& extents, const Shape& spreads,
                             const std::string& owner, const Location& location) {
  return ReachFinder(model, extents, spreads, owner, location).find(expr);
}

Error not_tileable(const Location& location, const std::string& cause, std::string hint) {
  return {location, "the spec cannot be solved in tiles: " + cause, std::move(hint)};
}

}  // namespace mrfc
