#include "runtime/cluster/MpiRelay.h"

#include "runtime/cluster/Mpi.h"
#include "runtime/support/Error.h"
#include "runtime/support/Frames.h"
#include "runtime/support/Process.h"
#include "runtime/support/Stopwatch.h"

#include <algorithm>
#include <climits>
#include <csignal>
#include <cstring>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace pragmatune {
namespace {

// On the socket a message is two frames: its ranks, and its bytes.

void sendRanks(int Socket, const std::vector<int> &Ranks) {
  sendFrame(Socket, {reinterpret_cast<const char *>(Ranks.data()),
                     Ranks.size() * sizeof(int)});
}

std::optional<std::vector<int>> receiveRanks(int Socket) {
  const std::optional<std::string> Bytes = receiveFrame(Socket);
  if (!Bytes)
    return std::nullopt;
  std::vector<int> Ranks(Bytes->size() / sizeof(int));
  std::ranges::copy(*Bytes, reinterpret_cast<char *>(Ranks.data()));
  return Ranks;
}

volatile std::sig_atomic_t Caught = 0;

/// Until the child ends or a signal comes. Gives whether the child allowed
/// MPI_Finalize.
bool carry(Mpi &Job, int Socket) {
  bool Allowed = false;
  for (Stopwatch Idle; !Caught;) {
    if (std::optional<std::pair<int, std::string>> Message = Job.receive()) {
      sendRanks(Socket, {Message->first});
      sendFrame(Socket, std::move(Message->second));
      Idle.lap();
    }
    // MPI has nothing to sleep on, and a spinning rank would take a core from
    // the compilers.
    const double Pause =
        std::min(Idle.seconds() / 8, Job.isBusy() ? 2e-4 : 4e-3);
    const timespec Patience{0, static_cast<long>(1e9 * Pause)};
    if (pollfd Child{Socket, POLLIN, 0};
        ppoll(&Child, 1, &Patience, nullptr) <= 0)
      continue;
    const std::optional<std::vector<int>> To = receiveRanks(Socket);
    std::optional<std::string> Bytes = receiveFrame(Socket);
    if (!Bytes)
      break;
    Allowed |= To->empty();
    Job.send(*To, std::move(*Bytes));
    Idle.lap();
  }
  return Allowed;
}

[[noreturn]] void serve(Mpi &Job, Descriptor Socket, pid_t Child) {
  const auto [Rank, Size] = Job.start();
  for (const int Signal : {SIGINT, SIGTERM})
    std::signal(Signal, [](int Number) { Caught = Number; });
  sendRanks(Socket.get(), {Rank, Size});
  const bool Allowed = carry(Job, Socket.get());
  if (Caught)
    kill(Child, SIGTERM);
  Socket = Descriptor();
  const int Ending = waitForProcess(Child),
            Status = WIFEXITED(Ending) ? WEXITSTATUS(Ending) : 1;
  for (const int Signal : {SIGINT, SIGTERM})
    std::signal(Signal, SIG_DFL);
  if (Caught) {
    // When a rank ends, mpirun kills the others at once, and rank 0 has yet to
    // write.
    if (Rank > 0)
      std::this_thread::sleep_for(std::chrono::seconds(2));
    std::raise(Caught);
  }
  if (Allowed) {
    // A rank may still stop after it has said goodbye.
    constexpr unsigned LastSeconds = 120;
    alarm(LastSeconds);
    while (Job.isBusy())
      Job.receive();
    Job.finalize();
    std::exit(Status);
  }
  // Rank 0 will find this one silent, and post its work to the others.
  if (Rank > 0)
    while (true)
      pause();
  // The launcher drops the output that it has not passed on yet.
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  Job.abort(std::max(Status, 1));
  _exit(1);
}

} // namespace

MpiRelay::MpiRelay() {

  const std::unique_ptr<Mpi> Job = loadMpi();
  int Ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends) != 0)
    fail("cannot start a rank: {}", std::strerror(errno));
  Socket = Descriptor(Ends[0]);
  Descriptor Theirs(Ends[1]);
  std::fflush(nullptr);
  const pid_t Child = fork();
  if (Child < 0)
    fail("cannot start a rank: {}", std::strerror(errno));
  if (Child > 0) {
    Socket = Descriptor();
    serve(*Job, std::move(Theirs), Child);
  }
  Theirs = Descriptor();
  prctl(PR_SET_NAME, "pragmatune-rank");
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  const std::optional<std::vector<int>> Place = receiveRanks(Socket.get());
  if (!Place)
    fail("MPI did not start");
  Rank = Place->at(0);
  Size = Place->at(1);
}

void MpiRelay::send(const std::vector<std::size_t> &To, std::string Bytes) {
  if (Bytes.size() > INT_MAX)
    fail("a kernel's input files have 2 GiB or more, which cannot be sent to "
         "other ranks");
  const std::scoped_lock Held(Sending);
  sendRanks(Socket.get(), {To.begin(), To.end()});
  sendFrame(Socket.get(), std::move(Bytes));
}

std::optional<std::pair<std::size_t, std::string>> MpiRelay::receive() {
  const std::optional<std::vector<int>> From = receiveRanks(Socket.get());
  std::optional<std::string> Bytes = receiveFrame(Socket.get());
  if (!Bytes)
    return std::nullopt;
  return std::pair<std::size_t, std::string>(From->at(0), std::move(*Bytes));
}

} // namespace pragmatune
