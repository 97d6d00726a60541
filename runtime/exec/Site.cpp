#include "runtime/exec/Site.h"

#include "runtime/support/Stopwatch.h"

#include <unistd.h>

namespace pragmatune {

Site::Site(Pipeline &Workers, Assignment Work, std::optional<double> Timeout)
    : Workers(Workers), Work(std::move(Work)), Timeout(Timeout) {}

Measurement Site::enter(bool Warns) {
  if (Answer.get() >= 0) {
    Workers.assign(Work, Timeout);
    return {};
  }
  const Stopwatch Clock;
  Descriptor File = createMemoryFile();
  Work.AnswerPath = fmt::format("/proc/{}/fd/{}", getpid(), File.get());
  Workers.assign(Work, Timeout);
  const Reply Made = Workers.makeAnswer();
  for (const std::string &Warning : Made.Warnings)
    if (Warns)
      fmt::print(stderr, "warning: {}\n", Warning);
  if (Made.Result.ok())
    Answer = std::move(File);
  Seconds += Clock.seconds();
  return Made.Result;
}

} // namespace pragmatune
