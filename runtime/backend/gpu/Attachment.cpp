#include "runtime/backend/Attachment.h"

#include "runtime/backend/gpu/GpuBackends.h"
#include "runtime/backend/gpu/Timer.h"

#include <algorithm>
#include <bit>
#include <mutex>

namespace pragmatune {
namespace {

/// The calls that only an application's streams need.
struct StreamDriver : GpuDriver {
  explicit StreamDriver(Vendor Maker) : GpuDriver(Maker) { start(); }

  /// As a runtime's first call would, it gives a thread with no context the
  /// primary one of the first GPU.
  void *currentContext() const {
    void *Current = nullptr;
    check(GetContext(&Current), "find the current context");
    if (!Current) {
      check(RetainContext(&Current, device(0)), "open GPU 0");
      check(SetContext(Current), "open GPU 0");
    }
    return Current;
  }

  int currentDevice() const {
    int Current = 0;
    check(GetDevice(&Current), "find the current GPU");
    return Current;
  }

  int (*GetContext)(void **) = Maker == Vendor::Nvidia
                                   ? lookUp<int(void **)>("cuCtxGetCurrent",
                                                          nullptr)
                                   : nullptr;
  int (*GetDevice)(int *) = lookUp<int(int *)>("cuCtxGetDevice",
                                               "hipGetDevice");
  int (*IsCapturing)(void *, int *) =
      lookUp<int(void *, int *)>("cuStreamIsCapturing", "hipStreamIsCapturing");
  int (*ExchangeCaptureMode)(int *) =
      lookUp<int(int *)>("cuThreadExchangeStreamCaptureMode",
                         "hipThreadExchangeStreamCaptureMode");
  using Copy = int(const void *To, const void *From, std::size_t, void *Stream);
  Copy *StreamToDevice =
      lookUp<Copy>("cuMemcpyHtoDAsync_v2", "hipMemcpyHtoDAsync");
  Copy *StreamToHost =
      lookUp<Copy>("cuMemcpyDtoHAsync_v2", "hipMemcpyDtoHAsync");
  /// From ROCm 7 on, a thread keeps a failure until it asks for it.
  int (*TakeError)() = Maker == Vendor::Amd
                           ? lookUp<int()>(nullptr, "hipGetLastError")
                           : nullptr;
  int (*PeekAtError)() = Maker == Vendor::Amd
                             ? lookUp<int()>(nullptr, "hipPeekAtLastError")
                             : nullptr;
};

/// It is never destroyed, since a static kernel may need it at exit.
template <Vendor Maker> const StreamDriver &driver() {
  static const auto *Api = new StreamDriver(Maker);
  return *Api;
}

/// Makes the application's context current on any thread, and lets that thread
/// allocate and wait while another captures a graph. A failure here shows in
/// the calls that follow.
class ContextGuard {
public:
  ContextGuard(const StreamDriver &Api, void *Wanted, int Device)
      : Api(Api), OwnsErrors(Api.PeekAtError && Api.PeekAtError() == 0) {
    if (Api.GetContext) {
      Api.GetContext(&ContextBefore);
      Api.SetContext(Wanted);
    } else {
      Api.GetDevice(&DeviceBefore);
      Api.SetDevice(Device);
    }
    Api.ExchangeCaptureMode(&Mode);
  }
  ContextGuard(const ContextGuard &) = delete;
  ContextGuard &operator=(const ContextGuard &) = delete;

  ~ContextGuard() {
    Api.ExchangeCaptureMode(&Mode);
    if (Api.GetContext)
      Api.SetContext(ContextBefore);
    else
      Api.SetDevice(DeviceBefore);
    if (OwnsErrors)
      Api.TakeError();
  }

private:
  static constexpr int Relaxed = 2;

  const StreamDriver &Api;
  /// The thread had no failure pending, so any that it has later is ours.
  bool OwnsErrors;
  void *ContextBefore = nullptr;
  int DeviceBefore = 0, Mode = Relaxed;
};

class AttachedKernel : public LoadedKernel {
public:
  AttachedKernel(const Context &Gpu, Binary Given)
      : Code(std::move(Given)), Loaded(Gpu, Code) {}

  void enqueue(RawQueue Queue, const Geometry &Shape,
               std::span<const RawArgument> Arguments) override {
    Parameters.resize(Arguments.size());
    std::ranges::transform(
        Arguments, Parameters.begin(),
        [](const RawArgument &A) { return const_cast<void *>(A.Value); });
    Loaded.prepare(Shape);
    Loaded.enqueue(Shape, Parameters, Queue);
  }

private:
  Binary Code;
  Module Loaded;
  std::vector<void *> Parameters;
};

class GpuAttachment : public Attachment {
public:
  explicit GpuAttachment(const StreamDriver &Api)
      : Api(Api), Own(Api.GetContext ? Api.currentContext() : nullptr),
        Gpu(Api, Context::Borrowed{Api.currentDevice()}) {
    Info = describeGpu(Api, Gpu.Device);
    HasAddresses = true;
    try {
      Tools.emplace(Api.Maker, Info.Architecture, "",
                    Api.Maker == Vendor::Nvidia ? Api.version() : 0);
    } catch (const Error &Cause) {
      WhyNoCompiler = Cause.what();
    }
  }

  GpuAttachment(const GpuAttachment &) = delete;
  GpuAttachment &operator=(const GpuAttachment &) = delete;
  ~GpuAttachment() override {
    const ContextGuard Here = visit();
    Clock.reset();
    Helper.reset();
  }

  std::shared_ptr<LoadedKernel> load(const CompileJob &Job,
                                     const std::string &Saved) override {
    Binary Code = Saved.empty() ? compile(Job) : loadBinary(Saved);
    const ContextGuard Here = visit();
    // Here it costs the application's calls less than in time.
    if (Tools && !Saved.empty())
      loadHelper();
    return {new AttachedKernel(Gpu, std::move(Code)),
            [this](LoadedKernel *Old) {
              const ContextGuard Here = visit();
              delete Old;
            }};
  }

  bool isCapturing(RawQueue Queue) override {
    // The default stream gives an error while another one captures.
    int State = 0;
    return Api.IsCapturing(Queue, &State) != GpuDriver::Success || State != 0;
  }

  void borrow(RawQueue Queue, const std::function<void()> &Work) override {
    const ContextGuard Here = visit();
    Stream = Queue;
    finish();
    Work();
  }

  std::shared_ptr<void> allocate(std::size_t Bytes) override {
    DeviceAddress Address = 0;
    Api.check(Api.Allocate(&Address, Bytes), "allocate device memory");
    return {std::bit_cast<void *>(Address), [this, Address](void *) {
              const ContextGuard Here = visit();
              Api.Release(Address);
            }};
  }

  void copy(RawBuffer To, RawBuffer From, std::size_t Bytes) override {
    Api.check(Api.CopyOnDevice(std::bit_cast<DeviceAddress>(To),
                               std::bit_cast<DeviceAddress>(From), Bytes,
                               Stream),
              "copy on the GPU");
  }

  void write(RawBuffer To, std::span<const std::byte> From) override {
    Api.check(Api.StreamToDevice(To, From.data(), From.size(), Stream),
              "copy to the GPU");
    finish();
  }

  void read(RawBuffer From, std::span<std::byte> To) override {
    Api.check(Api.StreamToHost(To.data(), From, To.size(), Stream),
              "copy from the GPU");
    finish();
  }

  double time(LoadedKernel &Code, const Geometry &Shape,
              std::span<const RawArgument> Arguments) override {
    if (!Clock)
      Clock.emplace(Gpu, loadHelper(), Stream);
    return Clock
        ->time({[&] { Code.enqueue(Stream, Shape, Arguments); }}, Stream)
        .Milliseconds;
  }

private:
  ContextGuard visit() const { return {Api, Own, Gpu.Device}; }

  void finish() const {
    Api.check(Api.Synchronize(Stream), "wait for the stream");
  }

  Binary compile(const CompileJob &Job) {
    if (!Tools)
      throw Error(WhyNoCompiler);
    const std::scoped_lock Lock(Compiling);
    return Tools->compile(Job);
  }

  const HelperKernel &loadHelper() {
    std::call_once(HelperLoaded, [this] {
      if (!Tools)
        throw Error(WhyNoCompiler);
      const std::scoped_lock Lock(Compiling);
      Helper.emplace(Gpu, HelperKernel::compile(*Tools));
    });
    return *Helper;
  }

  const StreamDriver &Api;
  /// Null in HIP, which has only a current device.
  void *Own;
  Context Gpu;
  std::optional<Compiler> Tools;
  std::mutex Compiling;
  std::once_flag HelperLoaded;
  std::optional<HelperKernel> Helper;
  std::optional<Timer> Clock;
  RawQueue Stream = nullptr;
};

template <Vendor Maker> std::unique_ptr<Attachment> attach(RawQueue) {
  return std::make_unique<GpuAttachment>(driver<Maker>());
}

} // namespace

constinit const QueueKind CudaStreams{
    [](RawQueue) -> std::array<const void *, 2> {
      return {driver<Vendor::Nvidia>().currentContext()};
    },
    attach<Vendor::Nvidia>};

constinit const QueueKind HipStreams{
    [](RawQueue) -> std::array<const void *, 2> {
      return {nullptr, std::bit_cast<void *>(std::intptr_t{
                           driver<Vendor::Amd>().currentDevice()})};
    },
    attach<Vendor::Amd>};

} // namespace pragmatune
