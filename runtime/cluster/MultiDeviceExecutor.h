// The Executor for several devices of one model, in this process or in other
// MPI ranks. Each device gets new work as it replies. Its times are scaled so
// that all devices agree on the default configuration's time.
//
// The work of a device that fails goes to the others, and only the last one's
// failure is thrown. The first device that is left is the lead, which serves
// runAlone.

#ifndef PRAGMATUNE_RUNTIME_CLUSTER_MULTIDEVICEEXECUTOR_H
#define PRAGMATUNE_RUNTIME_CLUSTER_MULTIDEVICEEXECUTOR_H

#include "runtime/cluster/DeviceAssignment.h"
#include "runtime/cluster/MessageRouter.h"

#include <deque>
#include <map>

namespace pragmatune {

class MultiDeviceExecutor final : public Executor {
public:
  MultiDeviceExecutor(MessageRouter &Router,
                      const std::vector<DeviceAssignment> &Assignments);
  ~MultiDeviceExecutor() override;

  Measurement select(const ProblemSetup &Setup) override;
  void setTimes(const KnownTimes &New) override { Times = New; }
  std::size_t capacity() const override;
  void submit(const Config &Values) override;
  std::optional<Completion> poll() override;
  void cancel() override;
  Completion runAlone(const Config &Values, Request::Timer Time) override;

private:
  struct DeviceState {
    std::string Name;
    /// Its reply to Select, once it has the problem. For a search, that is its
    /// own measurement of the default configuration.
    std::optional<Measurement> Default;
    std::size_t Capacity = 0;
    std::vector<Config> Outstanding;
  };

  std::size_t lead() const { return Devices.begin()->first; }
  bool isReady(std::size_t Number) const;
  bool allReady() const;
  std::vector<std::size_t> numbers() const;
  void send(const std::vector<std::size_t> &To, DeviceRequest Message);
  std::optional<Completion> receive();
  void retire(std::size_t Number, const std::string &Why);
  void dispatch();
  double scaleOf(const DeviceState &Device) const;
  void warnOfOutliers();

  MessageRouter &Router;
  MessageTag Tag;
  /// The devices that still work, by number.
  std::map<std::size_t, DeviceState> Devices;
  /// These wait until one device has worked: what fails everywhere is one
  /// error.
  std::vector<std::string> Warnings;

  /// These describe the selected problem.
  Purpose Use = Purpose::Search;
  std::size_t MostOutstanding = SIZE_MAX;
  KnownTimes Times;
  /// The failure that select returns.
  std::optional<Measurement> Refusal;
  std::size_t SelectedLead = 0;
  bool CheckedOutliers = false;
  /// Submitted, and given to no device yet.
  std::deque<Config> Waiting;
};

} // namespace pragmatune

#endif
