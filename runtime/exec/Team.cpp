#include "runtime/exec/Team.h"

#include "runtime/exec/Site.h"
#include "runtime/support/Process.h"

#include <unistd.h>

namespace pragmatune {
namespace {

class Solo : public Team {
public:
  Solo(const Posting &Post, int Wake)
      : Workers(Post.Target, Post.jobs(), Depth::Time), Wake(Wake),
        Warns(Post.Warns) {}

  Measurement enter(const SiteRequest &Where) override {
    return Sites.try_emplace(Where.Key, Workers, Where.Work, Where.Timeout)
        .first->second.enter(Warns);
  }
  void expect(const Reading &Default) override { Workers.expect(Default.Ms); }
  void race(double Milliseconds) override { Workers.race(Milliseconds); }
  std::size_t capacity(bool Adaptive, std::size_t) const override {
    return Workers.capacity(Adaptive);
  }
  void submit(const Config &Values) override { Workers.submit(Values); }
  std::optional<Pipeline::Done> poll() override { return Workers.poll(Wake); }
  void abandon() override { Workers.abandon(); }
  void warm(const std::vector<Config> &Coming) override {
    Workers.warm(Coming);
  }
  Measurement runAlone(const Config &Values, Request::Timer Time) override {
    return Workers.runAlone(Values, Time);
  }

private:
  Pipeline Workers;
  std::map<std::size_t, Site> Sites;
  int Wake;
  bool Warns;
};

} // namespace

std::size_t Posting::jobs() const {
  constexpr std::size_t MostJobs = 256;
  if (Jobs)
    return std::min(*Jobs, MostJobs);
  // On the CPU every worker holds the arguments, and their initial contents
  // twice over.
  constexpr double CompilerBytes = 0x1p28, Copies = 4;
  const double Each = CompilerBytes + (Target.IsCpu ? Copies * Footprint : 0);
  const double Spare = static_cast<double>(sysconf(_SC_PHYS_PAGES)) *
                       static_cast<double>(sysconf(_SC_PAGESIZE)) / 2;
  return static_cast<std::size_t>(
      std::max(1.0, std::min<double>(usableCores(), Spare / Each) / Sharers));
}

std::unique_ptr<Team> makeSolo(const Posting &Post, int Wake) {
  return std::make_unique<Solo>(Post, Wake);
}

} // namespace pragmatune
