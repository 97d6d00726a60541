// A rank's first message is its release, as plain text that any other release
// can read. After that an empty one is a sign of life, and any other a
// DeviceReply.

#include "runtime/cluster/Ranks.h"

#include "runtime/cluster/MpiRelay.h"
#include "runtime/support/Error.h"
#include "runtime/support/Process.h"
#include "runtime/support/Stopwatch.h"

#include <fmt/ranges.h>

#include <csignal>
#include <poll.h>

#include <algorithm>
#include <utility>

namespace pragmatune {
namespace {

constexpr std::string_view Release = "pragmatune " PRAGMATUNE_VERSION;

void serveRankZero(MpiRelay &Relay, const DeviceThreadHooks &Hooks,
                   double TimeoutSeconds) {
  // The relay gets these too, and its end ends this in good order.
  for (const int Signal : {SIGINT, SIGTERM})
    std::signal(Signal, [](int) {});
  Relay.send({0}, std::string(Release));
  const std::jthread Heartbeat([&](const std::stop_token &Stop) {
    const std::chrono::duration<double> Every(
        std::min(TimeoutSeconds / 10, 1.0));
    std::mutex Lock;
    std::unique_lock Held(Lock);
    while (!std::condition_variable_any().wait_for(
        Held, Stop, Every, [&] { return Stop.stop_requested(); }))
      Relay.send({0}, "");
  });
  std::optional<DeviceThread> Own(
      std::in_place, Hooks,
      [&](const DeviceReply &Made) { Relay.send({0}, encode(Made)); });
  while (const auto Message = Relay.receive()) {
    DeviceRequest Next = decodeDeviceRequest(Message->second);
    if (Next.What == DeviceRequest::Quit) {
      Own.reset();
      Relay.send({0}, encode(DeviceReply{.What = DeviceReply::Left}));
      return Relay.allowFinalize();
    }
    Own->post(std::move(Next));
  }
}

/// Rank 0's view of the others.
class RankMonitor {
public:
  RankMonitor(MpiRelay &Relay, const DeviceThreadHooks &Hooks,
              double TimeoutSeconds)
      : Router(1, {.MakeWorker = Hooks.MakeWorker}, Relay.Size - 1,
               std::bind_front(&RankMonitor::forward, this)),
        Relay(Relay), TimeoutSeconds(TimeoutSeconds) {
    for (std::size_t Rank = 1; Rank < Relay.Size; ++Rank)
      Present[Rank] = {};
    while (!std::ranges::all_of(
        Present, [](const auto &Entry) { return Entry.second.HasSpoken; }))
      listen();
    Listener = std::jthread([this](const std::stop_token &Stop) {
      while (!Stop.stop_requested())
        listen();
    });
  }

  /// Gives those that are lost.
  std::vector<std::size_t> dismiss() {
    Listener = {};
    for (const auto &[Rank, State] : Present)
      Relay.send({Rank}, encode(DeviceRequest{.What = DeviceRequest::Quit}));
    while (!Present.empty())
      listen();
    if (Lost.empty())
      Relay.allowFinalize();
    return Lost;
  }

  MessageRouter Router;

private:
  struct Presence {
    double HeardAt = 0;
    bool HasSpoken = false;
  };

  void forward(const std::vector<std::size_t> &To, DeviceRequest Message) {
    if (Message.Setup)
      forEachFile(Message.Setup->Work.Kernels, [&](const std::string &Path) {
        Message.Files[Path] = readFile(Path);
      });
    Relay.send(To, encode(Message));
  }

  void take(std::size_t Rank, const std::string &Bytes) {
    const auto Found = Present.find(Rank);
    if (Found == Present.end())
      return;
    Found->second.HeardAt = Now;
    if (!std::exchange(Found->second.HasSpoken, true)) {
      if (Bytes != Release)
        fail("rank {} runs {}, and rank 0 {}", Rank, Bytes, Release);
    } else if (!Bytes.empty()) {
      DeviceReply Made = decodeDeviceReply(Bytes);
      Made.Sender = Rank;
      if (Made.What == DeviceReply::Left)
        Present.erase(Found);
      else
        Router.deliver(std::move(Made));
    }
  }

  void listen() {
    constexpr int PatienceMs = 50;
    pollfd Waiting{Relay.descriptor(), POLLIN, 0};
    if (::poll(&Waiting, 1, PatienceMs) > 0) {
      if (const auto Message = Relay.receive())
        take(Message->first, Message->second);
      else
        std::this_thread::sleep_for(std::chrono::milliseconds(PatienceMs));
    }
    // While the job is suspended, or this rank is held up, nobody is late.
    Now += std::min(Clock.lap(), 2e-3 * PatienceMs);
    if (Now < NextCheck)
      return;
    NextCheck = Now + 1e-3 * PatienceMs;
    std::erase_if(Present, [&](const auto &Entry) {
      if (Now - Entry.second.HeardAt <= TimeoutSeconds)
        return false;
      Router.lose(Lost.emplace_back(Entry.first));
      return true;
    });
  }

  MpiRelay &Relay;
  double TimeoutSeconds, Now = 0, NextCheck = 0;
  Stopwatch Clock;
  std::map<std::size_t, Presence> Present;
  std::vector<std::size_t> Lost;
  std::jthread Listener;
};

} // namespace

void runOnRanks(const DeviceThreadHooks &Hooks, double TimeoutSeconds,
                const std::function<void(MessageRouter &)> &Work) {
  MpiRelay Relay;
  // Each task would be a rank 0 of its own, and write the same store.
  if (const char *Tasks = std::getenv("SLURM_STEP_NUM_TASKS");
      Relay.Size == 1 && Tasks && std::string_view(Tasks) != "1" &&
      !std::getenv("OMPI_COMM_WORLD_SIZE"))
    fail("Slurm started {} tasks, and MPI does not see the others; use srun "
         "--mpi=pmix, or mpirun",
         Tasks);
  for (const char *Name : {"PMI_SIZE", "OMPI_COMM_WORLD_SIZE"})
    if (const std::string Started = environmentVariable(Name);
        Relay.Size == 1 && !Started.empty() && Started != "1")
      fail(
          "{} processes were started, and MPI does not see the others; use the "
          "mpirun of the MPI that this program was built with",
          Started);
  if (Relay.Rank > 0)
    return serveRankZero(Relay, Hooks, TimeoutSeconds);

  RankMonitor Others(Relay, Hooks, TimeoutSeconds);
  try {
    Work(Others.Router);
  } catch (...) {
    Others.dismiss();
    throw;
  }
  std::fflush(stdout);
  if (const std::vector<std::size_t> Lost = Others.dismiss(); !Lost.empty())
    fail("rank {} stopped answering, so the job is aborted; the results are "
         "written",
         fmt::join(Lost, " and rank "));
}

} // namespace pragmatune
