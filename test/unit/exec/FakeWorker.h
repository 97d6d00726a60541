// A worker with no process and no device, for a WorkerPool in a test.

#ifndef PRAGMATUNE_TEST_UNIT_EXEC_FAKEWORKER_H
#define PRAGMATUNE_TEST_UNIT_EXEC_FAKEWORKER_H

#include "runtime/exec/Worker.h"

#include <functional>
#include <memory>
#include <optional>
#include <utility>

namespace pragmatune {

/// Returns a successful measurement of Ms milliseconds.
inline Measurement taking(double Ms) {
  return {.TimeMs = {Ms, Ms, Ms}, .Samples = 5};
}

/// Returns whether a real worker would launch a variant for Job.
inline bool launches(const Request &Job) {
  return Job.What == Request::Kind::Answer || Job.Verify ||
         Job.Time != Request::Timer::None;
}

class FakeWorker final : public Worker {
public:
  /// Makes up the reply to a request under the worker's assignment. If it
  /// returns nothing, it is asked again at the next poll.
  using Responder =
      std::function<std::optional<Reply>(const Assignment &, const Request &)>;

  explicit FakeWorker(Responder Respond) : Respond(std::move(Respond)) {}

  static WorkerFactory factory(const Responder &Respond) {
    return [Respond] { return std::make_unique<FakeWorker>(Respond); };
  }

  void send(const Request &Next) override {
    Job = Next;
    if (Next.Work)
      Work = Next.Work;
  }
  std::optional<Reply> receive() override { return Respond(Work.value(), Job); }

private:
  Responder Respond;
  std::optional<Assignment> Work;
  Request Job;
};

} // namespace pragmatune

#endif
