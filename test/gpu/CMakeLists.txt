# Doubles of the vendors' libraries, built from the vendors' own headers where
# those are installed. Tests put this folder on LD_LIBRARY_PATH.
set(DOUBLES_DIR ${CMAKE_CURRENT_BINARY_DIR}/lib)
find_path(CUDA_INCLUDE_DIR cuda.h
  HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES include)
find_path(NVML_INCLUDE_DIR nvml.h
  HINTS ${CUDA_INCLUDE_DIR} ${PROJECT_SOURCE_DIR}/build/nvml/nvidia/cu13/include)
find_path(HIP_INCLUDE_DIR hip/hip_runtime_api.h
  HINTS ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES include)
find_path(AMD_SMI_INCLUDE_DIR amd_smi/amdsmi.h HINTS ${HIP_INCLUDE_DIR})

# The back end calls them through its own, simpler types.
add_compile_options(-O0 -fno-sanitize=function)
add_library(gpu_simulator OBJECT doubles/Emulation.cpp doubles/Simulator.cpp)
target_link_libraries(gpu_simulator PUBLIC pragmatune_runtime pragmatune_internal)
add_custom_target(gpu-doubles)

function(add_double Name File Source Headers)
  if(NOT Headers)
    message(STATUS "The vendor's header for ${File} was not found, so it gets no double")
    return()
  endif()
  add_library(${Name} SHARED doubles/${Source})
  target_include_directories(${Name} SYSTEM PRIVATE ${Headers})
  target_compile_definitions(${Name} PRIVATE __HIP_PLATFORM_AMD__)
  target_link_libraries(${Name} PRIVATE gpu_simulator)
  # Each has a simulator of its own.
  target_link_options(${Name} PRIVATE LINKER:-Bsymbolic)
  set_target_properties(${Name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${File} SUFFIX "" LIBRARY_OUTPUT_DIRECTORY ${DOUBLES_DIR})
  add_dependencies(gpu-doubles ${Name})
endfunction()

add_double(cuda_double libcuda.so.1 CudaDouble.cpp ${CUDA_INCLUDE_DIR})
add_double(nvml_double libnvidia-ml.so.1 NvmlDouble.cpp ${NVML_INCLUDE_DIR})
add_double(hip_double libamdhip64.so.7 HipDouble.cpp ${HIP_INCLUDE_DIR})
add_double(amd_smi_double libamd_smi.so AmdSmiDouble.cpp ${AMD_SMI_INCLUDE_DIR})

add_dependencies(gpu-tests gpu-doubles)
target_compile_definitions(gpu-tests PRIVATE DOUBLES_DIR="${DOUBLES_DIR}")
