cmake_minimum_required(VERSION 3.25)
project(contrast CXX)

if(NOT TARGET pragmatune::runtime)
  find_package(pragmatune REQUIRED COMPONENTS tool runtime)
endif()
find_package(OpenCL REQUIRED)

add_executable(contrast main.cpp)
target_link_libraries(contrast PRIVATE OpenCL::OpenCL)
pragmatune_plans(contrast SOURCES contrast.cl)
