#include "tool/preload/recorder/Recorder.h"

#include "tool/preload/Channel.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <climits>
#include <cstring>
#include <fcntl.h>
#include <numeric>
#include <pthread.h>
#include <sys/mman.h>
#include <utility>

namespace pragmatune {
namespace {

using nlohmann::json;

/// Beyond this many sizes of a kernel, only a much larger one is told apart.
constexpr std::size_t MostSizes = 8;
/// Of one size, these launches are captured, and a few with other arguments.
constexpr std::array<std::uint64_t, 3> CapturedLaunches{1, 2, 16};
constexpr std::size_t MostCapturesOfSize = 5;
/// A buffer up to this size may hold structs with pointers.
constexpr std::size_t MostSearchedBytes = 4096;

std::string_view bytesOf(ArgumentView Argument) {
  return {static_cast<const char *>(Argument.Data),
          Argument.Data ? Argument.Size : 0};
}

std::size_t countChanges(std::string_view Before, std::string_view After) {
  return std::transform_reduce(Before.begin(), Before.end(), After.begin(),
                               std::size_t{0}, std::plus(),
                               std::not_equal_to());
}

/// `record` learns of each process, to find compilers and static runtimes.
[[gnu::constructor]] void announceProcess(int Count, char **Words) {
  const int Before = errno;
  std::array<char, PATH_MAX> Program{}, Folder{};
  if (readlink("/proc/self/exe", Program.data(), Program.size() - 1) > 0 &&
      getcwd(Folder.data(), Folder.size()))
    askRecord({{"request", "process"},
               {"program", Program.data()},
               {"directory", Folder.data()},
               {"arguments", std::vector<std::string>(Words, Words + Count)}});
  errno = Before;
}

} // namespace

Recorder &Recorder::instance() {
  static Recorder *const Only = [] {
    const auto Unlock = [] { instance().Lock.unlock(); };
    pthread_atfork([] { instance().Lock.lock(); }, Unlock, Unlock);
    return new Recorder;
  }();
  return *Only;
}

void Recorder::addAllocation(const void *Address, std::size_t Size) {
  const std::scoped_lock Held(Lock);
  if (Address && Size > 0)
    Live[reinterpret_cast<std::uintptr_t>(Address)] = Size;
}

void Recorder::addHandle(const void *Handle, std::size_t Size) {
  const std::scoped_lock Held(Lock);
  Handles[reinterpret_cast<std::uintptr_t>(Handle)] = Size;
}

void Recorder::removeAllocation(const void *Address) {
  const std::scoped_lock Held(Lock);
  Live.erase(reinterpret_cast<std::uintptr_t>(Address));
  Handles.erase(reinterpret_cast<std::uintptr_t>(Address));
}

/// Any word may be a pointer here. The kernel's types decide later.
void Recorder::findPointers(std::string_view Bytes, Allocations &Found) const {
  for (std::uint64_t Word = 0; Bytes.size() >= sizeof Word;
       Bytes.remove_prefix(sizeof Word)) {
    std::memcpy(&Word, Bytes.data(), sizeof Word);
    if (const auto Handle = Handles.find(Word); Handle != Handles.end())
      Found.insert(*Handle);
    if (const auto After = Live.upper_bound(Word); After != Live.begin())
      if (const auto &[Start, Size] = *std::prev(After); Word - Start < Size)
        Found.emplace(Start, Size);
  }
}

Recorder::Kernel &Recorder::kernelOf(const PendingLaunch &Launch) {
  const auto [Known, IsNew] = Kernels.try_emplace(Launch.Symbol);
  if (!IsNew)
    return Known->second;
  const auto Asked = std::chrono::steady_clock::now();
  const json Reply = askRecord({{"request", "kernel"},
                                {"symbol", Launch.Symbol},
                                {"opencl", Launch.IsOpenCL}});
  if (Reply.contains("sizes"))
    Known->second.ParameterSizes =
        Reply["sizes"].get<std::vector<std::size_t>>();
  Known->second.Variables =
      Reply.value("variables", std::vector<std::string>());
  if (!SkipFrom && Reply.contains("skip_after"))
    SkipFrom = Asked +
               std::chrono::duration<double>(Reply["skip_after"].get<double>());
  if (!Counters && Reply.contains("counters")) {
    MostCaptureBytes = Reply["room"];
    const int File =
        open(Reply["counters"].get<std::string>().c_str(), O_RDWR | O_CLOEXEC);
    if (void *Mapped = mmap(nullptr, MostCounters * sizeof *Counters,
                            PROT_READ | PROT_WRITE, MAP_SHARED, File, 0);
        Mapped != MAP_FAILED)
      Counters = static_cast<std::uint64_t *>(Mapped);
    close(File);
  }
  return Known->second;
}

/// A size is a geometry and the sizes of the buffers.
Recorder::LaunchSize *Recorder::sizeOf(Kernel &Owner,
                                       const PendingLaunch &Launch) {
  std::vector<std::uint64_t> Key{Launch.Shared};
  std::uint64_t Threads = 1;
  for (std::size_t Axis = 0; Axis < Launch.Grid.size(); ++Axis) {
    Key.insert(Key.end(), {Launch.Grid[Axis], Launch.Block[Axis]});
    Threads *= Launch.Grid[Axis] * (Launch.IsOpenCL ? 1 : Launch.Block[Axis]);
  }
  for (const ArgumentView &Argument : Launch.Arguments) {
    Allocations Found;
    findPointers(bytesOf(Argument), Found);
    for (const auto &[Address, Size] : Found)
      Key.push_back(Size);
  }
  auto Known = Owner.Sizes.find(Key);
  if (Known == Owner.Sizes.end() && Owner.Sizes.size() >= MostSizes &&
      Threads < 4 * Owner.MostThreads) {
    Key.clear();
    Known = Owner.Sizes.find(Key);
  }
  if (Known != Owner.Sizes.end())
    return &Known->second;
  const json Reply = askRecord({{"request", "size"},
                                {"symbol", Launch.Symbol},
                                {"grid", Launch.Grid},
                                {"block", Launch.Block}});
  if (!Counters || !Reply.contains("counter"))
    return nullptr;
  Owner.MostThreads = std::max(Owner.MostThreads, Threads);
  return &(Owner.Sizes[Key] = {.Counter = Reply["counter"],
                               .IsCaptured = !Key.empty()});
}

bool Recorder::shouldCapture(LaunchSize &Size,
                             const PendingLaunch &Launch) const {
  if (!Size.IsCaptured || MostCaptureBytes == 0 ||
      Size.Launches > CapturedLaunches.back())
    return false;
  std::string All;
  for (const ArgumentView &Argument : Launch.Arguments)
    All += bytesOf(Argument);
  const std::size_t Digest = std::hash<std::string>()(All);
  if (!std::ranges::count(CapturedLaunches, Size.Launches) &&
      (std::ranges::count(Size.Captured, Digest) ||
       Size.Captured.size() + 1 >= MostCapturesOfSize))
    return false;
  Size.Captured.push_back(Digest);
  return true;
}

int Recorder::capture(PendingLaunch &Launch,
                      const std::vector<std::string> &Variables,
                      std::optional<double> &Milliseconds) {
  json Request{{"request", "capture"},
               {"symbol", Launch.Symbol},
               {"grid", Launch.Grid},
               {"block", Launch.Block},
               {"shared", Launch.Shared},
               {"dimensions", Launch.Dimensions},
               {"buffers", json::array()},
               {"arguments", json::array()},
               {"options", Launch.buildOptions()}};
  const auto GiveUp = [&](const char *Reason) {
    askRecord(
        {{"request", "skip"}, {"symbol", Launch.Symbol}, {"reason", Reason}});
    return Launch.forwardTimed(Milliseconds);
  };
  if (*Launch.Obstacle)
    return GiveUp(Launch.Obstacle);
  std::vector<std::string> Frames;
  Allocations Wanted, Done;
  const auto Search = [&](std::string_view Bytes) {
    const std::scoped_lock Held(Lock);
    findPointers(Bytes, Wanted);
  };
  for (const ArgumentView &Argument : Launch.Arguments) {
    Request["arguments"].push_back(
        {{"bytes", bytesOf(Argument)},
         {"local", Argument.Data ? 0 : Argument.Size}});
    Search(bytesOf(Argument));
  }
  for (const std::string &Name : Variables)
    if (std::optional<std::string> Bytes = Launch.readVariable(Name)) {
      Search(*Bytes);
      Request["buffers"].push_back({{"variable", Name}});
      Frames.push_back(std::move(*Bytes));
    }
  for (std::uint64_t Total = 0; !Wanted.empty();) {
    const auto [Address, Size] = *Wanted.begin();
    Wanted.erase(Address);
    if (!Done.emplace(Address, Size).second)
      continue;
    Total += Size;
    if (Total > MostCaptureBytes)
      return GiveUp("its buffers are larger than --capture-limit");
    if (!Launch.read(Address, Frames.emplace_back(Size, '\0')))
      return GiveUp("one of its buffers cannot be read");
    Request["buffers"].push_back({{"address", Address}});
    if (Size <= MostSearchedBytes && !Launch.IsOpenCL)
      Search(Frames.back());
  }

  const int Status = Launch.forwardTimed(Milliseconds);
  if (!Milliseconds)
    return Status;
  for (std::size_t I = 0; I < Frames.size(); ++I)
    if (json &Buffer = Request["buffers"][I]; Buffer.contains("address"))
      if (std::string After(Frames[I].size(), '\0');
          Launch.read(Buffer["address"], After))
        Buffer["changed"] = countChanges(Frames[I], After);
  askRecord(Request, Frames);
  return Status;
}

bool Recorder::shouldSkip(Kernel &Owner) {
  // The first launch of an iteration often has only zeros to work on.
  if (!SkipFrom || ++Owner.Launches <= 2 ||
      std::chrono::steady_clock::now() < *SkipFrom)
    return false;
  if (!std::exchange(HasSkipped, true))
    askRecord({{"request", "skipping"}});
  return true;
}

int Recorder::launch(PendingLaunch &Launch) {
  // A runtime may launch through its driver, whose calls are seen too.
  thread_local bool IsInside = false;
  if (IsInside || Launch.Symbol.empty())
    return Launch.forward();
  IsInside = true;
  std::unique_lock Held(Lock);
  Kernel &Owner = kernelOf(Launch);
  if (Owner.ParameterSizes && Launch.Parameters)
    for (const std::size_t Bytes : *Owner.ParameterSizes)
      Launch.Arguments.push_back(
          {Launch.Parameters[Launch.Arguments.size()], Bytes});
  LaunchSize *Size = sizeOf(Owner, Launch);
  if (Size && shouldSkip(Owner)) {
    ++std::atomic_ref(Counters[Size->Counter]);
    IsInside = false;
    return 0;
  }
  const bool IsTimed = Size && std::has_single_bit(++Size->Launches),
             IsCaptured = Size && (Launch.IsOpenCL || Owner.ParameterSizes) &&
                          shouldCapture(*Size, Launch);
  Held.unlock();

  std::optional<double> Milliseconds;
  const int Status =
      !(IsTimed || IsCaptured) || !Launch.settle() ? Launch.forward()
      : IsCaptured ? capture(Launch, Owner.Variables, Milliseconds)
                   : Launch.forwardTimed(Milliseconds);
  if (Size && Status == 0)
    ++std::atomic_ref(Counters[Size->Counter]);
  if (Size && Milliseconds)
    askRecord({{"request", "time"},
               {"counter", Size->Counter},
               {"ms", *Milliseconds}});
  IsInside = false;
  return Status;
}

} // namespace pragmatune
