#include "runtime/cluster/DeviceThread.h"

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

DeviceThread::DeviceThread(DeviceThreadHooks Hooks,
                           std::function<void(DeviceReply)> OnReply)
    : Hooks(std::move(Hooks)), OnReply(std::move(OnReply)),
      Wake(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (Wake.get() < 0)
    fail("cannot start a thread for a device: {}", std::strerror(errno));
  Thread = std::jthread(std::bind_front(&DeviceThread::serve, this));
}

DeviceThread::~DeviceThread() {
  Thread.request_stop();
  eventfd_write(Wake.get(), 1);
}

void DeviceThread::post(DeviceRequest Next) {
  const std::scoped_lock Held(Lock);
  Requests.push_back(std::move(Next));
  eventfd_write(Wake.get(), 1);
}

void DeviceThread::reply(DeviceReply Made) {
  Made.Tag = Tag;
  OnReply(std::move(Made));
}

void DeviceThread::survey(const DeviceRequest &Next) {
  utsname System{};
  cpu_set_t Cores{};
  uname(&System);
  sched_getaffinity(0, sizeof Cores, &Cores);
  reply({.Devices = findDevices(Next.Choice, Next.Dialect),
         .Host = System.nodename,
         .Cores = std::string(reinterpret_cast<const char *>(&Cores),
                              sizeof Cores)});
}

/// Writes the input files that came with Next, and points its plan at them.
void DeviceThread::unpackFiles(DeviceRequest &Next) {
  if (!Inputs)
    Inputs.emplace();
  forEachFile(Next.Setup->Work.Kernels, [&](std::string &Path) {
    const std::filesystem::path Copy =
        Inputs->path() / digest(Path) / std::filesystem::path(Path).filename();
    createDirectories(Copy.parent_path());
    replaceFile(Copy, Next.Files.at(Path));
    Path = Copy;
  });
}

void DeviceThread::select(DeviceRequest &Next) {
  if (!Next.Files.empty())
    unpackFiles(Next);
  ProblemSetup &Setup = *Next.Setup;
  Setup.Work.Target = Target;
  Completion Default{.Result = Exec->select(Setup)};
  if (Default.Result.ok() && Setup.Use == Purpose::Search)
    Default = Exec->runAlone(defaultConfig(Setup.Work.Kernels),
                             Request::Timer::Estimate);
  reply({.What = DeviceReply::Selected,
         .Done = std::move(Default),
         .Capacity = Exec->capacity()});
}

void DeviceThread::handle(DeviceRequest &Next) {
  if (Next.Tag.Channel != Tag.Channel || Next.Tag.Epoch != Tag.Epoch)
    Outstanding = 0;
  Tag = Next.Tag;
  if (Next.What == DeviceRequest::Identify)
    return reply({.Text = Hooks.DigestSources ? Hooks.DigestSources() : ""});
  if (Next.What == DeviceRequest::Survey)
    return survey(Next);
  if (Next.What == DeviceRequest::Open || Next.What == DeviceRequest::Close) {
    Exec.reset();
    Inputs.reset();
  }
  if (Next.What == DeviceRequest::Open) {
    Target = Next.Slot->Target;
    Exec.emplace(*Next.Slot, Depth::Time,
                 WorkerPool(Hooks.MakeWorker, Wake.get()));
  }
  if (!Exec)
    return;
  switch (Next.What) {
  case DeviceRequest::Select:
    return select(Next);
  case DeviceRequest::Submit:
    ++Outstanding;
    Exec->setTimes(Next.Times);
    return Exec->submit(Next.Values);
  case DeviceRequest::Cancel:
    return Exec->cancel();
  case DeviceRequest::RunAlone:
    Exec->setTimes(Next.Times);
    return reply({.What = DeviceReply::Completed,
                  .Done = Exec->runAlone(Next.Values, Next.Time)});
  default:
    return;
  }
}

void DeviceThread::serve(const std::stop_token &Stop) {
  interruptThreadOn(Stop);
  while (!Stop.stop_requested())
    try {
      std::unique_lock Held(Lock);
      if (!Requests.empty()) {
        DeviceRequest Next = std::move(Requests.front());
        Requests.pop_front();
        Held.unlock();
        handle(Next);
        continue;
      }
      eventfd_t Count = 0;
      eventfd_read(Wake.get(), &Count);
      Held.unlock();
      stopIfInterrupted();
      if (pollfd Waiting{Wake.get(), POLLIN, 0}; !Exec || Outstanding == 0) {
        ::poll(&Waiting, 1, -1);
      } else if (std::optional<Completion> Done = Exec->poll()) {
        --Outstanding;
        reply({.What = DeviceReply::Completed, .Done = std::move(*Done)});
      }
    } catch (const Interrupted &) {
      break;
    } catch (const std::exception &Failure) {
      Exec.reset();
      reply({.What = DeviceReply::Failed, .Text = Failure.what()});
    }
  Exec.reset();
}

} // namespace pragmatune
