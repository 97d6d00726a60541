#include "runtime/backend/gpu/GpuDriver.h"

#include "runtime/support/Error.h"

#include <cstring>
#include <thread>

namespace pragmatune {
namespace {

SharedLibrary loadDriver(Vendor Maker) {
  if (Maker == Vendor::Amd) {
    const std::vector<std::string> Names{"libamdhip64.so.7", "libamdhip64.so.6",
                                         "libamdhip64.so.5"};
    if (std::optional<SharedLibrary> Runtime = findLibrary(Maker, Names))
      return *Runtime;
    fail("HIP's runtime, libamdhip64.so.5, .6 or .7, {}",
         whyNoLibrary(Maker, Names));
  }
  try {
    // The toolkit's libcuda.so, with no number, is a stub for linking.
    return SharedLibrary({"libcuda.so.1"});
  } catch (const Error &Cause) {
    fail("the NVIDIA driver is missing: {}", Cause.what());
  }
}

} // namespace

template <typename Function>
void GpuDriver::bind(Function *&Pointer, const char *Cuda, const char *Hip) {
  if (const char *Name = Maker == Vendor::Nvidia ? Cuda : Hip)
    Pointer = Library.get<Function>(Name);
}

// cuda.h renames calls with macros, and the driver keeps the plain names for
// their old meanings, such as 32-bit sizes. So the suffixes here matter.
GpuDriver::GpuDriver(Vendor Maker) : Maker(Maker), Library(loadDriver(Maker)) {
  bind(Initialize, "cuInit", "hipInit");
  bind(Version, "cuDriverGetVersion", "hipRuntimeGetVersion");
  bind(DeviceCount, "cuDeviceGetCount", "hipGetDeviceCount");
  bind(DeviceAt, "cuDeviceGet", "hipDeviceGet");
  bind(DeviceAttribute, "cuDeviceGetAttribute", "hipDeviceGetAttribute");
  bind(DeviceName, "cuDeviceGetName", "hipDeviceGetName");
  bind(DevicePciAddress, "cuDeviceGetPCIBusId", "hipDeviceGetPCIBusId");
  bind(DeviceMemory, "cuDeviceTotalMem_v2", "hipDeviceTotalMem");
  bind(RetainContext, "cuDevicePrimaryCtxRetain", nullptr);
  bind(ReleaseContext, "cuDevicePrimaryCtxRelease_v2", nullptr);
  bind(SetContext, "cuCtxSetCurrent", nullptr);
  bind(SetDevice, nullptr, "hipSetDevice");
  bind(MemoryInfo, "cuMemGetInfo_v2", "hipMemGetInfo");
  bind(Allocate, "cuMemAlloc_v2", "hipMalloc");
  bind(Release, "cuMemFree_v2", "hipFree");
  bind(CopyToDevice, "cuMemcpyHtoD_v2", "hipMemcpyHtoD");
  bind(CopyToHost, "cuMemcpyDtoH_v2", "hipMemcpyDtoH");
  bind(CopyOnDevice, "cuMemcpyDtoDAsync_v2", "hipMemcpyDtoDAsync");
  bind(LoadModule, "cuModuleLoadData", "hipModuleLoadData");
  bind(UnloadModule, "cuModuleUnload", "hipModuleUnload");
  bind(FindFunction, "cuModuleGetFunction", "hipModuleGetFunction");
  bind(FindVariable, "cuModuleGetGlobal_v2", "hipModuleGetGlobal");
  bind(FunctionAttribute, "cuFuncGetAttribute", "hipFuncGetAttribute");
  bind(SetFunctionAttribute, "cuFuncSetAttribute", nullptr);
  bind(Launch, "cuLaunchKernel", "hipModuleLaunchKernel");
  const char *Cooperative = "hipModuleLaunchCooperativeKernel";
  bind(LaunchCooperative, "cuLaunchCooperativeKernel",
       Library.find(Cooperative) ? Cooperative : nullptr);
  bind(Synchronize, "cuStreamSynchronize", "hipStreamSynchronize");
  bind(CreateEvent, "cuEventCreate", "hipEventCreateWithFlags");
  bind(DestroyEvent, "cuEventDestroy_v2", "hipEventDestroy");
  bind(RecordEvent, "cuEventRecord", "hipEventRecord");
  bind(QueryEvent, "cuEventQuery", "hipEventQuery");
  const char *Elapsed = "cuEventElapsedTime_v2"; // From CUDA 12.8 on.
  bind(ElapsedTime, Library.find(Elapsed) ? Elapsed : "cuEventElapsedTime",
       "hipEventElapsedTime");
}

int GpuDriver::start() const {
  constexpr int NoDevice = 100, InvalidDevice = 101; // ROCm 5 gives the second.
  int Count = 0;
  int Status = whenReady([this] { return Initialize(0); });
  if (Status == Success)
    Status = DeviceCount(&Count);
  if (Status != NoDevice && Status != InvalidDevice)
    check(Status, fmt::format("start {}", fileName()));
  if (Count == 0)
    fail("{} finds no {} GPU", fileName(),
         Maker == Vendor::Nvidia ? "NVIDIA" : "AMD");
  return Count;
}

int GpuDriver::device(int Ordinal) const {
  int Device = 0;
  check(DeviceAt(&Device, Ordinal), fmt::format("find GPU {}", Ordinal));
  return Device;
}

std::int64_t GpuDriver::attribute(int Device, Attribute Which) const {
  int Value = 0;
  check(DeviceAttribute(
            &Value, Maker == Vendor::Nvidia ? Which.Cuda : Which.Hip, Device),
        "read the GPU's limits");
  return Value;
}

std::string GpuDriver::architecture(int Device) const {
  if (Maker == Vendor::Nvidia) {
    constexpr Attribute Major{75, 23}, Minor{76, 61};
    return fmt::format("sm_{}{}", attribute(Device, Major),
                       attribute(Device, Minor));
  }
  // Only hipDeviceProp_t::gcnArchName has it. ROCm 6 moved that member and gave
  // the call a new name; in both layouts it is the one text after the card's.
  const char *Newer = "hipGetDevicePropertiesR0600";
  std::string Properties(4096, '\0');
  check(Library.get<int(void *, int)>(
            Library.find(Newer) ? Newer : "hipGetDeviceProperties")(
            Properties.data(), Device),
        "read the GPU's properties");
  constexpr std::size_t OffsetInRocm5 = 396;
  const std::size_t Start = Properties.find("gfx", OffsetInRocm5);
  if (Start == std::string::npos)
    fail("{} does not name the GPU's architecture", fileName());
  // Code built with no features, such as ":xnack-", runs with any.
  return Properties.substr(Start, std::strcspn(&Properties[Start], ":"));
}

std::string GpuDriver::pciAddress(int Device) const {
  char Address[32] = {};
  return DevicePciAddress(Address, sizeof Address - 1, Device) == Success
             ? Address
             : "";
}

int GpuDriver::version() const {
  int Number = 0;
  check(Version(&Number), "read the driver's version");
  return Number;
}

std::string GpuDriver::fileName() const {
  return libraryFile(Library, Maker == Vendor::Nvidia ? "cuInit" : "hipInit")
      .filename();
}

std::string GpuDriver::release() const {
  std::string Name = fileName();
  // Under WSL and on Jetson, every release has this name.
  if (Name != "libcuda.so.1" && Name != "libcuda.so.1.1")
    return Name;
  return fmt::format("{} of {} bytes for CUDA {}", Name,
                     file_size(libraryFile(Library, "cuInit")), version());
}

int GpuDriver::whenReady(const std::function<int()> &Call) {
  constexpr int MpsServerNotReady = 807, MostTries = 50;
  int Status = Call();
  for (int Try = 1; Status == MpsServerNotReady && Try < MostTries; ++Try) {
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    Status = Call();
  }
  return Status;
}

std::string GpuDriver::describe(int Status) const {
  auto Ask = [&](const char *Cuda, const char *Hip) -> std::string {
    const char *Text = nullptr;
    if (Maker == Vendor::Amd)
      Text = Library.get<const char *(int)>(Hip)(Status);
    else if (Library.get<int(int, const char **)>(Cuda)(Status, &Text) != 0)
      Text = nullptr;
    return Text ? Text : fmt::format("error {}", Status);
  };
  std::string Name = Ask("cuGetErrorName", "hipGetErrorName");
  std::string Text = Ask("cuGetErrorString", "hipGetErrorString");
  return Text == Name ? Name : fmt::format("{} ({})", Text, Name);
}

void GpuDriver::check(int Status, std::string_view Doing) const {
  if (Status != Success)
    fail("cannot {}: {}", Doing, describe(Status));
}

} // namespace pragmatune
