#include "tool/record/RecordSession.h"

#include "runtime/support/Error.h"
#include "runtime/support/Process.h"
#include "runtime/support/Text.h"
#include "tool/preload/Channel.h"

#include <algorithm>
#include <cstring>
#include <fmt/format.h>
#include <numeric>
#include <random>
#include <sstream>

namespace pragmatune {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

/// The loader splits its list at spaces, so it gets a link in Folder. That is
/// to the library's folder, where a package has the libraries that it needs.
std::string linkLibrary(const char *Name, const fs::path &Folder) {
  const fs::path Library = fs::read_symlink("/proc/self/exe").parent_path() /
                           "../lib/pragmatune" / Name;
  if (!exists(Library))
    fail("'{}' is missing from this installation",
         Library.lexically_normal().string());
  if (Library.native().find_first_of(" :") == std::string::npos)
    return Library.lexically_normal();
  if (!exists(Folder / "lib"))
    create_directory_symlink(Library.parent_path(), Folder / "lib");
  return Folder / "lib" / Name;
}

/// The static runtime has the driver's name in it, since it loads that itself.
bool hasStaticRuntime(const fs::path &Program) try {
  const std::string Bytes = readFile(Program);
  return Bytes.find(".nvFatBinSegment") != Bytes.npos &&
         Bytes.find("libcuda.so.1") != Bytes.npos &&
         Bytes.find("libcudart.so.") == Bytes.npos &&
         !equivalent(Program, "/proc/self/exe");
} catch (const std::exception &) {
  return false;
}

/// The first launch may also have compiled or loaded the kernel.
double typicalTime(std::span<const double> Times) {
  Times = Times.subspan(Times.size() > 2 ? 1 : 0);
  return Times.empty() ? 0
                       : std::reduce(Times.begin(), Times.end()) /
                             static_cast<double>(Times.size());
}

std::string showExtent(const Extent &Size) {
  if (Size[0] == 0)
    return "any";
  return fmt::format("{}", fmt::join(std::span(Size).first(Size[2] > 1   ? 3
                                                           : Size[1] > 1 ? 2
                                                                         : 1),
                                     "x"));
}

} // namespace

RecordSession::RecordSession(const RecordOptions &Options)
    : Options(Options), Sources(Options.Source, Options.IsOnCpu),
      Channel(
          fmt::format("pragmatune-{}-{}", getpid(), std::random_device()())),
      Listener(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  if (!Options.Output.empty())
    Writer.emplace(Options.Output, Options.MostBytes);
  replaceFile(Scratch.path() / "counters",
              std::string(MostCounters * sizeof(std::uint64_t), '\0'));
  const sockaddr_un Address = channelAddress(Channel);
  if (bind(Listener.get(), reinterpret_cast<const sockaddr *>(&Address),
           sizeof Address) != 0 ||
      listen(Listener.get(), SOMAXCONN) != 0)
    fail("cannot listen for the program's launches: {}", std::strerror(errno));
  Server = std::thread(&RecordSession::serve, this);
}

RecordSession::~RecordSession() { stop(); }

void RecordSession::stop() {
  shutdown(Listener.get(), SHUT_RDWR);
  if (Server.joinable())
    Server.join();
}

std::vector<std::string> RecordSession::environment() const {
  std::string Libraries =
      linkLibrary("libpragmatune-recorder.so", Scratch.path());
  if (Options.IsOnCpu)
    Libraries += ":" + linkLibrary("libpragmatune-cudart.so", Scratch.path());
  if (const std::string Others = environmentVariable("LD_PRELOAD");
      !Others.empty())
    Libraries = Others + ":" + Libraries;
  // AddressSanitizer would refuse to come after these libraries.
  return {"LD_PRELOAD=" + Libraries,
          fmt::format("{}={}", ChannelVariable, Channel),
          "ASAN_OPTIONS=verify_asan_link_order=0:" +
              environmentVariable("ASAN_OPTIONS")};
}

void RecordSession::serve() {
  while (true) {
    const Descriptor Client(
        accept4(Listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (Client.get() < 0 && errno != EINTR && errno != ECONNABORTED)
      return;
    ucred Peer{};
    if (socklen_t Size = sizeof Peer;
        getsockopt(Client.get(), SOL_SOCKET, SO_PEERCRED, &Peer, &Size) != 0 ||
        Peer.uid != geteuid())
      continue;
    try {
      sendMessage(Client.get(),
                  answer(receiveMessage(Client.get()), Client.get()));
    } catch (const std::exception &Failure) {
      sendMessage(Client.get(), {{"error", Failure.what()}});
    }
  }
}

Geometry RecordSession::geometryOf(const json &Request) const {
  Geometry Shape{Request.at("grid"), Request.at("block"),
                 Request.value("dimensions", 3U),
                 Request.value("shared", std::size_t{0})};
  if (OpenCLKernels.contains(Request.at("symbol")) && Shape.Block[0] > 0)
    for (std::size_t Axis = 0; Axis < Shape.Grid.size(); ++Axis)
      Shape.Grid[Axis] = (Shape.Grid[Axis] + Shape.Block[Axis] - 1) /
                         std::max<std::int64_t>(Shape.Block[Axis], 1);
  return Shape;
}

json RecordSession::describeKernel(const std::string &Symbol, bool IsOpenCL) {
  RecordedKernel &Kernel = Kernels[Symbol];
  Kernel.Name = kernelNameOf(Symbol).Name;
  json Reply{{"counters", Scratch.path() / "counters"},
             {"room", Writer ? Options.MostBytes : 0}};
  if (Options.SkipAfter)
    Reply["skip_after"] = *Options.SkipAfter - Clock.seconds();
  if (IsOpenCL)
    OpenCLKernels.insert(Symbol);
  else if (Writer)
    try {
      const KernelSource &Source = Sources.find(Symbol);
      Kernel.File = Source.File;
      Reply["sizes"] = Source.ParameterSizes;
      Reply["variables"] = Source.Variables;
    } catch (const Error &Missing) {
      Kernel.Obstacle = Missing.what();
    }
  return Reply;
}

json RecordSession::capture(const json &Request, int Socket) {
  const auto [Name, Signature] = kernelNameOf(Request.at("symbol"));
  RecordedLaunch Launch{Name, Signature, geometryOf(Request)};
  for (const json &Each : Request.at("arguments"))
    Launch.Arguments.push_back({Each.at("bytes"), Each.at("local")});
  std::istringstream Flags(Request.at("options").get<std::string>());
  Launch.Flags.assign(std::istream_iterator<std::string>(Flags), {});
  std::vector<std::string> Contents;
  for (const json &Each : Request.at("buffers")) {
    Launch.Buffers.push_back(
        {.Variable = Each.value("variable", ""),
         .Address = Each.value("address", std::uint64_t{0}),
         .Changed = Each.value("changed", std::uint64_t{0})});
    std::optional<std::string> Bytes = receiveFrame(Socket);
    if (!Bytes || !Writer)
      return json::object();
    Contents.push_back(std::move(*Bytes));
  }
  RecordedKernel &Kernel = Kernels[Request.at("symbol")];
  try {
    if (Writer)
      Writer->write(std::move(Launch), std::move(Contents));
    ++Kernel.Captures;
  } catch (const Error &Failure) {
    Kernel.Obstacle = Failure.what();
  }
  return json::object();
}

json RecordSession::answer(const json &Request, int Socket) {
  const std::string Kind = Request.at("request");
  if (Kind == "kernel")
    return describeKernel(Request.at("symbol"), Request.at("opencl"));
  if (Kind == "capture")
    return capture(Request, Socket);
  if (Kind == "compile")
    return {{"image", Sources.compile(Request.at("symbol"))}};
  if (Kind == "size" && Sizes.size() < MostCounters) {
    const Geometry Shape = geometryOf(Request);
    Sizes.push_back({Request.at("symbol"), Shape.Grid, Shape.Block});
    return {{"counter", Sizes.size() - 1}};
  }
  if (Kind == "time")
    Sizes.at(Request.at("counter")).Times.push_back(Request.at("ms"));
  else if (Kind == "skip")
    Kernels[Request.at("symbol")].Obstacle = Request.at("reason");
  else if (Kind == "skipping")
    Summary.HasSkipped = true;
  else if (Kind == "refuse" && Summary.Refusal.empty())
    Summary.Refusal = Request.at("message");
  else if (Kind == "process") {
    Programs.insert(Request.at("program"));
    if (const fs::path Tool = Request.at("arguments").at(0).get<std::string>();
        Tool.filename() == "nvcc" || Tool.stem() == "hipcc")
      Summary.Compilations.push_back(Request);
  }
  return {{"done", true}};
}

RecordSummary RecordSession::finish() {
  stop();
  const std::string Counters = readFile(Scratch.path() / "counters");
  std::map<std::string, double> Longest;
  for (std::size_t I = 0; I < Sizes.size(); ++I) {
    const std::uint64_t Launches = pointerAt(Counters, I * sizeof Launches);
    const double Total =
        static_cast<double>(Launches) * typicalTime(Sizes[I].Times);
    RecordedKernel &Kernel = Kernels[Sizes[I].Symbol];
    Kernel.Launches += Launches;
    if (Launches > 0)
      Kernel.Shapes.emplace(Sizes[I].Grid, Sizes[I].Block);
    Kernel.Milliseconds += Total;
    if (double &Most = Longest[Sizes[I].Symbol]; Total >= Most) {
      Most = Total;
      Kernel.Grid = Sizes[I].Grid;
      Kernel.Block = Sizes[I].Block;
    }
  }
  for (const auto &[Symbol, Kernel] : Kernels)
    if (Kernel.Launches > 0)
      Summary.Kernels.push_back(Kernel);
  std::ranges::stable_sort(Summary.Kernels, std::greater(),
                           &RecordedKernel::Milliseconds);
  if (Kernels.empty() && Summary.Refusal.empty() &&
      Summary.Compilations.empty())
    if (const auto Static = std::ranges::find_if(Programs, hasStaticRuntime);
        Static != Programs.end())
      Summary.Refusal =
          fmt::format("'{}' has CUDA's static runtime, whose calls cannot be "
                      "seen; give nvcc "
                      "'-cudart shared', as NVCC_APPEND_FLAGS='-cudart shared' "
                      "does for any build",
                      fs::path(*Static).filename().string());
  return std::move(Summary);
}

std::string formatRanking(const std::vector<RecordedKernel> &Kernels) {
  double Total = 0;
  for (const RecordedKernel &Each : Kernels)
    Total += Each.Milliseconds;
  std::vector<std::vector<std::string>> Rows{
      {"kernel", "share", "time (ms)", "launches", "grid", "block"}};
  for (const RecordedKernel &Each : Kernels)
    Rows.push_back(
        {Each.Name.substr(0, 60),
         fmt::format("{:.0f}%",
                     Total > 0 ? 100 * Each.Milliseconds / Total : 0),
         fmt::format("{:.3f}", Each.Milliseconds),
         std::to_string(Each.Launches), showExtent(Each.Grid),
         showExtent(Each.Block)});
  return formatTable(Rows, "lr");
}

} // namespace pragmatune
