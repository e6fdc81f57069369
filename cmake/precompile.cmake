# Reading these takes as long as compiling the rest of a typical file.
set(headers <algorithm> <array> <atomic> <cmath> <filesystem> <functional> <map> <memory> <numeric> <optional> <set> <span>
  <string> <unordered_map> <variant> <vector> <fmt/format.h>)
foreach(target mrfc_runtime mrfc mrfc_cli mrfc_tests)
  if(TARGET ${target})
    target_precompile_headers(${target} PRIVATE ${headers})
  endif()
endforeach()
