# A program fuzz_NAME for each file in targets/. See `./dev fuzz`.
add_library(mrfc_fuzz OBJECT EXCLUDE_FROM_ALL fuzz.cpp)
target_link_libraries(mrfc_fuzz PUBLIC mrfc fmt::fmt)

file(GLOB targets CONFIGURE_DEPENDS targets/*.cpp)
foreach(source ${targets})
  cmake_path(GET source STEM name)
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${source})
  # AddressSanitizer's library must come first, and with libFuzzer Clang would put the C++ library before it.
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer -nostdlib++)
  target_link_libraries(fuzz_${name} PRIVATE mrfc_fuzz stdc++)
endforeach()
