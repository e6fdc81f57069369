cmake_minimum_required(VERSION 3.25)
project(mrfc VERSION 0.1.0 DESCRIPTION "A compiler for Markov random field models" LANGUAGES C CXX)

option(MRFC_TESTS "Build the tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(MRFC_PYTHON "Build the Python package into python/ of the build folder" ${MRFC_TESTS})
option(MRFC_INSTALL "Install the command, the libraries and their headers" ON)
option(MRFC_PRECOMPILE "Precompile the standard headers, which builds sooner but hides a missing include" OFF)
set(MRFC_SANITIZE "" CACHE STRING "Build with Clang's sanitizers: address (with undefined behavior) or thread")
set(MRFC_TEST_CACHE ${PROJECT_BINARY_DIR}/kernel-cache CACHE PATH "The tests' kernel cache, which builds may share")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
elseif(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  # A host that chooses no build type still wants fast solvers.
  add_compile_options(-O2 -DNDEBUG)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
# -O3 takes half as long again to build, and runs no faster.
add_compile_options($<$<CONFIG:Release>:-O2>)
# Contraction would make energies depend on the CPU.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Wno-psabi -ffp-contract=off)
# Nothing reads errno, and keeping it would stop loops with a root from vectorizing.
add_compile_options(-fno-math-errno)
# libstdc++ 12's stable_sort calls a function that it marks deprecated, and Clang blames the caller. Only the standard
# library reads this macro, so other deprecations still warn.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-U__DEPRECATED>)

# Calls within a library then need no lookup when it is loaded.
add_link_options(LINKER:-Bsymbolic-functions)
add_compile_options(-fno-semantic-interposition)

if(MRFC_SANITIZE)
  include(cmake/sanitize.cmake)
endif()
include(GNUInstallDirs)
include(cmake/mrfcAddModel.cmake)
find_package(fmt REQUIRED)

include_directories(${PROJECT_SOURCE_DIR})
add_subdirectory(runtime)
add_subdirectory(compiler)
if(MRFC_INSTALL)
  include(cmake/install.cmake)
endif()
if(MRFC_PYTHON)
  # The system's Python comes first, as that is the one that Debian's NumPy and pytest serve.
  find_program(Python_EXECUTABLE python3 HINTS /usr/bin REQUIRED)
  add_subdirectory(python)
endif()
if(MRFC_TESTS)
  enable_testing()
  add_subdirectory(bench)
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
if(MRFC_PRECOMPILE)
  include(cmake/precompile.cmake)
endif()

if(MRFC_TESTS AND MRFC_PYTHON)
  # One ctest entry for each folder of pytest files.
  file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/tests tests/*/test_*.py tests/*/*_test.py)
  list(TRANSFORM folders REPLACE "/.*" "")
  list(REMOVE_DUPLICATES folders)
  if(NOT MRFC_INSTALL)
    list(REMOVE_ITEM folders install)
  endif()
  set(environment MRFC_BUILD_DIR=${PROJECT_BINARY_DIR} PYTHONPATH=${PROJECT_BINARY_DIR}/python
    MRFC_CACHE_DIR=${MRFC_TEST_CACHE} ${python_environment})
  foreach(folder ${folders})
    add_test(NAME ${folder} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
      COMMAND ${Python_EXECUTABLE} -m pytest -q -p no:cacheprovider tests/${folder})
    set_tests_properties(${folder} PROPERTIES ENVIRONMENT "${environment}")
  endforeach()
endif()
