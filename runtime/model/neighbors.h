// Finding the cliques that a neighborhood describes.
#pragma once

#include "runtime/model/relation.h"

namespace mrfc {

/// The relation before any `where` is applied.
Relation find_neighbors(const Description& model, const NeighborhoodDescription& neighborhood, const SiteSet& sites);

/// Each triangle i < j < k of a relation's graph.
Relation find_triangles(const Relation& pairs);

}  // namespace mrfc
