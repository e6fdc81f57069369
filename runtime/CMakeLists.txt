find_package(Eigen3 REQUIRED NO_MODULE)
find_package(PNG REQUIRED)
find_package(TBB REQUIRED)
find_package(nanoflann REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(mrfc_runtime STATIC ${sources})
target_include_directories(mrfc_runtime PUBLIC include ${PROJECT_SOURCE_DIR})
target_link_libraries(mrfc_runtime PRIVATE fmt::fmt Eigen3::Eigen PNG::PNG TBB::tbb nanoflann::nanoflann)
