#ifndef PRAGMATUNE_CLUSTER_NETWORK_H
#define PRAGMATUNE_CLUSTER_NETWORK_H

#include "runtime/cluster/Station.h"

#include <condition_variable>

namespace pragmatune {

/// The stations of a run, by number, as its searches reach them. Under MPI that
/// number is the rank. Any thread may use it.
class Network {
public:
  /// Local stations come first. Forward reaches the others.
  using Forwarder =
      std::function<void(const std::vector<std::size_t> &To, const Order &)>;
  Network(std::size_t Local, const Equipment &Tools, std::size_t Remote = 0,
          Forwarder Forward = {});

  std::size_t size() const { return Lost.size(); }
  /// For the tags of one listener.
  std::size_t openChannel();
  void send(const std::vector<std::size_t> &To, const Order &Message);
  /// Waits a quarter of a second at most.
  std::optional<Notice> receive(std::size_t Channel);
  /// Sends Message to every station, and gives their answers in order. One that
  /// is lost has Failed.
  std::vector<Notice> askAll(Order Message);

  /// Ends the local stations and their workers. Nothing may be sent after that.
  void close() { Stations.clear(); }

  void deliver(Notice Message);
  /// From now on, every channel hears that it Failed.
  void lose(std::size_t Station);

private:
  Forwarder Forward;
  std::mutex Lock;
  std::condition_variable Arrived;
  std::deque<std::deque<Notice>> Channels;
  std::vector<bool> Lost;
  std::deque<Station> Stations;
};

} // namespace pragmatune

#endif
