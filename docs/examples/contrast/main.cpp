// Filters frames until its kernel is tuned, and checks every one of them.

#define CL_TARGET_OPENCL_VERSION 120

#include "plans.h"

#include <CL/cl.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

static void check(cl_int Code) {
  if (Code != CL_SUCCESS) {
    std::fprintf(stderr, "OpenCL gives error %d\n", Code);
    std::exit(1);
  }
}

int main() {
  constexpr int Side = 1024, LeastFrames = 20;
  constexpr std::size_t Pixels = Side * Side, Bytes = Pixels * sizeof(int);
  cl_platform_id Platform = nullptr;
  cl_device_id Device = nullptr;
  cl_int Code = 0;
  check(clGetPlatformIDs(1, &Platform, nullptr));
  check(clGetDeviceIDs(Platform, CL_DEVICE_TYPE_ALL, 1, &Device, nullptr));
  cl_context Context =
      clCreateContext(nullptr, 1, &Device, nullptr, nullptr, &Code);
  check(Code);
  cl_command_queue Queue = clCreateCommandQueue(Context, Device, 0, &Code);
  check(Code);
  cl_mem Image =
      clCreateBuffer(Context, CL_MEM_READ_WRITE, Bytes, nullptr, &Code);
  check(Code);

  pragmatune::OnlineKernel Contrast(plan_contrast(), {.Share = 0.5});

  std::vector<int> Before(Pixels), After(Pixels);
  std::minstd_rand Random;
  int Frame = 0;
  for (; Frame < LeastFrames || !Contrast.settled(); ++Frame) {
    std::ranges::generate(Before, [&] { return Random() % 256; });
    const int Gain = 2 + Frame % 3;
    check(clEnqueueWriteBuffer(Queue, Image, CL_FALSE, 0, Bytes, Before.data(),
                               0, nullptr, nullptr));
    Contrast(Queue, Side, Gain, Image);
    check(clEnqueueReadBuffer(Queue, Image, CL_TRUE, 0, Bytes, After.data(), 0,
                              nullptr, nullptr));
    for (std::size_t I = 0; I < Pixels; ++I)
      if (After[I] != std::clamp((Before[I] - 128) * Gain + 128, 0, 255)) {
        std::fprintf(stderr, "pixel %zu of frame %d is wrong\n", I, Frame);
        return 1;
      }
  }
  std::printf("%d frames, all right, and now with %s\n", Frame,
              Contrast.configuration().c_str());
}
