// Checks buffers where they are, so that a right variant sends the host only a
// few words. The device can only clear a buffer: after a doubt the host fetches
// the data, decides, and describes what is wrong.

#ifndef PRAGMATUNE_RUNTIME_RUNNER_DEVICECHECKER_H
#define PRAGMATUNE_RUNTIME_RUNNER_DEVICECHECKER_H

#include "runtime/backend/Backend.h"
#include "runtime/measure/Compare.h"

#include <map>

namespace pragmatune {

class DeviceChecker {
public:
  /// Compiles and tries its kernels. Throws Error where they do not work.
  /// Target outlives this.
  DeviceChecker(Device &Target, Language Dialect);

  /// The first Size bytes of an allocation with its guards, but for a gap.
  struct Region {
    std::size_t Size = 0, GapBegin = 0, GapEnd = 0;
  };
  /// Checksums of a region as it once was, which stay on the device.
  struct Seal {
    Region Covered;
    std::unique_ptr<Memory> Sums;
  };
  Seal seal(const Memory &Data, const Region &Covered);
  bool isUnchanged(const Memory &Data, const Seal &Earlier);

  /// Returns true only if findDifferences would find none. Actual is at least
  /// as long as Expected, whose address names its copy on the device until
  /// forgetAnswers is called.
  bool matches(const Memory &Actual, const ElementType &Type,
               std::span<const std::byte> Expected, const Tolerance &Allowed);
  /// Answers that would take more than Bytes in all are left to the host.
  void limitAnswers(double Bytes);
  void forgetAnswers();

private:
  bool sum(const Memory &Data, const Seal &Sums, bool Stores);
  const Memory *copyOf(std::span<const std::byte> Answer);
  /// Returns whether Code ran and had no doubt.
  bool clears(Kernel &Code, std::size_t Threads,
              std::vector<KernelArgument> Arguments);

  Device &Target;
  std::unique_ptr<Kernel> Checksum, Comparing;
  std::unique_ptr<Memory> Verdict;
  std::uint32_t Ticket = 0;
  std::map<std::pair<const std::byte *, std::size_t>, std::unique_ptr<Memory>>
      Answers;
  double AnswerBytes = 0, MostAnswerBytes = HUGE_VAL;
};

} // namespace pragmatune

#endif
