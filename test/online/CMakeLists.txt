# Applications that tune as they run. The tool writes their plans.
find_package(OpenCL REQUIRED)

add_unit_tests(online pragmatune_runtime)
target_link_libraries(online-tests PRIVATE OpenCL::OpenCL)
pragmatune_plans(online-tests SOURCES kernels.cl)

add_executable(online-on-double OnDouble.cpp)
target_link_libraries(online-on-double PRIVATE pragmatune_internal)
pragmatune_plans(online-on-double SOURCES scale.cu)

add_executable(online-bench ../bench/Online.cpp)
target_link_libraries(online-bench PRIVATE pragmatune_internal OpenCL::OpenCL)
pragmatune_plans(online-bench SOURCES ../bench/online.cl)

add_subdirectory(${PROJECT_SOURCE_DIR}/docs/examples/contrast contrast)
find_package(CUDAToolkit QUIET)
if(TARGET CUDA::cudart_static)
  add_subdirectory(${PROJECT_SOURCE_DIR}/docs/examples/reconstruction reconstruction)
  # The acceptance run takes it along in the bundle.
  set_target_properties(reconstruction PROPERTIES INSTALL_RPATH $ORIGIN/../lib/pragmatune)
  install(TARGETS reconstruction RUNTIME COMPONENT acceptance EXCLUDE_FROM_ALL)
endif()
