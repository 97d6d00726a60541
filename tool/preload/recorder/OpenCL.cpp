// Stands in front of OpenCL's functions for queues, buffers and kernels. A
// buffer's address is its handle.

#include "tool/preload/GpuTypes.h"
#include "tool/preload/recorder/Forward.h"
#include "tool/preload/recorder/Recorder.h"

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#pragma GCC visibility push(default)
#include <CL/cl.h>
#pragma GCC visibility pop

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>

using namespace pragmatune;

namespace {

struct SetArgument {
  std::string Bytes;
  std::size_t LocalBytes = 0;
};

struct KernelState {
  std::string Name;
  std::vector<SetArgument> Arguments;
};

/// OpenCL lets only one thread at a time set a kernel's arguments or launch it.
KernelState &stateOf(cl_kernel Kernel) {
  static std::mutex Lock;
  static auto *const All = new std::map<cl_kernel, KernelState>;
  const std::scoped_lock Held(Lock);
  return (*All)[Kernel];
}

/// While the host has yet to complete one of these, a wait may never end.
std::atomic<int> OpenUserEvents = 0;

template <typename Query> std::string queryText(const Query &Ask) {
  std::size_t Size = 0;
  Ask(0, nullptr, &Size);
  std::string Text(Size, '\0');
  Ask(Size, Text.data(), nullptr);
  Text.resize(std::strlen(Text.c_str()));
  return Text;
}

cl_mem noteBuffer(cl_mem Buffer, std::size_t Size) {
  if (!Buffer)
    return Buffer;
  // Handles lie closer together than their buffers are long.
  Recorder::instance().addHandle(Buffer, Size);
  PRAGMATUNE_NEXT(clSetMemObjectDestructorCallback)(
      Buffer,
      [](cl_mem Gone, void *) { Recorder::instance().removeAllocation(Gone); },
      nullptr);
  return Buffer;
}

struct OpenCLLaunch final : PendingLaunch {
  cl_command_queue Queue;
  cl_kernel Kernel;
  const std::size_t *Offset, *Global, *Local;
  cl_uint WaitCount;
  const cl_event *Waits;
  cl_event *Event;

  int enqueue(cl_event *Done) const {
    return PRAGMATUNE_NEXT(clEnqueueNDRangeKernel)(Queue, Kernel, Dimensions,
                                                   Offset, Global, Local,
                                                   WaitCount, Waits, Done);
  }
  int forward() override { return enqueue(Event); }

  int forwardTimed(std::optional<double> &Milliseconds) override {
    cl_event Own = nullptr, *Done = Event ? Event : &Own;
    if (const int Status = enqueue(Done))
      return Status;
    cl_ulong Start = 0, End = 0;
    if (PRAGMATUNE_NEXT(clWaitForEvents)(1, Done) == CL_SUCCESS) {
      const auto Profile = PRAGMATUNE_NEXT(clGetEventProfilingInfo);
      Profile(*Done, CL_PROFILING_COMMAND_START, sizeof Start, &Start, nullptr);
      Profile(*Done, CL_PROFILING_COMMAND_END, sizeof End, &End, nullptr);
      Milliseconds = static_cast<double>(End - Start) / 1e6;
    }
    if (Own)
      PRAGMATUNE_NEXT(clReleaseEvent)(Own);
    return CL_SUCCESS;
  }

  bool settle() override {
    return OpenUserEvents == 0 &&
           PRAGMATUNE_NEXT(clFinish)(Queue) == CL_SUCCESS &&
           (WaitCount == 0 ||
            PRAGMATUNE_NEXT(clWaitForEvents)(WaitCount, Waits) == CL_SUCCESS);
  }

  bool read(std::uint64_t Address, std::string &Into) override {
    return PRAGMATUNE_NEXT(clEnqueueReadBuffer)(
               Queue, std::bit_cast<cl_mem>(Address), CL_TRUE, 0, Into.size(),
               Into.data(), 0, nullptr, nullptr) == CL_SUCCESS;
  }

  std::string buildOptions() override {
    cl_program Program = nullptr;
    cl_device_id Device = nullptr;
    PRAGMATUNE_NEXT(clGetKernelInfo)(Kernel, CL_KERNEL_PROGRAM, sizeof(void *),
                                     static_cast<void *>(&Program), nullptr);
    PRAGMATUNE_NEXT(clGetCommandQueueInfo)(
        Queue, CL_QUEUE_DEVICE, sizeof(void *), static_cast<void *>(&Device),
        nullptr);
    return queryText([&](std::size_t Size, void *Into, std::size_t *Needed) {
      PRAGMATUNE_NEXT(clGetProgramBuildInfo)(
          Program, Device, CL_PROGRAM_BUILD_OPTIONS, Size, Into, Needed);
    });
  }
};

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

cl_command_queue clCreateCommandQueue(cl_context Context, cl_device_id Device,
                                      cl_command_queue_properties Properties,
                                      cl_int *Status) {
  return PRAGMATUNE_NEXT(clCreateCommandQueue)(
      Context, Device, Properties | CL_QUEUE_PROFILING_ENABLE, Status);
}

cl_command_queue
clCreateCommandQueueWithProperties(cl_context Context, cl_device_id Device,
                                   const cl_queue_properties *Given,
                                   cl_int *Status) {
  std::vector<cl_queue_properties> All{CL_QUEUE_PROPERTIES,
                                       CL_QUEUE_PROFILING_ENABLE};
  for (; Given && Given[0]; Given += 2)
    if (Given[0] == CL_QUEUE_PROPERTIES)
      All[1] |= Given[1];
    else
      All.insert(All.end(), Given, Given + 2);
  All.push_back(0);
  return PRAGMATUNE_NEXT(clCreateCommandQueueWithProperties)(
      Context, Device, All.data(), Status);
}

cl_mem clCreateBuffer(cl_context Context, cl_mem_flags Flags, std::size_t Size,
                      void *Host, cl_int *Status) {
  return noteBuffer(
      PRAGMATUNE_NEXT(clCreateBuffer)(Context, Flags, Size, Host, Status),
      Size);
}

cl_mem clCreateBufferWithProperties(cl_context Context,
                                    const cl_mem_properties *Properties,
                                    cl_mem_flags Flags, std::size_t Size,
                                    void *Host, cl_int *Status) {
  return noteBuffer(PRAGMATUNE_NEXT(clCreateBufferWithProperties)(
                        Context, Properties, Flags, Size, Host, Status),
                    Size);
}

cl_mem clCreateSubBuffer(cl_mem Whole, cl_mem_flags Flags,
                         cl_buffer_create_type Type, const void *Region,
                         cl_int *Status) {
  cl_mem Part =
      PRAGMATUNE_NEXT(clCreateSubBuffer)(Whole, Flags, Type, Region, Status);
  return noteBuffer(
      Part, Part ? static_cast<const cl_buffer_region *>(Region)->size : 0);
}

cl_event clCreateUserEvent(cl_context Context, cl_int *Status) {
  cl_event Event = PRAGMATUNE_NEXT(clCreateUserEvent)(Context, Status);
  OpenUserEvents += Event ? 1 : 0;
  return Event;
}

cl_int clSetUserEventStatus(cl_event Event, cl_int Execution) {
  const cl_int Status = PRAGMATUNE_NEXT(clSetUserEventStatus)(Event, Execution);
  OpenUserEvents -= Status == CL_SUCCESS ? 1 : 0;
  return Status;
}

// A new kernel may get the handle of a released one.
cl_kernel clCreateKernel(cl_program Program, const char *Name, cl_int *Status) {
  cl_kernel Kernel = PRAGMATUNE_NEXT(clCreateKernel)(Program, Name, Status);
  stateOf(Kernel) = {};
  return Kernel;
}

cl_int clCreateKernelsInProgram(cl_program Program, cl_uint Room,
                                cl_kernel *Kernels, cl_uint *Count) {
  cl_uint Made = 0;
  const cl_int Status =
      PRAGMATUNE_NEXT(clCreateKernelsInProgram)(Program, Room, Kernels, &Made);
  for (cl_uint I = 0; Status == CL_SUCCESS && Kernels && I < Made; ++I)
    stateOf(Kernels[I]) = {};
  if (Count && Status == CL_SUCCESS)
    *Count = Made;
  return Status;
}

cl_kernel clCloneKernel(cl_kernel Original, cl_int *Status) {
  cl_kernel Clone = PRAGMATUNE_NEXT(clCloneKernel)(Original, Status);
  stateOf(Clone) = stateOf(Original);
  return Clone;
}

cl_int clSetKernelArg(cl_kernel Kernel, cl_uint Index, std::size_t Size,
                      const void *Value) {
  if (const cl_int Status =
          PRAGMATUNE_NEXT(clSetKernelArg)(Kernel, Index, Size, Value))
    return Status;
  std::vector<SetArgument> &All = stateOf(Kernel).Arguments;
  All.resize(std::max<std::size_t>(All.size(), Index + 1));
  All[Index].Bytes.assign(static_cast<const char *>(Value), Value ? Size : 0);
  All[Index].LocalBytes = Value ? 0 : Size;
  return CL_SUCCESS;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue Queue, cl_kernel Kernel,
                              cl_uint Dimensions, const std::size_t *Offset,
                              const std::size_t *Global,
                              const std::size_t *Local, cl_uint WaitCount,
                              const cl_event *Waits, cl_event *Event) {
  OpenCLLaunch Launch;
  Launch.IsOpenCL = true;
  Launch.Queue = Queue;
  Launch.Kernel = Kernel;
  Launch.Dimensions = Dimensions;
  Launch.Offset = Offset;
  Launch.Global = Global;
  Launch.Local = Local;
  Launch.WaitCount = WaitCount;
  Launch.Waits = Waits;
  Launch.Event = Event;
  if (!Kernel || !Global || Dimensions > Launch.Grid.size())
    return Launch.forward();

  KernelState &State = stateOf(Kernel);
  if (State.Name.empty())
    State.Name =
        queryText([&](std::size_t Size, void *Into, std::size_t *Needed) {
          PRAGMATUNE_NEXT(clGetKernelInfo)(Kernel, CL_KERNEL_FUNCTION_NAME,
                                           Size, Into, Needed);
        });
  Launch.Symbol = State.Name;
  for (const SetArgument &Each : State.Arguments)
    Launch.Arguments.push_back(
        Each.Bytes.empty()
            ? ArgumentView{nullptr, Each.LocalBytes}
            : ArgumentView{Each.Bytes.data(), Each.Bytes.size()});
  for (cl_uint Axis = 0; Axis < Dimensions; ++Axis) {
    Launch.Grid[Axis] = Global[Axis];
    Launch.Block[Axis] = Local ? Local[Axis] : 0;
    if (Offset && Offset[Axis] != 0)
      Launch.Obstacle = "it is launched with a global offset";
  }
  return Recorder::instance().launch(Launch);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
