#ifndef PRAGMATUNE_CLUSTER_FLEET_H
#define PRAGMATUNE_CLUSTER_FLEET_H

#include "runtime/cluster/Network.h"

namespace pragmatune {

/// A station, and the device that it is to drive.
struct Seat {
  std::size_t Station = 0;
  /// As in "cuda:1", or "rank 5 (cuda:1 on node7)".
  std::string Name;
  Posting Post;
};

/// Devices of one model that share a search. Each gets new work as it answers,
/// and its times are scaled to those of the default configuration that is on
/// record. The work of one that fails goes to the others, and only the last
/// one's failure is thrown.
class Fleet : public Team {
public:
  Fleet(Network &Stations, const std::vector<Seat> &Seats);
  ~Fleet() override;

  Measurement enter(const SiteRequest &Where) override;
  void expect(const Reading &Default) override { Reference = Default; }
  void race(double Milliseconds) override { RivalMs = Milliseconds; }
  std::size_t capacity(bool Adaptive, std::size_t Enough) const override;
  void submit(const Config &Values) override;
  std::optional<Pipeline::Done> poll() override;
  void abandon() override;
  void warm(const std::vector<Config> &Coming) override;
  Measurement runAlone(const Config &Values, Request::Timer Time) override;
  std::size_t lead() const override { return Members.begin()->first; }

private:
  struct Member {
    std::string Name;
    bool HasEntered = false;
    /// Its own measurement of the default configuration.
    std::optional<Measurement> Default;
    std::array<std::size_t, 2> Capacity{};
    std::vector<Config> Given;
  };

  std::vector<std::size_t> stations() const;
  void send(const std::vector<std::size_t> &To, Order Message);
  /// Waits briefly, deals with what concerns a member, and gives any
  /// measurement.
  std::optional<Notice> listen();
  void retire(std::size_t Station, const std::string &Why);
  void dispatch();
  /// What turns the member's times into those on record.
  double scaleOf(const Member &M) const;
  void warnOfOutliers();

  Network &Stations;
  Tag Current;
  /// By station. The first is the lead.
  std::map<std::size_t, Member> Members;
  std::vector<std::string> Warnings;
  std::optional<Measurement> Refusal;
  std::size_t EnteredLead = 0;
  bool Compared = false;
  mutable bool Adapts = false;
  std::optional<Reading> Reference;
  std::optional<double> RivalMs;
  std::deque<Config> Waiting;
};

} // namespace pragmatune

#endif
