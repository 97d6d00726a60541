#ifndef PRAGMATUNE_CLUSTER_STATION_H
#define PRAGMATUNE_CLUSTER_STATION_H

#include "runtime/cluster/Messages.h"

#include <deque>
#include <mutex>
#include <thread>

namespace pragmatune {

/// What a station works with.
struct Equipment {
  /// A digest of this rank's sources, or "" where it has none.
  std::function<std::string()> Sources;
  std::function<std::unique_ptr<Team>(const Posting &, int Wake)> MakeTeam =
      makeSolo;
};

/// Carries out orders in a thread of its own, from which it calls Tell.
class Station {
public:
  Station(Equipment Tools, std::function<void(Notice)> Tell);
  ~Station();

  void give(Order Next);

private:
  void serve(const std::stop_token &Stop);
  void obey(Order &Next);
  void survey(const Order &Next);
  void enter(Order &Next);
  void unpack(Order &Next);
  void collect();
  void tell(Notice Made);

  const Equipment Tools;
  const std::function<void(Notice)> Tell;
  /// Readable while there are orders.
  const Descriptor Wake;
  std::mutex Lock;
  std::deque<Order> Orders;

  /// The rest is the thread's.
  Tag Current;
  DeviceInfo Target;
  std::optional<TemporaryDirectory> Inputs;
  std::unique_ptr<Team> Workers;
  Config Defaults;
  std::size_t Outstanding = 0;
  /// Failures that wait for proof that the device still works.
  std::vector<Notice> Doubted;
  std::jthread Thread;
};

} // namespace pragmatune

#endif
