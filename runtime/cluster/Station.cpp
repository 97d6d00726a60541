#include "runtime/cluster/Station.h"

#include "runtime/exec/Devices.h"
#include "runtime/plan/Variant.h"
#include "runtime/support/Error.h"
#include "runtime/support/Interrupt.h"
#include "runtime/support/Text.h"

#include <cstring>
#include <poll.h>
#include <sched.h>
#include <sys/eventfd.h>
#include <sys/utsname.h>
#include <utility>

namespace pragmatune {

Station::Station(Equipment Tools, std::function<void(Notice)> Tell)
    : Tools(std::move(Tools)), Tell(std::move(Tell)),
      Wake(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (Wake.get() < 0)
    fail("cannot start a station: {}", std::strerror(errno));
  Thread = std::jthread(std::bind_front(&Station::serve, this));
}

Station::~Station() {
  Thread.request_stop();
  eventfd_write(Wake.get(), 1);
}

void Station::give(Order Next) {
  const std::scoped_lock Held(Lock);
  Orders.push_back(std::move(Next));
  eventfd_write(Wake.get(), 1);
}

void Station::tell(Notice Made) {
  Made.To = Current;
  Tell(std::move(Made));
}

void Station::survey(const Order &Next) {
  utsname System{};
  cpu_set_t Cores{};
  uname(&System);
  sched_getaffinity(0, sizeof Cores, &Cores);
  tell({.Devices = findDevices(Next.Choice, Next.Dialect),
        .Host = System.nodename,
        .Cores =
            std::string(reinterpret_cast<const char *>(&Cores), sizeof Cores)});
}

void Station::unpack(Order &Next) {
  if (!Inputs)
    Inputs.emplace();
  forEachFile(Next.Where->Work.Kernels, [&](std::string &Path) {
    const std::filesystem::path Copy =
        Inputs->path() / digest(Path) / std::filesystem::path(Path).filename();
    createDirectories(Copy.parent_path());
    replaceFile(Copy, Next.Files.at(Path));
    Path = Copy;
  });
}

void Station::enter(Order &Next) {
  if (!Next.Files.empty())
    unpack(Next);
  Next.Where->Work.Target = Target;
  Defaults = defaultConfig(Next.Where->Work.Kernels);
  Measurement Made = Workers->enter(*Next.Where);
  if (Made.ok() && Next.Where->ToSearch)
    Made = Workers->runAlone(Defaults, Request::Timer::Estimate);
  tell({.What = Notice::Entered,
        .Result = Made,
        .Capacity = {Workers->capacity(false), Workers->capacity(true)}});
}

void Station::obey(Order &Next) {
  if (Next.From.Channel != Current.Channel ||
      Next.From.Epoch != Current.Epoch) {
    Outstanding = 0;
    Doubted.clear();
  }
  Current = Next.From;
  if (Next.What == Order::Identify)
    return tell({.Text = Tools.Sources ? Tools.Sources() : ""});
  if (Next.What == Order::Survey)
    return survey(Next);
  if (Next.What == Order::Take) {
    Workers.reset();
    Inputs.reset();
    if (Next.Post) {
      Target = Next.Post->Target;
      Workers = Tools.MakeTeam(*Next.Post, Wake.get());
    }
  }
  if (!Workers)
    return;
  if (Next.DefaultMs)
    Workers->expect(*Next.DefaultMs);
  if (Next.RivalMs)
    Workers->race(*Next.RivalMs);
  switch (Next.What) {
  case Order::Enter:
    return enter(Next);
  case Order::Submit:
    ++Outstanding;
    return Workers->submit(Next.Configs[0]);
  case Order::Warm:
    return Workers->warm(Next.Configs);
  case Order::RunAlone:
    return tell({.What = Notice::Measured,
                 .Result = Workers->runAlone(Next.Configs[0], Next.Time)});
  case Order::Abandon:
    return Workers->abandon();
  default:
    return;
  }
}

/// A device that has stopped working must not get failures on record that
/// another would not have had.
void Station::collect() {
  std::optional<Pipeline::Done> Done = Workers->poll();
  if (!Done)
    return;
  --Outstanding;
  Notice Made{.What = Notice::Measured,
              .Values = std::move(Done->Values),
              .Result = std::move(Done->Result)};
  const bool Works = Made.Result.ok();
  if (Works || Target.IsCpu || Made.Result.Outcome == Status::CompileFailed)
    tell(std::move(Made));
  else
    Doubted.push_back(std::move(Made));
  if (Doubted.empty() || (!Works && Outstanding > 0))
    return;
  if (!Works)
    if (const Measurement Probe =
            Workers->runAlone(Defaults, Request::Timer::None);
        !Probe.ok())
      fail("the device has stopped working: the default configuration fails "
           "too, since {}",
           Probe.Message);
  for (Notice &Each : std::exchange(Doubted, {}))
    tell(std::move(Each));
}

void Station::serve(const std::stop_token &Stop) {
  interruptThreadOn(Stop);
  while (!Stop.stop_requested())
    try {
      std::unique_lock Held(Lock);
      if (!Orders.empty()) {
        Order Next = std::move(Orders.front());
        Orders.pop_front();
        Held.unlock();
        obey(Next);
        continue;
      }
      eventfd_t Count = 0;
      eventfd_read(Wake.get(), &Count);
      Held.unlock();
      stopIfInterrupted();
      if (pollfd Waiting{Wake.get(), POLLIN, 0}; Workers && Outstanding > 0)
        collect();
      else
        ::poll(&Waiting, 1, -1);
    } catch (const Interrupted &) {
      break;
    } catch (const std::exception &Failure) {
      Workers.reset();
      tell({.What = Notice::Failed, .Text = Failure.what()});
    }
  Workers.reset();
}

} // namespace pragmatune
