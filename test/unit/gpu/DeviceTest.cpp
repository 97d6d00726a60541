// These run the back ends on the doubles in test/gpu/doubles, with the real
// compilers. They check calls and results, and prove nothing about speed.

#include "runtime/backend/Architectures.h"
#include "runtime/backend/Attachment.h"
#include "runtime/backend/gpu/ClockHistory.h"
#include "runtime/backend/gpu/GpuBackends.h"
#include "runtime/backend/gpu/RuntimeCompiler.h"
#include "runtime/support/Files.h"
#include "test/unit/gpu/Failures.h"

#include <gmock/gmock.h>

namespace pragmatune {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

const CompileJob Scale = {
    Language::CUDA,
    {"scale.cu",
     "__constant__ float Bias[4];"
     "__global__ void scale(int N, float A, float *X) {"
     "  if (threadIdx.x < N) X[threadIdx.x] = A * X[threadIdx.x] + Bias[N]; }"},
    "&scale",
    {"Bias"}};

constexpr std::size_t Guard = 4096;

class OnDouble : public testing::TestWithParam<Vendor> {
protected:
  void SetUp() override {
    const std::filesystem::path Folder = DOUBLES_DIR;
    const std::string Name = either("libcuda.so.1", "libamdhip64.so.7");
    if (!std::filesystem::exists(Folder / Name))
      GTEST_SKIP() << "the double needs " << either("cuda.h", "HIP's headers");
    // The loader gives a library that is loaded already to whoever names it.
    const SharedLibrary Double({Folder / Name});
    const auto Sensors = Folder / either("libnvidia-ml.so.1", "libamd_smi.so");
    HasSensors = std::filesystem::exists(Sensors);
    if (HasSensors)
      const SharedLibrary Loaded({Sensors});
    static const TemporaryDirectory Dump;
    setenv(Variables.emplace_back("PRAGMATUNE_GPU_DUMP").c_str(),
           Dump.path().c_str(), 1);
    unsetenv("ROCM_PATH");
    unsetenv("HIP_PATH");
    if (!RuntimeCompiler::find(GetParam(), 0))
      GTEST_SKIP() << either("NVRTC", "hiprtc") << " is not installed";
    set("LOG", Logs.path() / "calls");
    Info = Tested.Enumerate().at(0);
  }

  void TearDown() override {
    for (const std::string &Name : Variables)
      unsetenv(Name.c_str());
  }

  std::string either(const char *Cuda, const char *Hip) const {
    return GetParam() == Vendor::Nvidia ? Cuda : Hip;
  }

  void set(const std::string &Name, const std::string &Text) {
    setenv(Variables.emplace_back("DOUBLE_" + Name).c_str(), Text.c_str(), 1);
  }

  /// The calls since the last time of asking.
  std::string calls() {
    std::string Text = readFile(Logs.path() / "calls");
    replaceFile(Logs.path() / "calls", "");
    return Text;
  }

  /// Loads what another device compiled, as a runner does.
  void open(const DeviceOptions &Options = {}) {
    static std::map<Vendor, std::string> Saved;
    if (!Saved.contains(GetParam()))
      Saved[GetParam()] = Tested.Open(Info, {})->compile(Scale)->save();
    Gpu = Tested.Open(Info, Options);
    Variant = Gpu->load(Saved[GetParam()]);
    Items = Gpu->allocate(sizeof(float[2]), Guard);
  }

  LaunchTime launch(std::int64_t Threads, std::size_t Shared = 0) {
    const int Count = 2;
    const float Factor = 3;
    const KernelArgument Arguments[] = {
        {.Bytes = std::as_bytes(std::span(&Count, 1))},
        {.Bytes = std::as_bytes(std::span(&Factor, 1))},
        {.Buffer = Items.get()}};
    return Variant->launch({.Block = {Threads, 1, 1}, .DynamicShared = Shared},
                           Arguments);
  }

  std::string failureOfLaunch(std::int64_t Threads, std::size_t Shared = 0) {
    return failureOf([&] { launch(Threads, Shared); });
  }

  const Backend Tested =
      GetParam() == Vendor::Nvidia ? cudaBackend() : hipBackend();
  TemporaryDirectory Logs;
  std::vector<std::string> Variables;
  bool HasSensors = false;
  DeviceInfo Info;
  std::unique_ptr<Device> Gpu;
  std::unique_ptr<Kernel> Variant;
  std::unique_ptr<Memory> Items;
};

TEST_P(OnDouble, DescribesItsDeviceAndCompilesWithNoContext) {
  EXPECT_EQ(Info.Id, either("cuda:0", "hip:0"));
  EXPECT_EQ(Info.Name, either("CUDA test double", "HIP test double"));
  EXPECT_EQ(Info.Architecture, either("sm_90", "gfx90a"));
  EXPECT_THAT(Info.Driver, HasSubstr(either("NVRTC 1", "hiprtc")));
  const bool Nvidia = GetParam() == Vendor::Nvidia;
  EXPECT_EQ(Info.WarpSize, Nvidia ? 32 : 64);
  EXPECT_EQ(Info.SharedMemoryPerBlock, (Nvidia ? 227 : 64) << 10);
  EXPECT_EQ(Info.ComputeUnits, 7);
  EXPECT_EQ(Info.MaxThreadsPerBlock, 1024);
  EXPECT_THAT(Info.MaxBlock, ElementsAre(1024, 512, 64));
  EXPECT_EQ(Info.MemoryBytes, 256 << 20);
  EXPECT_THAT(calls(), Not(HasSubstr(either("Ctx", "SetDevice"))));

  EXPECT_GT(Tested.Open(Info, {})->compile(Scale)->resources().Registers, 0);
  EXPECT_EQ(calls(), either("cuDriverGetVersion\n", ""));

  Gpu = Tested.Open(describeArchitecture(Info.Architecture), {});
  EXPECT_THAT(failureOf([&] { Gpu->allocate(1, 0); }),
              HasSubstr("is an architecture, on which nothing can run"));
  EXPECT_EQ(calls(), "");
}

TEST_P(OnDouble, ImagesAreDescribedAsTheVendorsHeadersSay) {
  open();
  const ImageFormat Format{
      {3, 2}, Scalar::Int16, 2, {Sampling::Mirror, true, true, true}};
  const std::array<std::int16_t, 12> Pixels{1, 2, 3, 4,  5,  6,
                                            7, 8, 9, 10, 11, 12};
  const auto First = Gpu->allocateImage(Format),
             From = Gpu->allocateImage(Format), To = Gpu->allocateImage(Format);
  First->write(0, std::as_bytes(std::span(Pixels)));
  From->copyFrom(*First);
  const KernelArgument Arguments[] = {{.Buffer = From.get()},
                                      {.Buffer = To.get(), .AsSurface = true}};
  Gpu->compile({Language::CUDA,
                {"k.cu", "__global__ void transfer(void **From, void **To) {"
                         "  for (int I = 0; I < 6; ++I) ((int *)*To)[I] = "
                         "((int *)*From)[I]; }"},
                "&transfer"})
      ->launch({}, Arguments);
  std::array<std::int16_t, 12> After{};
  To->read(0, std::as_writable_bytes(std::span(After)));
  EXPECT_EQ(After, Pixels);
  EXPECT_THAT(calls(),
              AllOf(HasSubstr("(texture mirror linear normalized fraction)"),
                    HasSubstr("(surface)")));
}

TEST_P(OnDouble, CountsEnergyWhereTheSensorDoes) {
  if (!HasSensors)
    GTEST_SKIP() << "the double needs " << either("nvml.h", "amdsmi.h");
  EXPECT_FALSE(Info.HasEnergyCounter);
  set("ENERGY", "1");
  Info = Tested.Enumerate().at(0);
  EXPECT_TRUE(Info.HasEnergyCounter);
  open();
  const EnergySensor Sensor = Gpu->energySensor();
  const double Before = Sensor.Joules().value_or(0);
  launch(256);
  EXPECT_NEAR(Sensor.Joules().value_or(0) - Before, 0.117, 0.002);
  set("WATTS", "250");
  EXPECT_EQ(Sensor.Watts(), 250);
  EXPECT_EQ(Gpu->otherProcesses(), 0U);
  set("PROCESSES", "3");
  EXPECT_EQ(Gpu->otherProcesses(), 2U);
}

TEST_P(OnDouble, AnApplicationsStreamIsBorrowed) {
  open();
  const auto Attached =
      (GetParam() == Vendor::Nvidia ? CudaStreams : HipStreams).Attach(nullptr);
  EXPECT_EQ(Attached->Info.Driver, Info.Driver);
  EXPECT_FALSE(Attached->isCapturing(nullptr));
  EXPECT_TRUE(
      Attached->isCapturing(std::bit_cast<RawQueue>(std::uintptr_t{0xCA})));
  const auto Code = Attached->load(Scale, Variant->save());
  std::array<float, 2> Values{1, 2};
  Attached->borrow(nullptr, [&] {
    const auto First = Attached->allocate(sizeof Values),
               Second = Attached->allocate(sizeof Values);
    Attached->write(First.get(), std::as_bytes(std::span(Values)));
    RawBuffer Address = Second.get();
    Attached->copy(Address, First.get(), sizeof Values);
    const int Count = 2;
    const float Factor = 3;
    const RawArgument Arguments[] = {
        {&Count, sizeof Count},
        {&Factor, sizeof Factor},
        {static_cast<void *>(&Address), sizeof Address}};
    // That leaves out the 50 us in which an idle device waits for the host.
    EXPECT_NEAR(Attached->time(*Code, {.Block = {128, 1, 1}}, Arguments), 0.1,
                1e-5);
    Attached->read(Address, std::as_writable_bytes(std::span(Values)));
  });
  EXPECT_THAT(Values, ElementsAre(3, 6));
}

TEST_P(OnDouble, PassesArgumentsAndTimesTheKernelAlone) {
  open();
  const float Before[] = {1, 2};
  const std::unique_ptr<Memory> Pristine = Gpu->allocate(sizeof Before, Guard);
  Pristine->write(Guard, std::as_bytes(std::span(Before)));
  Items->copyFrom(*Pristine);
  const LaunchTime Time = launch(128);
  float After[4] = {};
  Items->read(Guard - sizeof(float), std::as_writable_bytes(std::span(After)));
  EXPECT_THAT(After, ElementsAre(0, 3, 6, 0));
  // The double's events add 3 us, and a launch on an idle device 50.
  EXPECT_NEAR(Time.Milliseconds, 0.1, 1e-5);
  EXPECT_EQ(Time.ClockMhz, 1500);
  EXPECT_EQ(Time.Doubt, Disturbance::Idle);
  EXPECT_THAT(calls(), Not(HasSubstr("(reads")));

  Variant->setSymbol("Bias", std::as_bytes(std::span(After)));
  EXPECT_THAT(calls(), AllOf(HasSubstr("GetGlobal"), HasSubstr("HtoD")));
  EXPECT_EQ(failureOf([&] {
              Variant->setSymbol("Bias", std::vector<std::byte>(17));
            }),
            "launch_failed: 'Bias' holds 16 bytes, and is given 17");
}

TEST_P(OnDouble, DoubtsSlowAndLateSamples) {
  open();
  const auto WarmDoubt = [&] {
    Disturbance Doubt = Disturbance::Idle;
    while (Doubt == Disturbance::Idle)
      Doubt = launch(128).Doubt;
    return Doubt;
  };
  EXPECT_EQ(WarmDoubt(), Disturbance::None);
  set("MHZ", "900");
  EXPECT_EQ(WarmDoubt(), Disturbance::Slow);
  EXPECT_EQ(launch(128).ClockMhz, 900);
  set("HOT", "1");
  EXPECT_EQ(WarmDoubt(), HasSensors && GetParam() == Vendor::Nvidia
                             ? Disturbance::Overheated
                             : Disturbance::Slow);
  set("MHZ", "1500");
  set("LATE", "1");
  EXPECT_EQ(WarmDoubt(), Disturbance::Late);
}

TEST_P(OnDouble, SharedMemoryIsNotCountedTwice) {
  set("INTEGRATED", "1");
  EXPECT_LT(Tested.Enumerate().at(0).MemoryBytes, Info.MemoryBytes / 2);
}

TEST_P(OnDouble, AnMpsServerThatIsStartingIsWaitedFor) {
  set("FAIL", either("cuInit:807", "hipInit:807"));
  set("ONCE", "1");
  EXPECT_EQ(failureOf(Tested.Enumerate), "none");
}

TEST_P(OnDouble, OurFailuresAreNotLeftForTheApplication) {
  if (GetParam() == Vendor::Nvidia)
    GTEST_SKIP() << "CUDA's driver keeps no last error";
  open();
  auto *TakeError =
      SharedLibrary({"libamdhip64.so.7"}).get<int()>("hipGetLastError");
  const auto Attached = HipStreams.Attach(nullptr);
  TakeError();
  EXPECT_THAT(failureOf([&] {
                Attached->borrow(nullptr, [&] { Attached->allocate(1 << 30); });
              }),
              HasSubstr("cannot allocate"));
  EXPECT_EQ(TakeError(), 0);
}

TEST_P(OnDouble, FlushesTheCacheOutsideTheTime) {
  open({.ColdCache = true});
  EXPECT_NEAR(launch(128).Milliseconds, 0.1, 1e-5);
  EXPECT_THAT(calls(), HasSubstr("(reads 16777216 bytes)"));
}

TEST_P(OnDouble, TellsARefusedLaunchFromAFault) {
  set("THREADS", "512");
  open();
  EXPECT_EQ(failureOfLaunch(128, 60 << 10), "none");
  EXPECT_THAT(failureOfLaunch(128, 228 << 10),
              AllOf(StartsWith("launch_failed"), HasSubstr("shared memory")));
  EXPECT_THAT(failureOfLaunch(1024),
              AllOf(StartsWith("launch_failed"), HasSubstr("allow 512")));
  set("FAIL", either("cuLaunchKernel:701", "hipModuleLaunchKernel:701"));
  EXPECT_EQ(failureOfLaunch(128),
            "launch_failed: cannot launch the kernel: error 701");
  set("FAIL", "");
  EXPECT_EQ(failureOfLaunch(128), "none");

  EXPECT_EQ(failureOf([&] { Gpu->allocate(300 << 20, 0); }),
            "fatal: out of device memory: a buffer needs 300 MiB, and 255 of "
            "the GPU's 256 MiB are free");

  set("CRASH", "64");
  const std::string Fault = either("crashed: CUDA_ERROR_ILLEGAL_ADDRESS",
                                   "crashed: hipErrorIllegalAddress");
  EXPECT_EQ(failureOfLaunch(64), Fault);
  EXPECT_EQ(failureOfLaunch(128), Fault);
  EXPECT_EQ(failureOf([&] { Gpu->allocate(1, 0); }), Fault);
}

TEST_P(OnDouble, NamesWhatIsWrongWithTheDriver) {
  set("FAIL", either("cuModuleLoadData:209", "hipModuleLoadData:209"));
  EXPECT_THAT(failureOf([&] { open(); }),
              AllOf(StartsWith("fatal"), HasSubstr("older than the toolkit")));
  set("FAIL", either("cuInit:100", "hipInit:101"));
  EXPECT_THAT(failureOf(Tested.Enumerate),
              HasSubstr(either("finds no NVIDIA GPU", "finds no AMD GPU")));
  set("FAIL", either("cuInit:803", "hipInit:803"));
  EXPECT_THAT(failureOf(Tested.Enumerate),
              AllOf(HasSubstr("cannot start lib"), HasSubstr("error 803")));
}

INSTANTIATE_TEST_SUITE_P(Gpu, OnDouble,
                         testing::Values(Vendor::Nvidia, Vendor::Amd),
                         [](const auto &Test) {
                           return Test.param == Vendor::Nvidia ? "cuda" : "hip";
                         });

TEST(ClockHistory, DoubtsSamplesUntilTheDeviceIsWarmAndItsClockUsual) {
  ClockHistory History;
  double Now = 0;
  const auto CountOf = [&](Disturbance Doubt, double Mhz) {
    int Count = 0;
    for (; Count < 100; ++Count, Now += 0.03)
      if (History.add(Now, Now + 0.03, Mhz) != Doubt)
        break;
    return Count;
  };
  EXPECT_EQ(CountOf(Disturbance::Idle, 1700), 4);
  EXPECT_EQ(CountOf(Disturbance::None, 1680), 100);
  EXPECT_THAT(CountOf(Disturbance::Slow, 1200),
              AllOf(testing::Gt(3), testing::Lt(15)));
  Now += 5;
  EXPECT_EQ(CountOf(Disturbance::Idle, 1200), 4);
  EXPECT_EQ(History.add(Now + 5, Now + 7, 1250), Disturbance::None);
}

} // namespace
} // namespace pragmatune
