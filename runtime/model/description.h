// What the runtime knows of a model besides its kernels: plain data, written by the compiler.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "mrfc/array.h"
#include "mrfc/diagnostic.h"

namespace mrfc {

/// Stands for a size that the data has yet to bind, and for a missing index.
constexpr int unknown = -1;
constexpr int none = -1;

enum class ValueType { boolean, integer, real };

using Offset = std::vector<int>;

/// One axis of an input: a dimension that the data binds, or else a fixed size.
struct Axis {
  std::string dimension;
  std::int64_t size = unknown;
  bool is_spatial = false;  ///< it and the axes beside it are those of a grid of sites
};

struct InputDescription {
  std::string name;
  Location location;
  ValueType type = ValueType::real;
  std::vector<Axis> axes;
  std::optional<double> fill;
  bool has_border = false;
};

struct SitesDescription {
  enum class Kind { grid, count, cliques };
  std::string name;
  Location location;
  Kind kind = Kind::count;
  Shape shape;              ///< grid and count
  int mask = none;          ///< grid: an array
  int neighborhood = none;  ///< cliques
  int width = 1;            ///< coordinates of one site; a pair has those of both its members
};

struct NeighborhoodDescription {
  enum class Kind { offsets, radius, nearest, edges, all, touching };
  std::string name;
  Location location;
  Kind kind = Kind::all;
  int sites = none;
  int arity = 2;
  std::vector<Offset> offsets;
  bool wrap = false;
  double radius = 0;
  std::int64_t nearest = 0;
  int array = none;  ///< the points or the edges
  int where = none;  ///< a function
};

enum class TransformGroup { orthogonal, rigid, similarity, affine, perspective };
constexpr const char* transform_group_names[] = {"orthogonal", "rigid", "similarity", "affine", "perspective"};

struct FieldDescription {
  enum class Kind { integers, values, interval, transform };
  std::string name;
  Location location;
  Kind kind = Kind::integers;
  int sites = none;
  Shape label_shape;
  std::int64_t label_count = 0;  ///< discrete; NULL included
  std::int64_t first = 0;        ///< integers: the value of label 0, which is -1 where that is NULL
  int values = none;             ///< values: an array
  /// By slot, where sites differ: each takes only this many of the first labels, and the others cost infinity.
  std::vector<int> site_label_counts;
  bool nullable = false;
  bool unique = false;
  std::vector<double> usage_cost;  ///< for each label, or empty
  std::vector<double> low;         ///< interval: for each component
  std::vector<double> high;
  std::vector<double> blank;  ///< continuous: the label to start from, failing a better one
  TransformGroup group = TransformGroup::affine;
  int init = none;  ///< a function of a site, with the component in place of the row number

  bool is_discrete() const { return kind == Kind::integers || kind == Kind::values; }
  bool is_transform() const { return kind == Kind::transform; }
  /// Whether the energy depends on how many sites take a label, which ties them all together.
  bool counts_uses() const { return unique || !usage_cost.empty(); }
  std::int64_t labels_at(int slot) const { return site_label_counts.empty() ? label_count : site_label_counts[slot]; }
};

/// What a potential ranges over.
struct Domain {
  enum class Kind { sites, neighbors, triangles };
  Kind kind = Kind::sites;
  int sites = none;
  int neighborhood = none;
  std::vector<std::string> variables;
};

/// A site whose label a potential reads.
struct Member {
  int field = none;
  /// Set where the site is always at `offset` from one of the clique's variables, in the same set of sites.
  int variable = none;
  Offset offset;
  bool conditional = false;  ///< read only where a condition on the data holds

  /// Whether the site is one of the clique's variables itself.
  bool is_own() const { return variable != none && std::ranges::count(offset, 0) == std::ssize(offset); }
};

/// weight(clique) * table(labels), as two functions. A pair potential may be a sum of these.
struct Product {
  int weight = none;  ///< none stands for 1
  int table = none;
};

/// A cost of many labels as a decision diagram: reading the members' labels in turn leads from state 0 to an outcome,
/// and labelings with one outcome cost the same.
struct Diagram {
  std::vector<std::vector<int>> next;       ///< for each member: [state * its label count + label]
  std::vector<std::vector<int>> witnesses;  ///< for each outcome, labels that lead to it
  bool is_uniform = false;                  ///< every clique has the same costs
};

/// How far a relaxation is from the spec's cost. The default is not at all.
struct Easing {
  static constexpr double least_severity = 1e-9;

  double rounding = 0;  ///< the width of a kink, in the units of its residual
  double severity = 1;  ///< of robust functions, which at the least are plain squares
};

/// The components that an expression depends on, numbered through a term's continuous members.
using Components = std::vector<int>;

/// A piece of a convex cost: half the sum of the squares of some affine residuals, or their norm with its tip softened.
struct Atom {
  bool is_norm = false;
  std::vector<Components> residuals;
};

/// A cost as an affine part plus atoms. compiler/plan/relaxation.cpp lays out the outputs of the function.
struct Split {
  int function = none;
  Components affine;
  std::vector<Atom> atoms;
};

/// The function that continuous solvers descend in place of a term's cost. The model's last two params are its Easing.
struct Relaxation {
  int function = none;
  std::vector<Components> reaches;  ///< of each squared residual
  bool is_convex = false;
  bool has_kinks = false;
  bool is_robust = false;  ///< not convex, in a way that a lower severity eases
  bool is_rugged = false;  ///< has many local minima
  /// The discrete members that are minimized out, each with the function that gives its best label.
  std::vector<std::pair<int, int>> switches;
  std::optional<Split> split;
};

struct TermDescription {
  std::string name;
  Location location;
  Domain domain;
  std::vector<Member> members;
  int function = none;
  std::vector<Product> products;         ///< empty where the cost does not factor
  std::optional<Diagram> diagram;        ///< of a discrete term with three members or more, unless it is too large
  std::optional<Relaxation> relaxation;  ///< of a term that reads a continuous label
  std::vector<Diagram> row_diagrams;     ///< in place of `diagram`, where cliques differ in form
  std::vector<int> diagram_by_row;

  /// Of the clique with this row number. Null where there is none.
  const Diagram* diagram_at(int row) const {
    if (!diagram_by_row.empty()) return &row_diagrams[diagram_by_row[row]];
    return diagram ? &*diagram : nullptr;
  }
};

/// A place in the spec where a kernel may fault.
struct Check {
  enum class Kind { index, overflow, division, not_whole, empty };
  Kind kind = Kind::index;
  Location location;
  std::string subject;  ///< index: such as "axis 1 of 'right'"
  std::string hint;
};

struct Description {
  std::vector<InputDescription> inputs;
  std::vector<double> params;
  std::vector<int> dimensions;
  std::vector<Array> arrays;  ///< the inputs, then list params and label tables
  std::vector<SitesDescription> sites;
  std::vector<NeighborhoodDescription> neighborhoods;
  std::vector<FieldDescription> fields;
  std::vector<TermDescription> terms;
  std::vector<Check> checks;
  int grid_unary = none;  ///< the sum of the unary terms, where the plan is to solve on the grid itself

  bool is_discrete() const { return std::ranges::all_of(fields, &FieldDescription::is_discrete); }
};

}  // namespace mrfc
