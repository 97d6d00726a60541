# Everything that builds pragmatune, from conda-forge, for any x86-64 Linux and with no root.
# portable.py installs it, and Toolchain.cmake builds in it.
name: pragmatune-build
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clangxx=22.1
  - clangdev=22.1
  - llvmdev=22.1
  - lld=22.1
  - cmake=4.4
  - ninja
  # The oldest C library on which the result starts.
  - sysroot_linux-64=2.28
  # Users link the runtime with their own C++ library, which must be no older than this one.
  - libgcc-devel_linux-64=12.2
  - libstdcxx-devel_linux-64=12.2
  # The packages carry the next three along, and these builds ask little of the machine.
  - fmt=9.1
  - libboost-devel=1.84
  - libsqlite=3.46
  - tomlplusplus=3.3
  - cli11=2.3
  - eigen=3.4
  - nlohmann_json=3.11
  - opencl-headers
  - xxhash
  - zlib
  - zstd-static
  # Only its header is used. Open MPI 3, 4 and 5 share one binary interface.
  - openmpi=4.1
