#ifndef PRAGMATUNE_RUNTIME_EXEC_TEAM_H
#define PRAGMATUNE_RUNTIME_EXEC_TEAM_H

#include "runtime/exec/Pipeline.h"

#include <memory>

namespace pragmatune {

struct SiteRequest {
  /// A team that has been there before keeps the answer that it made then.
  std::size_t Key = 0;
  Assignment Work;
  std::optional<double> Timeout;
  /// Otherwise only runAlone and warm follow.
  bool ToSearch = true;
};

/// Thrown by runAlone where its device is gone. Times from before do not
/// compare with those of the next: enter again, and start over.
class LeadLost : public std::exception {};

/// What measures for a search: the workers of one device, or several devices of
/// one model. The functions are those of Pipeline and Site.
class Team {
public:
  virtual ~Team() = default;
  virtual Measurement enter(const SiteRequest &Where) = 0;
  /// The default configuration's figures, to which all others are to be true.
  virtual void expect(const Reading &Default) = 0;
  virtual void race(double Milliseconds) = 0;
  /// Beyond Enough, it asks only for what keeps each device in work.
  virtual std::size_t capacity(bool Adaptive,
                               std::size_t Enough = SIZE_MAX) const = 0;
  virtual void submit(const Config &Values) = 0;
  virtual std::optional<Pipeline::Done> poll() = 0;
  virtual void abandon() = 0;
  virtual void warm(const std::vector<Config> &Coming) = 0;
  virtual Measurement runAlone(const Config &Values, Request::Timer Time) = 0;
  /// The station that serves runAlone.
  virtual std::size_t lead() const { return 0; }
};

/// One device, and what decides how many workers it gets.
struct Posting {
  DeviceInfo Target;
  std::optional<std::size_t> Jobs;
  /// The bytes of a kernel's arguments.
  double Footprint = 0;
  /// How many devices draw on the same cores and memory.
  std::size_t Sharers = 1;
  /// Whether it prints the warnings that every device would have.
  bool Warns = true;

  /// Jobs, or else as many as the cores and the memory allow.
  std::size_t jobs() const;
};

/// Its poll also ends when Wake can be read.
std::unique_ptr<Team> makeSolo(const Posting &Post, int Wake);

} // namespace pragmatune

#endif
