if(PRAGMATUNE_PORTABLE)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SYSTEM_NAME linux-${CMAKE_SYSTEM_PROCESSOR})
else()
  set(CPACK_GENERATOR TGZ DEB)
endif()
set(CPACK_PACKAGE_CONTACT "The pragmatune maintainers")
set(CPACK_PACKAGE_DESCRIPTION
  "Finds the fastest correct values for the constants of CUDA, HIP and OpenCL kernels.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# A compiler builds references, and the rest is what pragmatune::runtime links.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "g++, libboost-context-dev, libfmt-dev, libsqlite3-dev, libtomlplusplus-dev, zlib1g-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ocl-icd-libopencl1)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, pocl-opencl-icd")
include(CPack)
