// What a MultiDeviceExecutor and its DeviceThreads say to each other. A device
// is known by its number, which under MPI is its rank.

#ifndef PRAGMATUNE_RUNTIME_CLUSTER_MESSAGES_H
#define PRAGMATUNE_RUNTIME_CLUSTER_MESSAGES_H

#include "runtime/exec/DeviceSlot.h"
#include "runtime/exec/Executor.h"

#include <functional>
#include <map>

namespace pragmatune {

/// A reply has the tag of the request that it answers.
struct MessageTag {
  /// The MessageRouter's channel that is to get the reply.
  std::size_t Channel = 0;
  /// Rises with each cancellation, so that late replies can be told apart.
  std::size_t Epoch = 0;
};

struct DeviceRequest {
  enum Kind {
    /// Asks for the digest of the rank's own sources.
    Identify,
    /// Asks which devices Choice stands for on the rank's machine.
    Survey,
    /// Makes an executor for Slot.
    Open,
    /// Ends the executor and its workers.
    Close,
    /// These call the executor's functions of the same names. For a search,
    /// Select also times the default configuration.
    Select,
    Submit,
    Cancel,
    RunAlone,
    /// Ends the rank.
    Quit
  };
  Kind What = Quit;
  MessageTag Tag;
  /// The value of `--device`.
  std::string Choice;
  Language Dialect = Language::OpenCL;
  std::optional<DeviceSlot> Slot;
  std::optional<ProblemSetup> Setup;
  /// The contents of Setup's input files, by their paths, for another machine.
  std::map<std::string, std::string> Files;
  Config Values;
  Request::Timer Time = Request::Timer::None;
  /// These are in the receiving device's own scale.
  KnownTimes Times;
};

struct DeviceReply {
  enum Kind {
    /// Answers Identify and Survey.
    Information,
    Selected,
    Completed,
    /// Text says why. The thread has closed its executor.
    Failed,
    /// Answers Quit.
    Left
  };
  Kind What = Information;
  MessageTag Tag;
  /// A digest, or the cause of a failure.
  std::string Text;
  std::vector<DeviceInfo> Devices;
  /// Cores is equal for ranks that may run on the same cores.
  std::string Host, Cores;
  /// After Select it has the default configuration's outcome.
  Completion Done;
  std::size_t Capacity = 0;
  /// The number of the device that replies, which is filled in on arrival.
  std::size_t Sender = 0;
};

/// Calls Visit with the path of each input file.
void forEachFile(Plan &P, const std::function<void(std::string &)> &Visit);

std::string encode(const DeviceRequest &Message);
std::string encode(const DeviceReply &Message);
DeviceRequest decodeDeviceRequest(const std::string &Bytes);
DeviceReply decodeDeviceReply(const std::string &Bytes);

} // namespace pragmatune

#endif
