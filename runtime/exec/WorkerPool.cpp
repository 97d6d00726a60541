#include "runtime/exec/WorkerPool.h"

#include "runtime/exec/MachineFaults.h"
#include "runtime/plan/Uses.h"
#include "runtime/support/Interrupt.h"

#include <algorithm>
#include <poll.h>
#include <utility>
#include <vector>

namespace pragmatune {

void WorkerPool::assign(Assignment New) {
  cancel();
  Work = std::move(New);
  for (auto &[Index, Each] : Workers)
    Each.HasAssignment = false;
}

void WorkerPool::cancel() {
  std::erase_if(Workers,
                [](const auto &Each) { return Each.second.Job.has_value(); });
}

bool WorkerPool::isBusy(std::size_t Index) const {
  const auto Found = Workers.find(Index);
  return Found != Workers.end() && Found->second.Job;
}

bool WorkerPool::isIdle() const {
  return std::ranges::none_of(
      Workers, [](const auto &Each) { return Each.second.Job.has_value(); });
}

void WorkerPool::start(std::size_t Index, Request Job) {
  Entry &Chosen = Workers[Index];
  if (!Chosen.Handle)
    Chosen.Handle = MakeWorker();
  if (!std::exchange(Chosen.HasAssignment, true))
    Job.Work = Work;
  Chosen.Handle->send(Job);
  Chosen.Job = std::move(Job);
}

std::optional<WorkerPool::Finished> WorkerPool::poll() {
  // Often enough for a progress bar, and too seldom to disturb a timing.
  constexpr int PatienceMs = 250;
  std::vector<std::size_t> Busy;
  std::vector<pollfd> Sockets;
  for (const auto &[Index, Each] : Workers)
    if (Each.Job) {
      Busy.push_back(Index);
      Sockets.push_back({Each.Handle->descriptor(), POLLIN, 0});
    }
  const bool Waits = std::ranges::count(Sockets, -1, &pollfd::fd) == 0;
  Sockets.push_back({Wake, POLLIN, 0});
  ::poll(Sockets.data(), Sockets.size(), Waits ? PatienceMs : 0);
  stopIfInterrupted();
  for (std::size_t I = 0; I < Busy.size(); ++I)
    if (Sockets[I].fd < 0 || Sockets[I].revents != 0)
      if (std::optional<Finished> Done = receive(Busy[I]))
        return Done;
  return std::nullopt;
}

Reply WorkerPool::ask(std::size_t Index, Request Job) {
  start(Index, std::move(Job));
  while (true)
    if (std::optional<Finished> Done = poll())
      return std::move(Done->Answer);
}

void WorkerPool::releaseBuffers(std::size_t Index) {
  // A worker drops what it holds when it gets an assignment.
  if (const auto Found = Workers.find(Index); Found != Workers.end()) {
    Found->second.HasAssignment = false;
    ask(Index, {.What = Request::Kind::Assign});
  }
}

std::optional<WorkerPool::Finished> WorkerPool::receive(std::size_t Index) {
  Entry &Sender = Workers.at(Index);
  std::optional<Reply> Answer = Sender.Handle->receive();
  if (!Answer)
    return std::nullopt;
  Request Job = std::exchange(Sender.Job, std::nullopt).value_or(Request());
  const bool HadReplied = std::exchange(Sender.HasReplied, true);
  const bool WasRetry = std::exchange(Sender.IsRetry, false);
  if (Answer->Tainted)
    Workers.erase(Index);
  else if (!Answer->Fatal.empty())
    Sender.HasAssignment = false;
  // What a variant of a program prints is its own affair.
  if (blamesMachine(Answer->Result) &&
      (!isProgram(Work.Kernels) ||
       Answer->Result.Outcome == Status::CompileFailed))
    fail("the machine is at fault, and no variant: {}\nthe results so far are "
         "kept; mend that, and run the same command to go on",
         Answer->Result.Message);
  // An earlier variant may have done the damage.
  if ((Answer->DiedBetweenRuns && HadReplied) ||
      ((mayBePassing(Answer->Result) || Answer->CompilerCrashed) &&
       !WasRetry)) {
    Job.TestsCompiler = Answer->CompilerCrashed;
    start(Index, std::move(Job));
    Workers.at(Index).IsRetry = true;
    return std::nullopt;
  }
  if (!Answer->Fatal.empty())
    throw SetupError(Answer->Fatal);
  return Finished{Index, std::move(*Answer)};
}

} // namespace pragmatune
