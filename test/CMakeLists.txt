find_package(Eigen3 REQUIRED NO_MODULE)
find_package(GTest REQUIRED)
find_package(ZLIB REQUIRED)

# One program per folder of unit/, so that an edit relinks and reruns little.
function(add_unit_tests Folder Library)
  file(GLOB Sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/test/unit/${Folder}/*.cpp)
  if(NOT Sources)
    message(FATAL_ERROR "The suite test/unit/${Folder} is listed, but has no source")
  endif()
  add_executable(${Folder}-tests ${Sources})
  target_link_libraries(${Folder}-tests PRIVATE
    ${Library} pragmatune_internal GTest::gmock GTest::gtest_main)
  target_compile_options(${Folder}-tests PRIVATE -O0)
  precompile_headers(${Folder}-tests ${PROJECT_SOURCE_DIR}/test/unit/TestHeaders.h)
  add_test(NAME unit.${Folder} COMMAND ${Folder}-tests --gtest_brief=1)
  set_tests_properties(unit.${Folder} PROPERTIES
    ENVIRONMENT XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache)
endfunction()

foreach(Folder analysis backend check cluster exec measure plan program search space store support tune)
  add_unit_tests(${Folder} pragmatune_runtime)
endforeach()
target_sources(cluster-tests PRIVATE ${PROJECT_SOURCE_DIR}/runtime/cluster/NoMpi.cpp)
target_link_libraries(search-tests PRIVATE Eigen3::Eigen)
target_link_libraries(measure-tests PRIVATE ZLIB::ZLIB)

add_unit_tests(gpu pragmatune_runtime)
add_subdirectory(gpu)

add_executable(cpu-device-bench EXCLUDE_FROM_ALL bench/CpuDevice.cpp)
target_link_libraries(cpu-device-bench PRIVATE pragmatune_runtime pragmatune_internal)
add_executable(fill-bench EXCLUDE_FROM_ALL bench/Fill.cpp)
target_link_libraries(fill-bench PRIVATE pragmatune_runtime pragmatune_internal)
add_executable(search-cost-bench EXCLUDE_FROM_ALL bench/SearchCost.cpp)
target_link_libraries(search-cost-bench PRIVATE pragmatune_runtime pragmatune_internal)
add_executable(scaling-bench EXCLUDE_FROM_ALL bench/Scaling.cpp)
target_link_libraries(scaling-bench PRIVATE pragmatune_runtime pragmatune_internal)
add_executable(rank-rate-bench EXCLUDE_FROM_ALL bench/RankRate.cpp)
target_link_libraries(rank-rate-bench PRIVATE pragmatune_runtime pragmatune_internal)
add_executable(host-loops-bench EXCLUDE_FROM_ALL bench/kernels/HostLoops.cpp)
target_compile_features(host-loops-bench PRIVATE cxx_std_20)
target_compile_options(host-loops-bench PRIVATE -O3 -march=native -ffast-math -fno-builtin)

if(PRAGMATUNE_BUILD_TOOL)
  add_unit_tests(pragmas pragmatune_pragmas)
  target_sources(pragmas-tests PRIVATE
    ${PROJECT_SOURCE_DIR}/tool/rewrite/Rewrite.cpp ${PROJECT_SOURCE_DIR}/tool/rewrite/WorkSizes.cpp)

  add_executable(cut-kernels EXCLUDE_FROM_ALL bench/CutKernels.cpp)
  target_link_libraries(cut-kernels PRIVATE pragmatune_pragmas)

  if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    add_subdirectory(fuzz)
  endif()

  option(PRAGMATUNE_TEST_APPLICATIONS "Build the applications that tune as they run" ON)
  if(PRAGMATUNE_TEST_APPLICATIONS)
    add_subdirectory(online)
  endif()

  find_program(LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
  configure_file(lit/lit.site.cfg.py.in lit/lit.site.cfg.py @ONLY)
  add_test(NAME lit COMMAND ${LIT} --succinct --verbose --show-unsupported
    --no-progress-bar ${CMAKE_CURRENT_BINARY_DIR}/lit)
  set_tests_properties(lit PROPERTIES TIMEOUT 3000)
endif()
