// What each variant has to give. Most share the default configuration's answer,
// which one worker works out for all. A variant whose arguments differ gets its
// own run of the reference.

#ifndef PRAGMATUNE_RUNTIME_RUNNER_REFERENCEOUTPUTS_H
#define PRAGMATUNE_RUNTIME_RUNNER_REFERENCEOUTPUTS_H

#include "runtime/measure/Elements.h"
#include "runtime/measure/Shape.h"
#include "runtime/runner/Watchdog.h"

namespace pragmatune {

/// The warning that Kernel's check cannot fail, for Reasons from whyVacuous.
std::string vacuousCheck(std::string_view Kernel,
                         const std::vector<std::string> &Reasons);

class ReferenceOutputs {
public:
  /// A value for each argument of a launch, which is empty unless it is
  /// compared. With a driver, its first launch has all that it compares.
  using Outputs = std::vector<Bytes>;
  /// Runs a kernel with the arguments and geometry that a launch has in a
  /// configuration.
  using KernelRunner =
      std::function<Outputs(std::size_t Launch, const Config &,
                            const SourceText &Entry, const Source &)>;

  /// Work outlives this.
  ReferenceOutputs(const Assignment &Work, Watchdog &Guard, KernelRunner Run);

  /// Writes the shared file, and gives warnings about checks that are vacuous.
  /// Throws VariantFailure where the default configuration is the reference and
  /// fails.
  std::vector<std::string> writeShared();

  /// One for each argument, in the variant's types, valid until the next call.
  /// Throws Error where there is no way to know.
  std::vector<std::span<const std::byte>>
  expected(std::size_t Launch, const Config &Values, const LaunchShape &Shape);
  /// The default configuration's.
  const std::vector<std::span<const std::byte>> &shared(std::size_t Launch);

private:
  LaunchShape defaultShape(std::size_t Launch) const;
  /// Equal where the reference gives the same answer.
  std::string signature(std::size_t Launch, const Config &Values,
                        const LaunchShape &Shape) const;
  /// The configuration in which a host reference is built.
  Config hostConfig(const Config &Values, const LaunchShape &Shape) const;
  Outputs compute(std::size_t Launch, const Config &Values,
                  const LaunchShape &Shape);

  const Assignment &Work;
  Watchdog &Guard;
  KernelRunner Run;
  Config Defaults;
  /// The shared file, which no kernel can write.
  std::shared_ptr<void> Mapping;
  std::vector<std::vector<std::span<const std::byte>>> Shared;
  std::map<std::string, Outputs> Own;
  std::size_t OwnBytes = 0;
};

} // namespace pragmatune

#endif
