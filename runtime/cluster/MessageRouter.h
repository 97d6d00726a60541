// Carries requests to the DeviceThreads of a run, and their replies back to the
// sender's channel. A thread is known by its number, which under MPI is its
// rank.

#ifndef PRAGMATUNE_RUNTIME_CLUSTER_MESSAGEROUTER_H
#define PRAGMATUNE_RUNTIME_CLUSTER_MESSAGEROUTER_H

#include "runtime/cluster/DeviceThread.h"

#include <condition_variable>

namespace pragmatune {

/// Any thread may use it.
class MessageRouter {
public:
  using Forwarder = std::function<void(const std::vector<std::size_t> &To,
                                       const DeviceRequest &)>;
  /// Starts Local threads, which get the first numbers. Forward sends to the
  /// Remote ones.
  MessageRouter(std::size_t Local, const DeviceThreadHooks &Hooks,
                std::size_t Remote = 0, Forwarder Forward = {});

  std::size_t size() const { return Lost.size(); }
  /// Returns a new queue of replies, for MessageTag::Channel.
  std::size_t openChannel();
  void send(const std::vector<std::size_t> &To, const DeviceRequest &Message);
  /// Waits a quarter of a second at most.
  std::optional<DeviceReply> receive(std::size_t Channel);
  /// Sends Message to every thread, and returns their replies in order. The
  /// reply of one that is lost is Failed.
  std::vector<DeviceReply> askAll(DeviceRequest Message);

  /// Ends the local threads and their workers. Nothing may be sent after that.
  void close() { Threads.clear(); }

  /// Puts a reply in its channel.
  void deliver(DeviceReply Message);
  /// Tells every channel, and each later one, that a thread has Failed.
  void lose(std::size_t Number);

private:
  Forwarder Forward;
  std::mutex Lock;
  std::condition_variable Arrived;
  std::deque<std::deque<DeviceReply>> Channels;
  std::vector<bool> Lost;
  std::deque<DeviceThread> Threads;
};

} // namespace pragmatune

#endif
