// What the tuner and its workers say to each other. Both ends are one program,
// so the encoding is no stored format.

#ifndef PRAGMATUNE_RUNTIME_RUNNER_PROTOCOL_H
#define PRAGMATUNE_RUNTIME_RUNNER_PROTOCOL_H

#include "runtime/backend/Backend.h"
#include "runtime/plan/Value.h"

namespace pragmatune {

/// One plan at one size on one device.
struct Assignment {
  Plan Kernels;
  Problem Size;
  DeviceInfo Target;
  DeviceOptions Options;
  /// A file for the default configuration's answer, which all workers share.
  std::string AnswerPath;
  /// `--keep`.
  std::string KeepDirectory;
  double CompileSeconds = 0;
  bool Precise = false, MeasuresEnergy = false;
  /// Variants are built by DeviceInfo::ShippingCompiler.
  bool AsShipped = false;
  /// For a whole program: where the workers keep their copies of it.
  std::string CopiesFolder;
  /// If not, verifying only runs a variant, for a checker to watch.
  bool ComparesOutputs = true;
  /// Verifying sets Measurement::Printed.
  bool ShowsPrinted = false;
  /// The file of SharedInputs.h. It may be empty.
  std::string InputsPath;
  /// A slow reference's answer may come from an earlier run.
  bool RecallsAnswer = false;
};

struct Request {
  enum class Kind {
    /// Lists the devices of the back end named BackendName.
    Enumerate,
    /// Only takes Work.
    Assign,
    /// Writes the file of the answer.
    Answer,
    /// Compiles Values, and then does what Verify and Time say.
    Try
  };
  enum class Timer { None, Estimate, Burst };

  Kind What = Kind::Try;
  std::string BackendName;
  /// Holds for this request and all that follow.
  std::optional<Assignment> Work;
  Config Values;
  /// Another worker's Reply::Binaries for Values.
  std::vector<std::string> Binaries;
  /// What this worker will get next, and may compile together with Values.
  std::vector<Config> Ahead;
  /// Values must be compiled by itself, as the user's program will do.
  bool Standalone = false;
  bool Verify = false;
  Timer Time = Timer::None;
  double TimeoutSeconds = 0;
  std::optional<double> RivalMs;
  /// The compiler has crashed on Values, and first gets an empty kernel.
  bool TestsCompiler = false;
};

/// What a worker is doing, and so who is to blame if it dies.
enum class Stage {
  Prepare,
  Compile,
  /// It compiles an empty kernel.
  CompilerTest,
  Reference,
  /// The driver compiles inside a launch. The kernel may start, and crash,
  /// before the worker can say so.
  LateCompile,
  Run
};

struct Reply {
  /// Where set, this is a notice, and the reply is still to come.
  std::optional<Stage> Entered;
  /// An error that ends the run.
  std::string Fatal;
  Measurement Result;
  /// The worker's memory or context may be damaged, so it must be replaced.
  bool Tainted = false;
  /// The worker died while it was not running this configuration.
  bool DiedBetweenRuns = false;
  /// The worker died while it was compiling, and not of a timeout.
  bool CompilerCrashed = false;
  /// For a request that only compiles: one for each launch, or empty ones.
  std::vector<std::string> Binaries;
  /// Equal for configurations that run the same code in the same way.
  std::string Identity;
  /// The processor time of the launches that verified, over the device's cores.
  /// On the CPU they would take about this long at least with nothing beside
  /// them.
  double BusyMs = 0;
  std::vector<std::string> Warnings;
  std::vector<DeviceInfo> Devices;
};

/// Sending to a closed socket does nothing, and receiving from one gives
/// nothing.
void sendMessage(int Socket, const Request &Message);
void sendMessage(int Socket, const Reply &Message);
std::optional<Request> receiveRequest(int Socket);
std::optional<Reply> receiveReply(int Socket);

} // namespace pragmatune

#endif
