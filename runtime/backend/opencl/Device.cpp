#include "runtime/backend/opencl/Device.h"

#include "runtime/backend/opencl/Join.h"

#include <algorithm>
#include <set>
#include <thread>

namespace pragmatune {

namespace {

template <typename T>
using Handle = std::unique_ptr<std::remove_pointer_t<T>, cl_int (*)(T)>;

/// Outcome is the variant's where Code is an error.
void require(cl_int Code, std::string_view Call, Status Outcome) {
  if (Code != CL_SUCCESS)
    throw VariantFailure(Outcome, describeOpenCLError(Code, Call));
}

/// The context and queue, which memory and kernels share.
struct Session {
  Session(cl_device_id Id, bool IsCpu, DeviceOptions Options)
      : Id(Id), IsCpu(IsCpu), Options(std::move(Options)) {
    cl_int Code = 0;
    Context.reset(Api.CreateContext(nullptr, 1, &Id, nullptr, nullptr, &Code));
    checkOpenCL(Code, "clCreateContext");
    Queue.reset(Api.CreateCommandQueue(Context.get(), Id,
                                       CL_QUEUE_PROFILING_ENABLE, &Code));
    checkOpenCL(Code, "clCreateCommandQueue");
  }

  Handle<cl_mem> createBuffer(std::size_t Bytes) const {
    cl_int Code = 0;
    Handle<cl_mem> Buffer(Api.CreateBuffer(Context.get(), CL_MEM_READ_WRITE,
                                           Bytes, nullptr, &Code),
                          Api.ReleaseMemObject);
    if (Code != CL_SUCCESS)
      throw VariantFailure(
          Status::LaunchFailed,
          fmt::format("the device has no memory for {} more bytes: {}", Bytes,
                      describeOpenCLError(Code, "clCreateBuffer")));
    return Buffer;
  }

  void copy(cl_mem From, cl_mem To, std::size_t Offset,
            std::size_t Bytes) const {
    require(Api.EnqueueCopyBuffer(Queue.get(), From, To, 0, Offset, Bytes, 0,
                                  nullptr, nullptr),
            "clEnqueueCopyBuffer", Status::LaunchFailed);
    require(Api.Finish(Queue.get()), "clFinish", Status::Crashed);
  }

  /// Displaces the cache's contents by copying within a larger buffer.
  void flushCache() {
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
      require(Api.EnqueueWriteBuffer(Queue.get(), Filler.get(), CL_TRUE, 0,
                                     Half, Ones.data(), 0, nullptr, nullptr),
              "clEnqueueWriteBuffer", Status::LaunchFailed);
    }
    copy(Filler.get(), Filler.get(), Half, Half);
  }

  const OpenCLApi &Api = opencl();
  cl_device_id Id;
  bool IsCpu;
  DeviceOptions Options;
  Handle<cl_context> Context{nullptr, Api.ReleaseContext};
  Handle<cl_command_queue> Queue{nullptr, Api.ReleaseCommandQueue};
  Handle<cl_mem> Filler{nullptr, Api.ReleaseMemObject};
};

class OpenCLMemory : public Memory {
public:
  OpenCLMemory(const Session &S, std::size_t Bytes, std::size_t Guard)
      : S(S), Size(Bytes + 2 * Guard), Whole(S.createBuffer(Size)) {
    const cl_buffer_region Region{Guard, Bytes};
    cl_int Code = 0;
    Inner.reset(S.Api.CreateSubBuffer(Whole.get(), CL_MEM_READ_WRITE,
                                      CL_BUFFER_CREATE_TYPE_REGION, &Region,
                                      &Code));
    require(Code, "clCreateSubBuffer", Status::LaunchFailed);
  }

  void write(std::size_t Offset, std::span<const std::byte> From) override {
    require(S.Api.EnqueueWriteBuffer(S.Queue.get(), Whole.get(), CL_TRUE,
                                     Offset, From.size(), From.data(), 0,
                                     nullptr, nullptr),
            "clEnqueueWriteBuffer", Status::LaunchFailed);
  }
  void read(std::size_t Offset, std::span<std::byte> To) override {
    require(S.Api.EnqueueReadBuffer(S.Queue.get(), Whole.get(), CL_TRUE, Offset,
                                    To.size(), To.data(), 0, nullptr, nullptr),
            "clEnqueueReadBuffer", Status::Crashed);
  }
  void copyFrom(const Memory &Other) override {
    S.copy(static_cast<const OpenCLMemory &>(Other).Whole.get(), Whole.get(), 0,
           Size);
  }

  cl_mem visible() const { return Inner.get(); }

private:
  const Session &S;
  std::size_t Size;
  Handle<cl_mem> Whole, Inner{nullptr, S.Api.ReleaseMemObject};
};

struct BuiltProgram {
  std::shared_ptr<std::remove_pointer_t<cl_program>> Program;
  std::string Log;
};

class OpenCLKernel : public Kernel {
public:
  OpenCLKernel(Session &S, BuiltProgram Built, const std::string &Name)
      : S(S), Program(std::move(Built.Program)), Name(Name),
        Log(std::move(Built.Log)) {
    cl_int Code = 0;
    Entry.reset(S.Api.CreateKernel(Program.get(), Name.c_str(), &Code));
    require(Code, "clCreateKernel", Status::CompileFailed);
    Usage.SharedBytes = property<cl_ulong>(CL_KERNEL_LOCAL_MEM_SIZE);
  }

  std::string save() const override {
    // PoCL compiles the kernel once more to give a binary, and keeps a cache of
    // its own.
    if (S.IsCpu)
      return {};
    std::string Binary(query<std::size_t>(S.Api.GetProgramInfo,
                                          "clGetProgramInfo", Program.get(),
                                          CL_PROGRAM_BINARY_SIZES),
                       '\0');
    char *Start = Binary.data();
    checkOpenCL(S.Api.GetProgramInfo(Program.get(), CL_PROGRAM_BINARIES,
                                     sizeof(char *),
                                     static_cast<void *>(&Start), nullptr),
                "clGetProgramInfo");
    return Binary.empty() ? "" : Name + '\n' + Binary;
  }
  Resources resources() const override { return Usage; }
  std::string log() const override { return Log; }
  void setSymbol(const std::string &Symbol,
                 std::span<const std::byte>) override {
    fail("OpenCL cannot set the variable '{}'; pass it as an argument", Symbol);
  }

  LaunchTime launch(const Geometry &Shape,
                    std::span<const KernelArgument> Arguments) override {
    setArguments(Arguments);
    std::array<std::size_t, 3> Global{}, Local{};
    for (std::size_t Axis = 0; Axis < 3; ++Axis) {
      Local[Axis] = Shape.Block[Axis];
      Global[Axis] = Local[Axis] * Shape.Grid[Axis];
    }
    if (S.Options.ColdCache)
      S.flushCache();

    // PoCL generates code for each new work-group size.
    const bool Compiles = S.IsCpu && S.Options.OnLateCompile &&
                          Launched.emplace(Shape.Block, Shape.Grid).second;
    if (Compiles)
      S.Options.OnLateCompile(true);
    cl_event Raw = nullptr;
    require(S.Api.EnqueueNDRangeKernel(S.Queue.get(), Entry.get(),
                                       Shape.Dimensions, nullptr, Global.data(),
                                       Local.data(), 0, nullptr, &Raw),
            "clEnqueueNDRangeKernel", Status::LaunchFailed);
    const Handle<cl_event> Event(Raw, S.Api.ReleaseEvent);
    if (Compiles) {
      awaitStart(Raw);
      S.Options.OnLateCompile(false);
    }
    require(S.Api.WaitForEvents(1, &Raw), "clWaitForEvents", Status::Crashed);
    const auto Stamp = [&](cl_profiling_info When) {
      return query<cl_ulong>(S.Api.GetEventProfilingInfo,
                             "clGetEventProfilingInfo", Raw, When);
    };
    return {
        (Stamp(CL_PROFILING_COMMAND_END) - Stamp(CL_PROFILING_COMMAND_START)) *
        1e-6};
  }

private:
  template <typename T> T property(cl_kernel_work_group_info What) const {
    return query<T>(S.Api.GetKernelWorkGroupInfo, "clGetKernelWorkGroupInfo",
                    Entry.get(), S.Id, What);
  }

  void setArguments(std::span<const KernelArgument> Arguments) {
    std::size_t LocalBytes = *Usage.SharedBytes;
    for (cl_uint I = 0; I < Arguments.size(); ++I) {
      const KernelArgument &A = Arguments[I];
      cl_mem Buffer =
          A.Buffer ? static_cast<const OpenCLMemory *>(A.Buffer)->visible()
                   : nullptr;
      LocalBytes += A.LocalBytes;
      require(Buffer ? S.Api.SetKernelArg(Entry.get(), I, sizeof(cl_mem),
                                          static_cast<void *>(&Buffer))
              : A.Bytes.empty()
                  ? S.Api.SetKernelArg(Entry.get(), I, A.LocalBytes, nullptr)
                  : S.Api.SetKernelArg(Entry.get(), I, A.Bytes.size(),
                                       A.Bytes.data()),
              "clSetKernelArg", Status::LaunchFailed);
    }
    // PoCL aborts where other drivers refuse.
    if (LocalBytes > LocalLimit)
      throw VariantFailure(
          Status::LaunchFailed,
          fmt::format(
              "it needs {} bytes of local memory, and the device has {}",
              LocalBytes, LocalLimit));
  }

  void awaitStart(cl_event Event) const {
    require(S.Api.Flush(S.Queue.get()), "clFlush", Status::Crashed);
    while (query<cl_int>(S.Api.GetEventInfo, "clGetEventInfo", Event,
                         CL_EVENT_COMMAND_EXECUTION_STATUS) > CL_RUNNING)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }

  Session &S;
  decltype(BuiltProgram::Program) Program;
  Handle<cl_kernel> Entry{nullptr, S.Api.ReleaseKernel};
  std::string Name, Log;
  Resources Usage;
  cl_ulong LocalLimit = query<cl_ulong>(S.Api.GetDeviceInfo, "clGetDeviceInfo",
                                        S.Id, CL_DEVICE_LOCAL_MEM_SIZE);
  std::set<std::pair<Extent, Extent>> Launched;
};

/// Drivers split their options at spaces, each in its own way, so macros go
/// into the text.
std::string textOf(const Source &Code) {
  std::string Text;
  for (const std::string &Flag : Code.Flags) {
    const std::size_t Equals = std::min(Flag.find('='), Flag.size());
    if (Flag.starts_with("-D"))
      Text += fmt::format("#define {} {}\n", Flag.substr(2, Equals - 2),
                          Equals < Flag.size() ? Flag.substr(Equals + 1) : "1");
    else if (Flag.starts_with("-U"))
      Text += fmt::format("#undef {}\n", Flag.substr(2));
  }
  return Text + Code.Text;
}

class OpenCLDevice : public Device {
public:
  OpenCLDevice(cl_device_id Id, bool IsCpu, const DeviceOptions &Options)
      : S(Id, IsCpu, Options) {}

  std::unique_ptr<Kernel> compile(const CompileJob &Job) override {
    return std::make_unique<OpenCLKernel>(
        S, build(textOf(Job.Code), Job.Code.Flags), Job.Entry);
  }

  std::vector<std::unique_ptr<Kernel>>
  compileTogether(std::span<const CompileJob> Jobs) override {
    const auto Suffix = [](std::size_t I) { return fmt::format("__v{}", I); };
    std::string Text;
    for (std::size_t I = 0; I < Jobs.size(); ++I) {
      const auto Part = isolated(textOf(Jobs[I].Code), Suffix(I));
      if (!Part)
        return {};
      Text += *Part;
    }
    const BuiltProgram Built = build(Text, Jobs[0].Code.Flags);
    std::vector<std::unique_ptr<Kernel>> Made(Jobs.size());
    for (std::size_t I = 0; I < Jobs.size(); ++I)
      Made[I] =
          std::make_unique<OpenCLKernel>(S, Built, Jobs[I].Entry + Suffix(I));
    return Made;
  }

  std::unique_ptr<Kernel> load(const std::string &Saved) override {
    const std::size_t NameEnd = Saved.find('\n');
    const auto *Start =
        reinterpret_cast<const unsigned char *>(Saved.data()) + NameEnd + 1;
    const std::size_t Length = Saved.size() - NameEnd - 1;
    cl_int Code = 0;
    Handle<cl_program> Program(
        S.Api.CreateProgramWithBinary(S.Context.get(), 1, &S.Id, &Length,
                                      &Start, nullptr, &Code),
        S.Api.ReleaseProgram);
    require(Code, "clCreateProgramWithBinary", Status::CompileFailed);
    return std::make_unique<OpenCLKernel>(S, build(std::move(Program), ""),
                                          Saved.substr(0, NameEnd));
  }

  std::unique_ptr<Memory> allocate(std::size_t Bytes,
                                   std::size_t Guard) override {
    return std::make_unique<OpenCLMemory>(S, Bytes, Guard);
  }

private:
  BuiltProgram build(Handle<cl_program> Program, const std::string &Options) {
    const cl_int Code = S.Api.BuildProgram(Program.get(), 1, &S.Id,
                                           Options.c_str(), nullptr, nullptr);
    const std::string Log =
        queryText(S.Api.GetProgramBuildInfo, "clGetProgramBuildInfo",
                  Program.get(), S.Id, CL_PROGRAM_BUILD_LOG);
    if (Code != CL_SUCCESS && !Log.empty())
      throw VariantFailure(Status::CompileFailed, Log);
    require(Code, "clBuildProgram", Status::CompileFailed);
    return {std::move(Program), Log};
  }

  BuiltProgram build(const std::string &Text,
                     const std::vector<std::string> &Flags) {
    const char *Start = Text.data();
    const std::size_t Length = Text.size();
    cl_int Code = 0;
    Handle<cl_program> Program(S.Api.CreateProgramWithSource(
                                   S.Context.get(), 1, &Start, &Length, &Code),
                               S.Api.ReleaseProgram);
    checkOpenCL(Code, "clCreateProgramWithSource");
    std::string Options;
    for (const std::string &Flag : Flags)
      if (Flag.starts_with("-cl-"))
        Options += Flag + ' ';
    return build(std::move(Program), Options);
  }

  Session S;
};

} // namespace

std::unique_ptr<Device> openOpenCLDevice(cl_device_id Id,
                                         const DeviceInfo &Info,
                                         const DeviceOptions &Options) {
  return std::make_unique<OpenCLDevice>(Id, Info.IsCpu, Options);
}

} // namespace pragmatune
