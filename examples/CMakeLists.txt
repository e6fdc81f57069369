add_executable(stereo_demo stereo_demo.cpp)
target_link_libraries(stereo_demo PRIVATE mrfc)
