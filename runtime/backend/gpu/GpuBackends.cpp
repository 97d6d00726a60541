#include "runtime/backend/gpu/GpuBackends.h"

#include "runtime/backend/Architectures.h"
#include "runtime/backend/gpu/CacheControl.h"
#include "runtime/backend/gpu/ClockHistory.h"
#include "runtime/backend/gpu/Image.h"
#include "runtime/backend/gpu/Sensor.h"
#include "runtime/backend/gpu/TensorMap.h"
#include "runtime/backend/gpu/Timer.h"
#include "runtime/support/Stopwatch.h"

namespace pragmatune {
namespace {

/// What follows the colon in an Id, unless that is an architecture.
std::optional<int> ordinalOf(const DeviceInfo &Info) {
  const std::string Rest = Info.Id.substr(Info.Id.find(':') + 1);
  return std::isdigit(Rest[0]) ? std::optional(std::stoi(Rest)) : std::nullopt;
}

/// What a worker has once it has taken hold of a GPU.
struct OpenGpu {
  OpenGpu(const GpuDriver &Api, int Ordinal, const DeviceInfo &Info,
          Compiler &Tools, bool ColdCache)
      : Gpu(Api, Ordinal), Helper(Gpu, HelperKernel::compile(Tools)),
        Clock(Gpu, Helper), Cache(Gpu, Helper, Info, ColdCache),
        Sensors(Sensor::open(Api.Maker, Api.pciAddress(Gpu.Device))) {}

  Context Gpu;
  HelperKernel Helper;
  Timer Clock;
  CacheControl Cache;
  /// It may be null.
  std::unique_ptr<Sensor> Sensors;
};

class GpuDevice : public Device {
public:
  GpuDevice(Vendor Maker, const DeviceInfo &Info, const DeviceOptions &Options)
      : Info(Info), Options(Options), Ordinal(ordinalOf(Info)),
        Api(Ordinal ? std::optional<GpuDriver>(Maker) : std::nullopt),
        Tools(Maker, Ordinal ? Info.Architecture : Info.Name, Options.Compiler,
              Api && Maker == Vendor::Nvidia ? Api->version() : 0) {}

  std::unique_ptr<Kernel> compile(const CompileJob &Job) override;
  std::string compilerIdentity() const override { return Tools.identity(); }
  std::unique_ptr<Kernel> load(const std::string &Saved) override;
  std::unique_ptr<Memory> allocate(std::size_t Bytes,
                                   std::size_t Guard) override {
    return std::make_unique<GpuMemory>(context(), Bytes, Guard);
  }

  std::unique_ptr<Memory> allocateImage(const ImageFormat &Format) override {
    return createImage(context(), Format);
  }
  TensorMapBytes encodeTensorMap(const Memory &Data, Scalar Kind,
                                 const TensorLayout &Layout) override {
    return pragmatune::encodeTensorMap(
        context(), static_cast<const GpuMemory &>(Data).address(), Kind,
        Layout);
  }
  void warmCache(std::span<const Memory *const> Buffers) override {
    if (!Options.ColdCache)
      opened().Cache.warm(Buffers);
  }
  std::size_t otherProcesses() override {
    const Sensor *Sensors = opened().Sensors.get();
    return std::max<std::size_t>(Sensors ? Sensors->processes() : 0, 1) - 1;
  }

  bool queuesLaunches() const override { return true; }
  void finish() override { context().finish(); }
  LaunchTime timeBatch(const LaunchBatch &Batch) override;
  EnergySensor energySensor() override {
    const Sensor *Sensors = opened().Sensors.get();
    if (!Sensors)
      fail("the energy counter of {} cannot be read", Info.Id);
    return {[=] { return Sensors->joules(); },
            [=] { return Sensors->watts(); }};
  }

  const Context &context() { return opened().Gpu; }

  const DeviceInfo Info;
  const DeviceOptions Options;

private:
  OpenGpu &opened();

  std::optional<int> Ordinal;
  std::optional<GpuDriver> Api;
  Compiler Tools;
  std::optional<OpenGpu> Held;
  ClockHistory History;
  Stopwatch Age;
};

/// The first call takes hold of the GPU and runs our own kernel, so that a GPU
/// that can run nothing is no variant's fault.
OpenGpu &GpuDevice::opened() try {
  if (!Ordinal)
    fail("{} is an architecture, on which nothing can run", Info.Name);
  if (!Held)
    Held.emplace(*Api, *Ordinal, Info, Tools, Options.ColdCache);
  return *Held;
} catch (const VariantFailure &Cause) {
  fail("{} cannot run even a trivial kernel from {}, so the device is wedged "
       "or its driver ({}) is older than the toolkit: {}",
       Info.Id, Tools.describe(), Api->fileName(), Cause.what());
}

LaunchTime GpuDevice::timeBatch(const LaunchBatch &Batch) {
  OpenGpu &Open = opened();
  LaunchBatch Whole = Batch;
  if (Options.ColdCache)
    Whole.Prepare = [&] {
      if (Batch.Prepare)
        Batch.Prepare();
      Open.Cache.flush();
    };
  const double Start = Age.seconds();
  LaunchTime Taken = Open.Clock.time(Whole);
  Taken.Doubt =
      std::max(Taken.Doubt, History.add(Start, Age.seconds(), Taken.ClockMhz));
  if (Taken.Doubt == Disturbance::Slow && Open.Sensors &&
      Open.Sensors->isOverheated())
    Taken.Doubt = Disturbance::Overheated;
  return Taken;
}

class GpuKernel : public Kernel {
public:
  GpuKernel(GpuDevice &Owner, Binary Code)
      : Owner(Owner), Code(std::move(Code)) {}

  std::string save() const override { return saveBinary(Code); }
  Resources resources() const override { return Code.Usage; }
  std::string log() const override { return Code.Log; }

  void setSymbol(const std::string &Name,
                 std::span<const std::byte> Bytes) override {
    loaded().setSymbol(Name, Bytes);
  }

  LaunchTime launch(const Geometry &Shape,
                    std::span<const KernelArgument> Arguments) override {
    // Loading is no part of the launch, and HIP may take long over it.
    if (const auto &Notify = Owner.Options.OnLateCompile; Notify && !OnDevice) {
      Notify(true);
      loaded();
      Notify(false);
    }
    LaunchTime Taken;
    withLaunch(Shape, Arguments, [&](const auto &Enqueue) {
      Taken = Owner.timeBatch({Enqueue});
    });
    return Taken;
  }
  void enqueue(const Geometry &Shape,
               std::span<const KernelArgument> Arguments) override {
    withLaunch(Shape, Arguments, [](const auto &Enqueue) { Enqueue(); });
  }

private:
  /// Use gets a function that does nothing but queue the launch.
  template <typename Function>
  void withLaunch(const Geometry &Shape,
                  std::span<const KernelArgument> Arguments, Function Use) {
    // This also keeps each size within the 32 bits that the driver takes.
    if (std::string Why = whyCannotLaunch(Owner.Info, Code.Usage, Shape);
        !Why.empty())
      throw VariantFailure(Status::LaunchFailed, Why);
    Module &Ready = loaded();
    Ready.prepare(Shape);

    std::vector<DeviceAddress> Addresses(Arguments.size());
    std::vector<void *> Parameters;
    for (const KernelArgument &Each : Arguments) {
      DeviceAddress &Address = Addresses[Parameters.size()];
      if (Each.WithGuards)
        Address = static_cast<const GpuMemory *>(Each.Buffer)->start();
      else if (Each.Buffer)
        Address = static_cast<const GpuObject *>(Each.Buffer)
                      ->argument(Each.AsSurface);
      // The driver only reads a value. One with no bytes is a null pointer.
      if (Each.Bytes.empty())
        Parameters.push_back(&Address);
      else
        Parameters.push_back(const_cast<std::byte *>(Each.Bytes.data()));
    }
    Use([&] { Ready.enqueue(Shape, Parameters); });
  }

  Module &loaded() {
    if (!OnDevice)
      OnDevice.emplace(Owner.context(), Code);
    return *OnDevice;
  }

  GpuDevice &Owner;
  Binary Code;
  std::optional<Module> OnDevice;
};

std::unique_ptr<Kernel> GpuDevice::compile(const CompileJob &Job) {
  return std::make_unique<GpuKernel>(*this, Tools.compile(Job));
}

std::unique_ptr<Kernel> GpuDevice::load(const std::string &Saved) {
  return std::make_unique<GpuKernel>(*this, loadBinary(Saved));
}

DeviceInfo describeDevice(const GpuDriver &Api, int Ordinal) {
  const int Gpu = Api.device(Ordinal);
  char Name[256] = {};
  Api.check(Api.DeviceName(Name, sizeof Name - 1, Gpu), "read the GPU's name");
  std::size_t Bytes = 0;
  Api.check(Api.DeviceMemory(&Bytes, Gpu), "read the GPU's memory size");
  auto Limit = [&](GpuDriver::Attribute Which) {
    return Api.attribute(Gpu, Which);
  };
  // Where the GPU shares the host's memory, that also holds the inputs, the
  // reference and the outputs that are compared with it.
  if (Limit(GpuDriver::Integrated))
    Bytes = Bytes / 5 * 2;
  const std::string Architecture = Api.architecture(Gpu);
  return {
      .Id = fmt::format("{}:{}", Api.Maker == Vendor::Nvidia ? "cuda" : "hip",
                        Ordinal),
      // ROCm has no name for a card that is newer than libdrm's list.
      .Name = Name[0] ? Name : "AMD " + Architecture,
      .Architecture = Architecture,
      .Languages = {Language::CUDA, Language::HIP},
      .WarpSize = Limit(GpuDriver::WarpSize),
      .ComputeUnits = Limit(GpuDriver::ComputeUnits),
      .MaxThreadsPerBlock = Limit(GpuDriver::MaxThreads),
      // A GPU with no opt-in may give 0 for it.
      .SharedMemoryPerBlock =
          std::max(Limit(GpuDriver::MaxShared), Limit(GpuDriver::OptInShared)),
      .MaxBlock = {Limit(GpuDriver::MaxBlock[0]), Limit(GpuDriver::MaxBlock[1]),
                   Limit(GpuDriver::MaxBlock[2])},
      .MemoryBytes = static_cast<std::int64_t>(Bytes),
      .MaxBufferBytes = static_cast<std::int64_t>(Bytes)};
}

/// Fills in the driver and its compiler, and returns that. A device with no
/// usable one is still listed, with the reason, since `--compiler` may name
/// another.
std::optional<Compiler> describeSoftware(const GpuDriver &Api,
                                         DeviceInfo &Info) {
  const int Version = Api.Maker == Vendor::Nvidia ? Api.version() : 0;
  Info.Driver = Api.release() + ", ";
  try {
    Compiler Tools(Api.Maker, Info.Architecture, "", Version);
    Info.Driver += Info.SearchCompiler = Tools.describe();
    return Tools;
  } catch (const Error &Cause) {
    Info.Driver += Cause.what();
    return std::nullopt;
  }
}

template <Vendor Maker> std::vector<DeviceInfo> enumerate() {
  const GpuDriver Api(Maker);
  std::vector<DeviceInfo> Devices(Api.start());
  for (int Ordinal = 0; DeviceInfo &Info : Devices) {
    Info = describeDevice(Api, Ordinal);
    if (const std::optional<Compiler> Tools = describeSoftware(Api, Info))
      Info.ShippingCompiler = Ordinal == 0 ? Tools->describeShipping()
                                           : Devices[0].ShippingCompiler;
    Info.Location = Api.pciAddress(Api.device(Ordinal++));
    const auto Meter = Sensor::open(Maker, Info.Location);
    Info.HasEnergyCounter = Meter && Meter->joules();
  }
  return Devices;
}

template <Vendor Maker>
std::unique_ptr<Device> open(const DeviceInfo &Info,
                             const DeviceOptions &Options) {
  return std::make_unique<GpuDevice>(Maker, Info, Options);
}

} // namespace

DeviceInfo describeGpu(const GpuDriver &Api, int Ordinal) {
  DeviceInfo Info = describeDevice(Api, Ordinal);
  describeSoftware(Api, Info);
  return Info;
}

void chooseCompiler(DeviceInfo &Info, const std::string &Choice) {
  const bool Nvidia = Info.Id.starts_with("cuda:");
  if (Choice.empty() || (!Nvidia && !Info.Id.starts_with("hip:")))
    return;
  Info.ShippingCompiler.clear();
  if (Choice != (Nvidia ? "nvrtc" : "hiprtc"))
    Info.SearchCompiler =
        OfflineCompiler(Nvidia ? Vendor::Nvidia : Vendor::Amd, Choice)
            .describe();
}

Backend cudaBackend() {
  return {"cuda", enumerate<Vendor::Nvidia>, open<Vendor::Nvidia>};
}

Backend hipBackend() {
  return {"hip", enumerate<Vendor::Amd>, open<Vendor::Amd>};
}

} // namespace pragmatune
