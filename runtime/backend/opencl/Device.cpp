#include "runtime/backend/opencl/Device.h"

#include "runtime/backend/opencl/Image.h"
#include "runtime/backend/opencl/Join.h"
#include "runtime/backend/opencl/Program.h"

#include <algorithm>
#include <map>
#include <set>
#include <thread>

namespace pragmatune {

namespace {

class OpenCLMemory : public OpenCLObject {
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
  void inspect(std::size_t Offset, std::size_t Bytes,
               const ByteReader &Look) override {
    if (!S.IsCpu || S.Options.Sanitize || Bytes == 0)
      return Memory::inspect(Offset, Bytes, Look);
    cl_int Code = 0;
    void *Start =
        S.Api.EnqueueMapBuffer(S.Queue.get(), Whole.get(), CL_TRUE, CL_MAP_READ,
                               Offset, Bytes, 0, nullptr, nullptr, &Code);
    require(Code, "clEnqueueMapBuffer", Status::Crashed);
    // If unmapping fails, so does the queue's next command.
    const std::shared_ptr<void> Mapped(Start, [this](void *Address) {
      S.Api.EnqueueUnmapMemObject(S.Queue.get(), Whole.get(), Address, 0,
                                  nullptr, nullptr);
    });
    Look({static_cast<const std::byte *>(Start), Bytes});
  }
  void copyFrom(const Memory &Other) override {
    S.copy(static_cast<const OpenCLMemory &>(Other).Whole.get(), Whole.get(), 0,
           Size);
  }

  cl_mem visible() const override { return Inner.get(); }
  cl_mem whole() const { return Whole.get(); }

private:
  const Session &S;
  std::size_t Size;
  ClHandle<cl_mem> Whole, Inner{nullptr, S.Api.ReleaseMemObject};
};

/// Keeps its guards on the host, so that Oclgrind knows where the buffer ends.
class ExactMemory : public OpenCLObject {
public:
  ExactMemory(const Session &S, std::size_t Bytes, std::size_t Guard)
      : Data(S, Bytes, 0), Size(Bytes), Guard(Guard), Guards(2 * Guard) {}

  /// Each access lies within the data, or within one guard.
  void write(std::size_t Offset, std::span<const std::byte> From) override {
    if (Offset - Guard < Size)
      Data.write(Offset - Guard, From);
    else
      std::ranges::copy(From, guardAt(Offset));
  }
  void read(std::size_t Offset, std::span<std::byte> To) override {
    if (Offset - Guard < Size)
      Data.read(Offset - Guard, To);
    else
      std::copy_n(guardAt(Offset), To.size(), To.begin());
  }
  void copyFrom(const Memory &Other) override {
    Data.copyFrom(static_cast<const ExactMemory &>(Other).Data);
    Guards = static_cast<const ExactMemory &>(Other).Guards;
  }

  cl_mem visible() const override { return Data.whole(); }

private:
  std::byte *guardAt(std::size_t Offset) {
    return &Guards[Offset < Guard ? Offset : Offset - Size];
  }

  OpenCLMemory Data;
  std::size_t Size, Guard;
  std::vector<std::byte> Guards;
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

    if (S.Options.ColdCache)
      S.flushCache();

    // PoCL generates code for each new work-group size. Oclgrind generates
    // none, and its whole run would pass for compiling.
    const bool Compiles = S.IsCpu && !S.Options.Sanitize &&
                          S.Options.OnLateCompile &&
                          Launched.emplace(Shape.Block, Shape.Grid).second;
    if (Compiles)
      S.Options.OnLateCompile(true);
    cl_event Raw = nullptr;
    S.enqueue(S.Queue.get(), Entry.get(), Shape, &Raw);
    const ClHandle<cl_event> Event(Raw, S.Api.ReleaseEvent);
    if (Compiles) {
      awaitStart(Raw);
      S.Options.OnLateCompile(false);
    }
    require(S.Api.WaitForEvents(1, &Raw), "clWaitForEvents", Status::Crashed);
    return {S.millisecondsOf(Raw)};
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
          A.WithGuards ? static_cast<const OpenCLMemory *>(A.Buffer)->whole()
          : A.Buffer   ? static_cast<const OpenCLObject *>(A.Buffer)->visible()
                       : nullptr;
      LocalBytes += A.LocalBytes;
      if (A.Sampler) {
        cl_sampler Sampler = (Samplers[I] = createSampler(S, *A.Sampler)).get();
        require(S.Api.SetKernelArg(Entry.get(), I, sizeof(cl_sampler),
                                   static_cast<void *>(&Sampler)),
                "clSetKernelArg", Status::LaunchFailed);
        continue;
      }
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
  ClHandle<cl_kernel> Entry{nullptr, S.Api.ReleaseKernel};
  std::string Name, Log;
  Resources Usage;
  cl_ulong LocalLimit = query<cl_ulong>(S.Api.GetDeviceInfo, "clGetDeviceInfo",
                                        S.Id, CL_DEVICE_LOCAL_MEM_SIZE);
  std::set<std::pair<Extent, Extent>> Launched;
  std::map<cl_uint, std::shared_ptr<std::remove_pointer_t<cl_sampler>>>
      Samplers;
};

class OpenCLDevice : public Device {
public:
  OpenCLDevice(cl_device_id Id, bool IsCpu, const DeviceOptions &Options)
      : S(Id, IsCpu, Options) {}

  std::unique_ptr<Kernel> compile(const CompileJob &Job) override {
    return std::make_unique<OpenCLKernel>(
        S, buildProgram(S, textOf(Job.Code), Job.Code.Flags), Job.Entry);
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
    const BuiltProgram Built = buildProgram(S, Text, Jobs[0].Code.Flags);
    std::vector<std::unique_ptr<Kernel>> Made(Jobs.size());
    for (std::size_t I = 0; I < Jobs.size(); ++I)
      Made[I] =
          std::make_unique<OpenCLKernel>(S, Built, Jobs[I].Entry + Suffix(I));
    return Made;
  }

  std::unique_ptr<Kernel> load(const std::string &Saved) override {
    return std::make_unique<OpenCLKernel>(S, loadProgram(S, Saved),
                                          Saved.substr(0, Saved.find('\n')));
  }

  std::unique_ptr<Memory> allocate(std::size_t Bytes,
                                   std::size_t Guard) override {
    if (S.Options.Sanitize && Bytes > 1)
      return std::make_unique<ExactMemory>(S, Bytes, Guard);
    return std::make_unique<OpenCLMemory>(S, Bytes, Guard);
  }
  std::unique_ptr<Memory> allocateImage(const ImageFormat &Format) override {
    return createImage(S, Format);
  }

private:
  Session S;
};

} // namespace

std::unique_ptr<Device> openOpenCLDevice(cl_device_id Id,
                                         const DeviceInfo &Info,
                                         const DeviceOptions &Options) {
  return std::make_unique<OpenCLDevice>(Id, Info.IsCpu, Options);
}

} // namespace pragmatune
