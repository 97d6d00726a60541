#ifndef PRAGMATUNE_TEST_ONLINE_APPLICATION_H
#define PRAGMATUNE_TEST_ONLINE_APPLICATION_H

#define CL_TARGET_OPENCL_VERSION 120

#include "runtime/support/Error.h"

#include <CL/cl.h>

#include <vector>

namespace pragmatune {

/// An application's own OpenCL objects, on the first device.
class Application {
public:
  Application() {
    cl_platform_id Platform = nullptr;
    check(clGetPlatformIDs(1, &Platform, nullptr));
    check(clGetDeviceIDs(Platform, CL_DEVICE_TYPE_ALL, 1, &Device, nullptr));
    cl_int Code = 0;
    Context = clCreateContext(nullptr, 1, &Device, nullptr, nullptr, &Code);
    check(Code);
    Queue = clCreateCommandQueue(Context, Device, 0, &Code);
    check(Code);
  }
  Application(const Application &) = delete;
  Application &operator=(const Application &) = delete;
  ~Application() {
    clFinish(Queue);
    for (cl_mem Buffer : Buffers)
      clReleaseMemObject(Buffer);
    clReleaseCommandQueue(Queue);
    clReleaseContext(Context);
  }

  static void check(cl_int Code) {
    if (Code != CL_SUCCESS)
      fail("OpenCL gives error {}", Code);
  }

  template <typename T> cl_mem buffer(std::vector<T> Items) {
    cl_int Code = 0;
    Buffers.push_back(clCreateBuffer(Context, CL_MEM_COPY_HOST_PTR,
                                     Items.size() * sizeof(T), Items.data(),
                                     &Code));
    check(Code);
    return Buffers.back();
  }

  template <typename T>
  std::vector<T> read(cl_mem Buffer, std::size_t Count) const {
    std::vector<T> Items(Count);
    check(clEnqueueReadBuffer(Queue, Buffer, CL_TRUE, 0, Count * sizeof(T),
                              Items.data(), 0, nullptr, nullptr));
    return Items;
  }

  cl_device_id Device = nullptr;
  cl_context Context = nullptr;
  cl_command_queue Queue = nullptr;

private:
  std::vector<cl_mem> Buffers;
};

} // namespace pragmatune

#endif
