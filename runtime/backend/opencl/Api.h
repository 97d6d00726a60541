// The OpenCL ICD loader, which is loaded at run time.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_OPENCL_API_H
#define PRAGMATUNE_RUNTIME_BACKEND_OPENCL_API_H

#include "runtime/support/SharedLibrary.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <cstdlib>
#include <string_view>

namespace pragmatune {

struct OpenCLApi {
  /// A worker that runs under Oclgrind is told that library's name.
  SharedLibrary Library{{std::getenv("PRAGMATUNE_OPENCL_LIBRARY")
                             ? std::getenv("PRAGMATUNE_OPENCL_LIBRARY")
                             : "libOpenCL.so.1"}};
// NOLINTBEGIN(bugprone-macro-parentheses): it declares Name.
#define PRAGMATUNE_CL(Name)                                                    \
  decltype(&cl##Name) Name = Library.get<decltype(cl##Name)>("cl" #Name)
  // NOLINTEND(bugprone-macro-parentheses)
  PRAGMATUNE_CL(BuildProgram);
  PRAGMATUNE_CL(CreateBuffer);
  PRAGMATUNE_CL(CreateCommandQueue);
  PRAGMATUNE_CL(CreateContext);
  PRAGMATUNE_CL(CreateImage);
  PRAGMATUNE_CL(CreateKernel);
  PRAGMATUNE_CL(CreateProgramWithBinary);
  PRAGMATUNE_CL(CreateProgramWithSource);
  PRAGMATUNE_CL(CreateSampler);
  PRAGMATUNE_CL(CreateSubBuffer);
  PRAGMATUNE_CL(EnqueueCopyBuffer);
  PRAGMATUNE_CL(EnqueueCopyImage);
  PRAGMATUNE_CL(EnqueueMapBuffer);
  PRAGMATUNE_CL(EnqueueNDRangeKernel);
  PRAGMATUNE_CL(EnqueueReadBuffer);
  PRAGMATUNE_CL(EnqueueReadImage);
  PRAGMATUNE_CL(EnqueueUnmapMemObject);
  PRAGMATUNE_CL(EnqueueWriteBuffer);
  PRAGMATUNE_CL(EnqueueWriteImage);
  PRAGMATUNE_CL(Finish);
  PRAGMATUNE_CL(Flush);
  PRAGMATUNE_CL(GetCommandQueueInfo);
  PRAGMATUNE_CL(GetDeviceIDs);
  PRAGMATUNE_CL(GetDeviceInfo);
  PRAGMATUNE_CL(GetEventInfo);
  PRAGMATUNE_CL(GetEventProfilingInfo);
  PRAGMATUNE_CL(GetKernelWorkGroupInfo);
  PRAGMATUNE_CL(GetMemObjectInfo);
  PRAGMATUNE_CL(GetPlatformIDs);
  PRAGMATUNE_CL(GetProgramBuildInfo);
  PRAGMATUNE_CL(GetProgramInfo);
  PRAGMATUNE_CL(ReleaseCommandQueue);
  PRAGMATUNE_CL(ReleaseContext);
  PRAGMATUNE_CL(ReleaseEvent);
  PRAGMATUNE_CL(ReleaseKernel);
  PRAGMATUNE_CL(ReleaseMemObject);
  PRAGMATUNE_CL(ReleaseProgram);
  PRAGMATUNE_CL(ReleaseSampler);
  PRAGMATUNE_CL(RetainContext);
  PRAGMATUNE_CL(SetKernelArg);
  PRAGMATUNE_CL(WaitForEvents);
#undef PRAGMATUNE_CL
};

/// Throws Error where the loader is not installed.
const OpenCLApi &opencl();

/// As in "clCreateKernel gave CL_INVALID_KERNEL_NAME".
std::string describeOpenCLError(cl_int Code, std::string_view Call);
/// Throws Error unless Code is CL_SUCCESS.
void checkOpenCL(cl_int Code, std::string_view Call);

/// The text that a clGet*Info function gives for Subject.
template <typename Function, typename... Ts>
std::string queryText(Function Get, std::string_view Call, Ts... Subject) {
  std::size_t Size = 0;
  checkOpenCL(Get(Subject..., 0, nullptr, &Size), Call);
  std::string Text(Size, '\0');
  if (Size > 0)
    checkOpenCL(Get(Subject..., Size, Text.data(), nullptr), Call);
  Text.erase(Text.find_last_not_of(std::string_view(" \n\0", 3)) + 1);
  return Text.erase(0, Text.find_first_not_of(' '));
}

/// The value that a clGet*Info function gives for Subject.
template <typename T, typename Function, typename... Ts>
T query(Function Get, std::string_view Call, Ts... Subject) {
  T Result{};
  checkOpenCL(Get(Subject..., sizeof(T), static_cast<void *>(&Result), nullptr),
              Call);
  return Result;
}

} // namespace pragmatune

#endif
