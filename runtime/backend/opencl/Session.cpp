#include "runtime/backend/opencl/Session.h"

#include <algorithm>

namespace pragmatune {

void require(cl_int Code, std::string_view Call, Status Outcome) {
  if (Code != CL_SUCCESS)
    throw VariantFailure(Outcome, describeOpenCLError(Code, Call));
}

Session::Session(cl_device_id Id, bool IsCpu, DeviceOptions Options,
                 cl_context Given)
    : Id(Id), IsCpu(IsCpu), Options(std::move(Options)) {
  cl_int Code = Given ? Api.RetainContext(Given) : CL_SUCCESS;
  checkOpenCL(Code, "clRetainContext");
  Context.reset(
      Given ? Given
            : Api.CreateContext(nullptr, 1, &Id, nullptr, nullptr, &Code));
  checkOpenCL(Code, "clCreateContext");
  Queue.reset(Api.CreateCommandQueue(Context.get(), Id,
                                     CL_QUEUE_PROFILING_ENABLE, &Code));
  checkOpenCL(Code, "clCreateCommandQueue");
}

ClHandle<cl_mem> Session::createBuffer(std::size_t Bytes) const {
  cl_int Code = 0;
  ClHandle<cl_mem> Buffer(
      Api.CreateBuffer(Context.get(), CL_MEM_READ_WRITE, Bytes, nullptr, &Code),
      Api.ReleaseMemObject);
  if (Code != CL_SUCCESS)
    throw VariantFailure(
        Status::LaunchFailed,
        fmt::format("the device has no memory for {} more bytes: {}", Bytes,
                    describeOpenCLError(Code, "clCreateBuffer")));
  return Buffer;
}

void Session::copy(cl_mem From, cl_mem To, std::size_t Offset,
                   std::size_t Bytes) const {
  require(Api.EnqueueCopyBuffer(Queue.get(), From, To, 0, Offset, Bytes, 0,
                                nullptr, nullptr),
          "clEnqueueCopyBuffer", Status::LaunchFailed);
  require(Api.Finish(Queue.get()), "clFinish", Status::Crashed);
}

void Session::enqueue(cl_command_queue On, cl_kernel Entry,
                      const Geometry &Shape, cl_event *Event) const {
  std::array<std::size_t, 3> Global{}, Local{};
  for (std::size_t Axis = 0; Axis < 3; ++Axis) {
    Local[Axis] = Shape.Block[Axis];
    Global[Axis] = Local[Axis] * Shape.Grid[Axis];
  }
  require(Api.EnqueueNDRangeKernel(On, Entry, Shape.Dimensions, nullptr,
                                   Global.data(), Local.data(), 0, nullptr,
                                   Event),
          "clEnqueueNDRangeKernel", Status::LaunchFailed);
}

void Session::flushCache() {
  // Some drivers report their first-level cache, and no L2 is known to pass
  // this.
  constexpr cl_ulong AtLeast = 64 << 20, AtMost = 256 << 20;
  const std::size_t Half =
      std::clamp(query<cl_ulong>(Api.GetDeviceInfo, "clGetDeviceInfo", Id,
                                 CL_DEVICE_GLOBAL_MEM_CACHE_SIZE),
                 AtLeast, AtMost);
  if (!Filler) {
    Filler = createBuffer(2 * Half);
    // Pages that were never written all share one line of the cache.
    const std::vector<char> Ones(Half, 1);
    require(Api.EnqueueWriteBuffer(Queue.get(), Filler.get(), CL_TRUE, 0, Half,
                                   Ones.data(), 0, nullptr, nullptr),
            "clEnqueueWriteBuffer", Status::LaunchFailed);
  }
  copy(Filler.get(), Filler.get(), Half, Half);
}

double Session::millisecondsOf(cl_event Event) const {
  const auto Stamp = [&](cl_profiling_info When) {
    return query<cl_ulong>(Api.GetEventProfilingInfo, "clGetEventProfilingInfo",
                           Event, When);
  };
  return (Stamp(CL_PROFILING_COMMAND_END) - Stamp(CL_PROFILING_COMMAND_START)) *
         1e-6;
}

} // namespace pragmatune
