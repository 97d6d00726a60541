#include "runtime/backend/Attachment.h"

#include "runtime/backend/opencl/OpenCL.h"
#include "runtime/backend/opencl/Program.h"

namespace pragmatune {
namespace {

template <typename T> T propertyOf(RawQueue Queue, cl_command_queue_info What) {
  return static_cast<T>(
      query<void *>(opencl().GetCommandQueueInfo, "clGetCommandQueueInfo",
                    static_cast<cl_command_queue>(Queue), What));
}

class AttachedKernel : public LoadedKernel {
public:
  AttachedKernel(const Session &S, BuiltProgram Built, const std::string &Name)
      : S(S), Built(std::move(Built)) {
    cl_int Code = 0;
    Entry.reset(
        S.Api.CreateKernel(this->Built.Program.get(), Name.c_str(), &Code));
    checkOpenCL(Code, "clCreateKernel");
  }

  void enqueue(RawQueue Queue, const Geometry &Shape,
               std::span<const RawArgument> Arguments) override {
    start(static_cast<cl_command_queue>(Queue), Shape, Arguments, nullptr);
  }

  void start(cl_command_queue Queue, const Geometry &Shape,
             std::span<const RawArgument> Arguments, cl_event *Event) {
    for (cl_uint I = 0; I < Arguments.size(); ++I)
      checkOpenCL(S.Api.SetKernelArg(Entry.get(), I, Arguments[I].Size,
                                     Arguments[I].Value),
                  "clSetKernelArg");
    S.enqueue(Queue, Entry.get(), Shape, Event);
  }

private:
  const Session &S;
  BuiltProgram Built;
  ClHandle<cl_kernel> Entry{nullptr, S.Api.ReleaseKernel};
};

/// The application's queue may lack profiling or order, so borrowed work goes
/// to a queue of our own.
class OpenCLAttachment : public Attachment {
public:
  explicit OpenCLAttachment(RawQueue Queue)
      : S(propertyOf<cl_device_id>(Queue, CL_QUEUE_DEVICE), false, {},
          propertyOf<cl_context>(Queue, CL_QUEUE_CONTEXT)) {
    Info = describeOpenCLDevice(S.Id);
  }

  std::shared_ptr<LoadedKernel> load(const CompileJob &Job,
                                     const std::string &Saved) override {
    return std::make_shared<AttachedKernel>(
        S,
        Saved.empty() ? buildProgram(S, textOf(Job.Code), Job.Code.Flags)
                      : loadProgram(S, Saved),
        Job.Entry);
  }

  void borrow(RawQueue Queue, const std::function<void()> &Work) override {
    checkOpenCL(S.Api.Finish(static_cast<cl_command_queue>(Queue)), "clFinish");
    Work();
  }

  std::shared_ptr<void> allocate(std::size_t Bytes) override {
    return S.createBuffer(Bytes);
  }

  void copy(RawBuffer To, RawBuffer From, std::size_t Bytes) override {
    S.copy(static_cast<cl_mem>(From), static_cast<cl_mem>(To), 0, Bytes);
  }

  void write(RawBuffer To, std::span<const std::byte> From) override {
    checkOpenCL(S.Api.EnqueueWriteBuffer(S.Queue.get(), static_cast<cl_mem>(To),
                                         CL_TRUE, 0, From.size(), From.data(),
                                         0, nullptr, nullptr),
                "clEnqueueWriteBuffer");
  }

  void read(RawBuffer From, std::span<std::byte> To) override {
    auto *const Buffer = static_cast<cl_mem>(From);
    const auto Size = query<std::size_t>(
        S.Api.GetMemObjectInfo, "clGetMemObjectInfo", Buffer, CL_MEM_SIZE);
    if (Size < To.size())
      fail("it has {} bytes, and its count in args(...) makes {}", Size,
           To.size());
    checkOpenCL(S.Api.EnqueueReadBuffer(S.Queue.get(), Buffer, CL_TRUE, 0,
                                        To.size(), To.data(), 0, nullptr,
                                        nullptr),
                "clEnqueueReadBuffer");
  }

  double time(LoadedKernel &Code, const Geometry &Shape,
              std::span<const RawArgument> Arguments) override {
    cl_event Raw = nullptr;
    static_cast<AttachedKernel &>(Code).start(S.Queue.get(), Shape, Arguments,
                                              &Raw);
    const ClHandle<cl_event> Event(Raw, S.Api.ReleaseEvent);
    checkOpenCL(S.Api.WaitForEvents(1, &Raw), "clWaitForEvents");
    return S.millisecondsOf(Raw);
  }

private:
  Session S;
};

} // namespace

constinit const QueueKind OpenCLQueues{
    [](RawQueue Queue) -> std::array<const void *, 2> {
      return {propertyOf<cl_context>(Queue, CL_QUEUE_CONTEXT),
              propertyOf<cl_device_id>(Queue, CL_QUEUE_DEVICE)};
    },
    [](RawQueue Queue) -> std::unique_ptr<Attachment> {
      return std::make_unique<OpenCLAttachment>(Queue);
    }};

} // namespace pragmatune
