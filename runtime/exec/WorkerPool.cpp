#include "runtime/exec/WorkerPool.h"

#include "runtime/support/Interrupt.h"

#include <algorithm>
#include <poll.h>
#include <utility>

namespace pragmatune {

void WorkerPool::assign(Assignment New) {
  abandon();
  Work = std::move(New);
  for (Seat &S : Seats)
    S.Briefed = false;
}

void WorkerPool::abandon() {
  for (Seat &S : Seats)
    if (S.Job)
      S = Seat();
}

bool WorkerPool::isIdle() const {
  return std::ranges::none_of(Seats,
                              [](const Seat &S) { return S.Job.has_value(); });
}

void WorkerPool::start(std::size_t Index, Request Job) {
  Seat &S = Seats[Index];
  if (!S.Process)
    S.Process = std::make_unique<WorkerProcess>(InProcess);
  if (!std::exchange(S.Briefed, true))
    Job.Work = Work;
  S.Process->send(Job);
  S.Job = std::move(Job);
}

std::optional<WorkerPool::Finished> WorkerPool::poll(int Wake) {
  // Often enough for a progress bar, and too seldom to disturb a timing.
  constexpr int PatienceMs = 250;
  std::vector<pollfd> Sockets;
  for (const Seat &S : Seats) {
    if (S.Job && InProcess)
      return receive(Sockets.size());
    Sockets.push_back({S.Job ? S.Process->descriptor() : -1, POLLIN, 0});
  }
  Sockets.push_back({Wake, POLLIN, 0});
  ::poll(Sockets.data(), Sockets.size(), PatienceMs);
  stopIfInterrupted();
  for (std::size_t I = 0; I < Seats.size(); ++I)
    if (Sockets[I].revents != 0)
      return receive(I);
  return std::nullopt;
}

Reply WorkerPool::ask(std::size_t Index, Request Job) {
  start(Index, std::move(Job));
  while (true)
    if (std::optional<Finished> Done = poll())
      return std::move(Done->Answer);
}

std::optional<WorkerPool::Finished> WorkerPool::receive(std::size_t Index) {
  Seat &S = Seats[Index];
  std::optional<Reply> Answer = S.Process->receive();
  if (!Answer)
    return std::nullopt;
  Request Job = std::exchange(S.Job, std::nullopt).value_or(Request());
  const bool HadServed = std::exchange(S.HasServed, true);
  if (Answer->Tainted)
    S = Seat();
  // An earlier variant may have done the damage.
  if (Answer->DiedBetweenRuns && HadServed) {
    start(Index, std::move(Job));
    return std::nullopt;
  }
  if (!Answer->Fatal.empty())
    throw Error(Answer->Fatal);
  return Finished{Index, std::move(*Answer)};
}

} // namespace pragmatune
