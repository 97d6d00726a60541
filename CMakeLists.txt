cmake_minimum_required(VERSION 3.25)
project(pragmatune VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Tunes GPU kernels from inside their source")

option(PRAGMATUNE_BUILD_TOOL "Build the pragmatune command, which needs Clang 22" ON)
option(PRAGMATUNE_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(PRAGMATUNE_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
include(GNUInstallDirs)

# Clang 22 reports a deprecated call inside libstdc++ 12's std::stable_sort.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Wno-deprecated-declarations
  $<$<BOOL:${PRAGMATUNE_WERROR}>:-Werror>)

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
  # A precompiled header records absolute paths, so checkouts cannot share it.
  set(PCH_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
endif()

function(precompile_headers Target Header)
  target_precompile_headers(${Target} PRIVATE ${Header})
  target_compile_options(${Target} PRIVATE
    "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
  if(PCH_LAUNCHER)
    set_target_properties(${Target} PROPERTIES CXX_COMPILER_LAUNCHER "${PCH_LAUNCHER}")
  endif()
endfunction()

add_subdirectory(runtime)
if(PRAGMATUNE_BUILD_TOOL)
  add_subdirectory(pragmas)
  add_subdirectory(tool)
endif()
include(tool/cmake/Install.cmake)
if(PRAGMATUNE_PORTABLE)
  include(tool/package/Portable.cmake)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(tool/cmake/Package.cmake)
endif()
if(PRAGMATUNE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
