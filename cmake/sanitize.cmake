# The flags of `./dev sanitize`, `./dev races` and `./dev fuzz`, for Clang.
if(MRFC_SANITIZE STREQUAL "address")
  # The checks of types cannot see into generated code. Those of every pointer would double the time to build, and a
  # bad access stops the program without them.
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS
    -fno-sanitize=function,vptr,null,alignment,object-size,pointer-overflow)
  # Python is not built with them, so it loads their library first, and after it the one that throws exceptions.
  add_link_options(-fsanitize=address,undefined -shared-libsan)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} --print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
    OUTPUT_VARIABLE library OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  cmake_path(GET library PARENT_PATH library_folder)
  add_link_options(LINKER:-rpath,${library_folder})
  set(python_environment LD_PRELOAD=${library}:libstdc++.so.6 ASAN_OPTIONS=detect_leaks=0)
elseif(MRFC_SANITIZE STREQUAL "thread")
  add_compile_options(-fsanitize=thread)
  add_link_options(-fsanitize=thread)
else()
  message(FATAL_ERROR "MRFC_SANITIZE is address or thread, not ${MRFC_SANITIZE}")
endif()
# Checked loops do not vectorize, even where a pragma asks for it.
add_compile_options(-gline-tables-only -Wno-pass-failed)

# Optimizes only where the time goes, and lets the fuzzers see which branches the parsers take.
function(tune_sanitized_targets)
  target_compile_options(mrfc_runtime PRIVATE -O1)
  target_compile_options(mrfc PRIVATE -O1)
  if(MRFC_SANITIZE STREQUAL "address")
    target_compile_options(mrfc PRIVATE -fsanitize=fuzzer-no-link)
    file(GLOB_RECURSE readers runtime/io/*.cpp)
    set_source_files_properties(${readers} TARGET_DIRECTORY mrfc_runtime PROPERTIES
      COMPILE_OPTIONS -fsanitize=fuzzer-no-link,alignment SKIP_PRECOMPILE_HEADERS ON)
  else()
    # oneTBB orders the accesses of its templates out of the sanitizer's sight, so this file states the order itself.
    set_source_files_properties(runtime/support/parallel.cpp TARGET_DIRECTORY mrfc_runtime PROPERTIES
      COMPILE_OPTIONS "-fno-sanitize=thread;-DMRFC_SANITIZE_THREADS" SKIP_PRECOMPILE_HEADERS ON)
  endif()
endfunction()
cmake_language(DEFER CALL tune_sanitized_targets)
