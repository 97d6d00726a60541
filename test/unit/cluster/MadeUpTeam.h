#ifndef PRAGMATUNE_TEST_UNIT_CLUSTER_MADEUPTEAM_H
#define PRAGMATUNE_TEST_UNIT_CLUSTER_MADEUPTEAM_H

#include "runtime/exec/Team.h"
#include "runtime/support/Error.h"

#include <deque>
#include <functional>

namespace pragmatune {

/// A device that answers at once, with what Measure makes up.
class MadeUpTeam : public Team {
public:
  explicit MadeUpTeam(std::function<Measurement(const Config &)> Measure)
      : Measure(std::move(Measure)) {}

  static Measurement taking(double Ms) {
    return {.TimeMs = {Ms, Ms, Ms}, .Samples = 5};
  }

  Measurement enter(const SiteRequest &) override { return {}; }
  void expect(const Reading &) override {}
  void race(double) override {}
  std::size_t capacity(bool, std::size_t) const override { return 3; }
  void submit(const Config &Values) override { Queued.push_back(Values); }
  std::optional<Pipeline::Done> poll() override {
    Pipeline::Done Next{Queued.front(), Measure(Queued.front())};
    Queued.pop_front();
    return Next;
  }
  void abandon() override { Queued.clear(); }
  void warm(const std::vector<Config> &) override {}
  Measurement runAlone(const Config &Values, Request::Timer) override {
    return Measure(Values);
  }

private:
  std::function<Measurement(const Config &)> Measure;
  std::deque<Config> Queued;
};

} // namespace pragmatune

#endif
