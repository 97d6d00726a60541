// Counts a program's launches, times some and captures a few, whatever the
// vendor. A launch that is only counted costs two look-ups under a lock.

#ifndef PRAGMATUNE_TOOL_PRELOAD_RECORDER_RECORDER_H
#define PRAGMATUNE_TOOL_PRELOAD_RECORDER_RECORDER_H

#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace pragmatune {

struct ArgumentView {
  /// It is null for OpenCL's local memory.
  const void *Data;
  std::size_t Size;
};

/// One launch, which the program is about to make.
class PendingLaunch {
public:
  virtual ~PendingLaunch() = default;
  /// Makes the launch as the program asked, and returns the vendor's status.
  virtual int forward() = 0;
  /// The same, but it waits and sets Milliseconds if it succeeds.
  virtual int forwardTimed(std::optional<double> &Milliseconds) = 0;
  /// Waits for what comes before the launch. Returns false where waiting could
  /// change what the program does.
  virtual bool settle() = 0;
  /// Fills Into from the allocation at Address.
  virtual bool read(std::uint64_t Address, std::string &Into) = 0;
  virtual std::optional<std::string> readVariable(const std::string &) {
    return std::nullopt;
  }
  virtual std::string buildOptions() { return {}; }

  /// The kernel's name in the binary.
  std::string Symbol;
  /// In OpenCL, Grid counts work-items, and Block is 0 if the driver chooses.
  std::array<std::uint64_t, 3> Grid{1, 1, 1}, Block{1, 1, 1};
  unsigned Dimensions = 3;
  std::size_t Shared = 0;
  /// CUDA and HIP give Parameters, whose sizes only the source tells.
  void **Parameters = nullptr;
  std::vector<ArgumentView> Arguments;
  bool IsOpenCL = false;
  /// Unless it is empty, it says why the launch cannot be captured.
  const char *Obstacle = "";
};

class Recorder {
public:
  /// It is never destroyed, since programs launch and free as they exit.
  static Recorder &instance();

  void addAllocation(const void *Address, std::size_t Size);
  /// A handle stands for a whole buffer, and nothing points inside that.
  void addHandle(const void *Handle, std::size_t Size);
  void removeAllocation(const void *Address);
  /// Returns the vendor's status.
  int launch(PendingLaunch &Launch);

private:
  struct LaunchSize {
    std::size_t Counter = 0;
    std::uint64_t Launches = 0;
    /// Digests of the arguments of those that were captured.
    std::vector<std::size_t> Captured;
    bool IsCaptured = true;
  };
  struct Kernel {
    /// It is absent where the source was not found.
    std::optional<std::vector<std::size_t>> ParameterSizes;
    std::vector<std::string> Variables;
    std::map<std::vector<std::uint64_t>, LaunchSize> Sizes;
    std::uint64_t MostThreads = 0, Launches = 0;
  };
  using Allocations = std::map<std::uint64_t, std::size_t>;

  Kernel &kernelOf(const PendingLaunch &Launch);
  LaunchSize *sizeOf(Kernel &Owner, const PendingLaunch &Launch);
  bool shouldCapture(LaunchSize &Size, const PendingLaunch &Launch) const;
  bool shouldSkip(Kernel &Owner);
  void findPointers(std::string_view Bytes, Allocations &Found) const;
  int capture(PendingLaunch &Launch, const std::vector<std::string> &Variables,
              std::optional<double> &Milliseconds);

  std::mutex Lock;
  Allocations Live, Handles;
  std::map<std::string, Kernel> Kernels;
  std::uint64_t *Counters = nullptr;
  std::uint64_t MostCaptureBytes = 0;
  /// See RecordOptions::SkipAfter.
  std::optional<std::chrono::time_point<std::chrono::steady_clock,
                                        std::chrono::duration<double>>>
      SkipFrom;
  bool HasSkipped = false;
};

} // namespace pragmatune

#endif
