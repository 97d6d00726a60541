# Builds in the environment of environment.yml, so that the result starts on any
# Linux with glibc 2.28 and keeps no tie to that environment.
if(NOT EXISTS "$ENV{CONDA_PREFIX}/bin/clang++")
  message(FATAL_ERROR "Activate the environment of ${CMAKE_CURRENT_LIST_DIR}/environment.yml first")
endif()
set(PRAGMATUNE_PORTABLE ON)
set(CMAKE_C_COMPILER $ENV{CONDA_PREFIX}/bin/clang)
set(CMAKE_CXX_COMPILER $ENV{CONDA_PREFIX}/bin/clang++)
set(CMAKE_SYSROOT $ENV{CONDA_PREFIX}/x86_64-conda-linux-gnu/sysroot)
set(CMAKE_PREFIX_PATH $ENV{CONDA_PREFIX})
set(CMAKE_IGNORE_PREFIX_PATH /usr /usr/local /usr/lib/llvm-22)
set(CMAKE_INSTALL_LIBDIR lib CACHE PATH "Object code libraries")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "Flags of a release build")
set(ZLIB_USE_STATIC_LIBS ON)
# LLVM looks for it, for a part that we do not link.
set(CMAKE_DISABLE_FIND_PACKAGE_LibXml2 ON)
# The build runs the tool, to write its man page.
set(CMAKE_BUILD_RPATH $ENV{CONDA_PREFIX}/lib)

# Clang's default configuration would put the environment on the run path.
set(CMAKE_C_FLAGS_INIT --no-default-config)
set(CMAKE_CXX_FLAGS_INIT --no-default-config)
# The machine's C++ library may be too old for us, and one of ours that drivers
# could see may be too old for them.
foreach(Kind EXE MODULE SHARED)
  set(CMAKE_${Kind}_LINKER_FLAGS_INIT
    "-fuse-ld=lld -static-libstdc++ -pthread \"-L$ENV{CONDA_PREFIX}/lib\"")
endforeach()
