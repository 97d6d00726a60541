include(Embed.cmake)

find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenCLHeaders REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

# What the runtime, the tool and the tests all compile against.
add_library(pragmatune_internal INTERFACE)
target_include_directories(pragmatune_internal INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(pragmatune_internal INTERFACE
  CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
target_compile_definitions(pragmatune_internal INTERFACE
  PRAGMATUNE_VERSION="${PROJECT_VERSION}")

file(GLOB_RECURSE SOURCES CONFIGURE_DEPENDS *.cpp)
# Only MPI's header is needed here: the library is loaded at run time.
find_package(MPI QUIET COMPONENTS C)
if(MPI_C_FOUND AND NOT MPI_C_LIBRARIES)
  # The compiler is MPI's own wrapper, so CMake has listed nothing.
  find_library(MPI_WRAPPED_LIBRARY NAMES mpi mpich HINTS ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES} REQUIRED)
  find_path(MPI_WRAPPED_INCLUDE_DIR mpi.h HINTS ${CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES} REQUIRED)
  set(MPI_C_LIBRARIES ${MPI_WRAPPED_LIBRARY})
  set(MPI_C_INCLUDE_DIRS ${MPI_WRAPPED_INCLUDE_DIR})
endif()
if(MPI_C_FOUND)
  list(FILTER SOURCES EXCLUDE REGEX /NoMpi.cpp$)
  list(GET MPI_C_LIBRARIES 0 MPI_LIBRARY_PATH)
  list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE MPI_INCLUDE_OPTIONS)
  set_source_files_properties(cluster/Mpi.cpp PROPERTIES COMPILE_OPTIONS "${MPI_INCLUDE_OPTIONS}"
    COMPILE_DEFINITIONS PRAGMATUNE_MPI_LIBRARY="${MPI_LIBRARY_PATH}")
else()
  message(STATUS "MPI was not found, so --mpi will be refused")
  list(FILTER SOURCES EXCLUDE REGEX /Mpi.cpp$)
endif()
add_library(pragmatune_runtime STATIC ${SOURCES})
add_library(pragmatune::runtime ALIAS pragmatune_runtime)
set_target_properties(pragmatune_runtime PROPERTIES EXPORT_NAME runtime)
target_compile_features(pragmatune_runtime PUBLIC cxx_std_20)
target_include_directories(pragmatune_runtime
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(pragmatune_runtime PRIVATE
  $<BUILD_INTERFACE:pragmatune_internal>
  $<BUILD_INTERFACE:Eigen3::Eigen>
  $<BUILD_INTERFACE:OpenCL::Headers>
  fmt::fmt
  SQLite::SQLite3
  tomlplusplus::tomlplusplus
  ZLIB::ZLIB
  ${CMAKE_DL_LIBS})
precompile_headers(pragmatune_runtime support/CommonHeaders.h)

embed_folder(pragmatune_runtime publicHeaders include)

# The cpu device compiles each variant with this prelude, and runs it on fibers.
embed_folder(pragmatune_runtime cpuPrelude backend/cpu/prelude)
find_package(Boost REQUIRED COMPONENTS context)
find_package(Threads REQUIRED)
target_link_libraries(pragmatune_runtime PRIVATE Boost::context Threads::Threads)
embed_folder(pragmatune_runtime gpuHeaders backend/gpu/headers)
# A fiber's last frames never return, so AddressSanitizer's marks on its stack would outlive them.
if(CMAKE_CXX_FLAGS_DEBUG MATCHES -fsanitize)
  set_source_files_properties(backend/cpu/Block.cpp PROPERTIES COMPILE_OPTIONS "-mllvm;-asan-stack=0")
endif()
