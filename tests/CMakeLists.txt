find_package(doctest REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PNG REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(FILTER sources EXCLUDE REGEX "^fuzz/")
add_executable(mrfc_tests ${sources})
add_dependencies(mrfc_tests mrfc_cli)
mrfc_add_model(mrfc_tests stereo SIZES C=3 TYPES left=uint8 right=uint8)
mrfc_add_model(mrfc_tests embedding/macros.yaml SIZES L=3)
mrfc_add_model(mrfc_tests line-process)
mrfc_add_model(mrfc_tests register NAME registration SIZES L=9)
target_link_libraries(mrfc_tests PRIVATE mrfc mrfc_samples doctest::doctest fmt::fmt nlohmann_json::nlohmann_json PNG::PNG)
# The time goes into the library and its kernels, so optimizing the tests harder would only slow the build.
target_compile_options(mrfc_tests PRIVATE $<$<CONFIG:Release>:-O1>)
target_compile_definitions(mrfc_tests PRIVATE
  DOCTEST_CONFIG_SUPER_FAST_ASSERTS
  $<$<BOOL:${MRFC_SANITIZE}>:MRFC_SANITIZED>
  MRFC_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  MRFC_PROGRAM="$<TARGET_FILE:mrfc_cli>"
  MRFC_CXX_COMPILER="${CMAKE_CXX_COMPILER}")

# One ctest entry for each folder, so that they run side by side.
set(folders ${sources})
list(TRANSFORM folders REPLACE "/.*" "")
list(REMOVE_DUPLICATES folders)
list(REMOVE_ITEM folders harness)
foreach(folder ${folders})
  add_test(NAME ${folder} COMMAND mrfc_tests --source-file=*/tests/${folder}/*
    $<$<BOOL:${MRFC_SANITIZE}>:--test-suite-exclude=capped> COMMAND_EXPAND_LISTS)
  set_tests_properties(${folder} PROPERTIES
    ENVIRONMENT MRFC_CACHE_DIR=${MRFC_TEST_CACHE}
    FAIL_REGULAR_EXPRESSION "test cases: +0 ")
endforeach()
# The longest start first, so that none is left to run alone.
set_tests_properties(solvers continuous PROPERTIES COST 1000)

add_subdirectory(fuzz)

# The example hosts, as a project that holds mrfc builds them. tests/install builds them against the installed package.
foreach(example ahead-of-time interactive minimal)
  add_subdirectory(${PROJECT_SOURCE_DIR}/examples/${example} ${example} EXCLUDE_FROM_ALL)
endforeach()
