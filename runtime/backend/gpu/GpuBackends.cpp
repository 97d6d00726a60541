#include "runtime/backend/gpu/GpuBackends.h"

#include "runtime/backend/Architectures.h"
#include "runtime/backend/gpu/Image.h"
#include "runtime/backend/gpu/Timer.h"

namespace pragmatune {
namespace {

/// What follows the colon in an Id, unless that is an architecture.
std::optional<int> ordinalOf(const DeviceInfo &Info) {
  const std::string Rest = Info.Id.substr(Info.Id.find(':') + 1);
  return std::isdigit(Rest[0]) ? std::optional(std::stoi(Rest)) : std::nullopt;
}

class GpuDevice : public Device {
public:
  GpuDevice(Vendor Maker, const DeviceInfo &Info, const DeviceOptions &Options)
      : Info(Info), ColdCache(Options.ColdCache), Ordinal(ordinalOf(Info)),
        Api(Ordinal ? std::optional<GpuDriver>(Maker) : std::nullopt),
        Tools(Maker, Ordinal ? Info.Architecture : Info.Name, Options.Compiler,
              Api && Maker == Vendor::Nvidia ? Api->version() : 0) {
    if (Options.Sanitize)
      fail("--sanitize needs '--device cpu'; on a GPU, run the command under "
           "the vendor's own checker, such as compute-sanitizer");
  }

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
  void finish() override {
    if (const int Fault = Api->Synchronize(nullptr))
      throw VariantFailure(Status::Crashed, Api->describe(Fault));
  }
  double joules() override {
    const Sensor *Meter = timer().sensor();
    if (const std::optional<double> Now =
            Meter ? Meter->joules() : std::nullopt)
      return *Now;
    fail("the energy counter of {} cannot be read", Info.Id);
  }

  /// The first use of either takes hold of the GPU.
  const Context &context() {
    if (!Ordinal)
      fail("{} is an architecture, on which nothing can run", Info.Name);
    if (!Gpu)
      Gpu.emplace(*Api, *Ordinal);
    // Before any variant, so that a GPU that can run nothing is not its fault.
    if (!Clock)
      Clock.emplace(*Gpu, Info, Tools, ColdCache);
    return *Gpu;
  }
  Timer &timer() {
    context();
    return *Clock;
  }

  const DeviceInfo Info;

private:
  bool ColdCache;
  std::optional<int> Ordinal;
  std::optional<GpuDriver> Api;
  Compiler Tools;
  std::optional<Context> Gpu;
  std::optional<Timer> Clock;
};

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
    LaunchTime Taken;
    withLaunch(Shape, Arguments, [&](const auto &Enqueue) {
      Taken = Owner.timer().time(Enqueue);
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
      if (Each.Buffer)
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

/// A device with no usable run-time compiler is still listed, with the reason,
/// since `--compiler` may name another.
std::string describeSoftware(const GpuDriver &Api) {
  const int Version = Api.Maker == Vendor::Nvidia ? Api.version() : 0;
  std::string Tools;
  try {
    Tools = Compiler(Api.Maker, "", "", Version).describe();
  } catch (const Error &Cause) {
    Tools = Cause.what();
  }
  return fmt::format("{}, {}", Api.fileName(), Tools);
}

template <Vendor Maker> std::vector<DeviceInfo> enumerate() {
  const GpuDriver Api(Maker);
  std::vector<DeviceInfo> Devices(Api.start());
  const std::string Software = describeSoftware(Api);
  for (int Ordinal = 0; DeviceInfo &Info : Devices) {
    Info = describeDevice(Api, Ordinal);
    Info.Driver = Software;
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
  Info.Driver = describeSoftware(Api);
  return Info;
}

Backend cudaBackend() {
  return {"cuda", enumerate<Vendor::Nvidia>, open<Vendor::Nvidia>};
}

Backend hipBackend() {
  return {"hip", enumerate<Vendor::Amd>, open<Vendor::Amd>};
}

} // namespace pragmatune
