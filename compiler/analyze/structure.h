// What a typed model's expressions say about its shape: its classes, its cliques, and how its pair costs factor.
#pragma once

#include <string>
#include <vector>

#include "compiler/check/model.h"

namespace mrfc {

struct MemberSite {
  std::string name;  ///< for generated code, such as "d_p"
  ir::Expr slot;
  ir::Expr is_read;  ///< a condition on the data alone
};

/// A function of the clique times a function of the labels. The weight is null where it is 1.
struct Factors {
  ir::Expr weight;
  ir::Expr table;
};

struct Clique {
  ir::Expr cost = nullptr;  ///< in terms of its members; null where only the data can tell what they are
  std::vector<MemberSite> members;
  std::vector<Factors> products;  ///< of a discrete pair: they sum to the cost. Empty if there are none such
};

struct Structure {
  std::vector<std::string> field_classes;  ///< "LP1" to "LP4"
  std::vector<Clique> cliques;             ///< by term
};

/// Also records each term's members in the model's description. Throws SpecError past the limits.
Structure analyze(TypedModel& model);

}  // namespace mrfc
