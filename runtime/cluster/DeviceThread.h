// A thread that drives one device's DeviceExecutor for a MultiDeviceExecutor,
// which is in the same process or in rank 0.

#ifndef PRAGMATUNE_RUNTIME_CLUSTER_DEVICETHREAD_H
#define PRAGMATUNE_RUNTIME_CLUSTER_DEVICETHREAD_H

#include "runtime/cluster/Messages.h"
#include "runtime/exec/DeviceExecutor.h"

#include <deque>
#include <mutex>
#include <thread>

namespace pragmatune {

/// What a DeviceThread needs from the program around it.
struct DeviceThreadHooks {
  /// Returns a digest of this rank's sources, or "" if it has none.
  std::function<std::string()> DigestSources;
  WorkerFactory MakeWorker = startWorkerProcess;
};

class DeviceThread {
public:
  /// The thread calls OnReply.
  DeviceThread(DeviceThreadHooks Hooks,
               std::function<void(DeviceReply)> OnReply);
  ~DeviceThread();

  /// Requests are carried out in order.
  void post(DeviceRequest Next);

private:
  void serve(const std::stop_token &Stop);
  void handle(DeviceRequest &Next);
  void survey(const DeviceRequest &Next);
  void select(DeviceRequest &Next);
  void unpackFiles(DeviceRequest &Next);
  void reply(DeviceReply Made);

  const DeviceThreadHooks Hooks;
  const std::function<void(DeviceReply)> OnReply;
  /// It is readable while there are requests.
  const Descriptor Wake;
  std::mutex Lock;
  std::deque<DeviceRequest> Requests;

  /// Only the thread uses the rest.
  MessageTag Tag;
  DeviceInfo Target;
  std::optional<TemporaryDirectory> Inputs;
  std::optional<DeviceExecutor> Exec;
  std::size_t Outstanding = 0;
  std::jthread Thread;
};

} // namespace pragmatune

#endif
