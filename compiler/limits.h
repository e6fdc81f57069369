// Limits on a spec, far above real use. Past them it is refused at once. docs/limits.md lists them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace mrfc::limits {

constexpr std::size_t spec_bytes = 1 << 20;
constexpr std::size_t yaml_depth = 32;
constexpr std::size_t yaml_nodes = 1 << 20;
/// Of one written expression, and of the calls among defines.
constexpr int expression_depth = 200;
/// Of an expression once its defines and loops are expanded.
constexpr int expanded_depth = 1000;
/// Operations in all expressions once expanded.
constexpr std::size_t operations = 1 << 19;
/// Operations that are compiled.
constexpr std::size_t compiled_operations = 50000;
constexpr std::int64_t clique_size = 1024;
constexpr std::int64_t labels = 1 << 20;
constexpr std::int64_t label_components = 1024;
constexpr std::size_t offsets = 10000;
constexpr int rank = 8;
constexpr int site_coordinates = 32;
constexpr int matrix_side = 6;  ///< for det and inv

}  // namespace mrfc::limits
