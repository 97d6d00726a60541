cmake_minimum_required(VERSION 3.25)
project(reconstruction CXX)

if(NOT TARGET pragmatune::runtime)
  find_package(pragmatune REQUIRED COMPONENTS tool runtime)
endif()
find_package(CUDAToolkit REQUIRED)

add_executable(reconstruction main.cpp)
target_link_libraries(reconstruction PRIVATE CUDA::cudart_static)
pragmatune_plans(reconstruction SOURCES ../../../kernels/fourier3d/fourier3d.cu)
