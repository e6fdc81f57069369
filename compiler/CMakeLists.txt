find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19)
find_library(CLANG_CPP clang-cpp HINTS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)

# Makes the text of the files that match a pattern part of a target. See embedded.h.
function(embed target function pattern)
  file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${pattern})
  set(script ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
  add_custom_command(
    OUTPUT ${target}_${function}.cpp
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DPATTERN=${pattern} -DFUNCTION=${function} -DOUTPUT=${target}_${function}.cpp -P ${script}
    DEPENDS ${files} ${script}
    VERBATIM)
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${target}_${function}.cpp)
endfunction()

# Clang and LLVM as shared libraries. See jit/backend.h.
add_library(mrfc_llvm MODULE jit/clang.cpp jit/share.cpp)
embed(mrfc_llvm embedded_headers runtime/kernel/*.h)
target_include_directories(mrfc_llvm SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(mrfc_llvm PRIVATE mrfc_runtime fmt::fmt ${CLANG_CPP} LLVM)
target_link_options(mrfc_llvm PRIVATE LINKER:--as-needed)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/compiler/(cli/|jit/(clang|share)[.]cpp)")
add_library(mrfc SHARED ${sources})
add_library(mrfc::mrfc ALIAS mrfc)
embed(mrfc embedded_headers runtime/kernel/*.h)
embed(mrfc embedded_specs specs/*)
set_target_properties(mrfc PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} BUILD_RPATH $ORIGIN)
target_include_directories(mrfc PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(mrfc PUBLIC mrfc_runtime PRIVATE fmt::fmt yaml-cpp ${CMAKE_DL_LIBS})
add_dependencies(mrfc mrfc_llvm)

# A kernel from the cache needs only ORC's linker, so the library has a private copy of that small part of LLVM.
set(hide_llvm ${CMAKE_CURRENT_SOURCE_DIR}/jit/hide_llvm.map)
set_source_files_properties(jit/digest.cpp jit/library.cpp jit/target.cpp PROPERTIES
  COMPILE_OPTIONS -isystem${LLVM_INCLUDE_DIR})
target_link_libraries(mrfc PRIVATE LLVMOrcJIT)
target_link_options(mrfc PRIVATE LINKER:--exclude-libs,ALL,--version-script=${hide_llvm},--gc-sections,--as-needed)
set_target_properties(mrfc PROPERTIES LINK_DEPENDS ${hide_llvm})

# The time goes into Clang and the runtime, so optimizing the front end harder would only slow the build.
add_compile_options($<$<CONFIG:Release>:-O1>)
target_compile_options(mrfc PRIVATE $<$<CONFIG:Release>:-O1>)
target_compile_options(mrfc_llvm PRIVATE $<$<CONFIG:Release>:-O1>)

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(mrfc_cli ${cli_sources})
add_executable(mrfc::command ALIAS mrfc_cli)
set_target_properties(mrfc_cli PROPERTIES OUTPUT_NAME mrfc EXPORT_NAME command)
target_compile_definitions(mrfc_cli PRIVATE MRFC_VERSION="${PROJECT_VERSION}")
target_link_libraries(mrfc_cli PRIVATE mrfc fmt::fmt CLI11::CLI11 nlohmann_json::nlohmann_json)
