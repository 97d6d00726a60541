// What each variant of a kernel has to give. Most share the default
// configuration's answer, which one worker computes for all. A variant whose
// arguments differ gets its own run of the reference.

#ifndef PRAGMATUNE_RUNTIME_RUNNER_REFERENCEOUTPUTS_H
#define PRAGMATUNE_RUNTIME_RUNNER_REFERENCEOUTPUTS_H

#include "runtime/runner/AnswerFile.h"
#include "runtime/runner/ReferenceGeometry.h"

#include <map>

namespace pragmatune {

class ReferenceOutputs {
public:
  /// The contents of each argument, which are empty unless it is compared.
  using Outputs = std::vector<Bytes>;

  /// Session and L outlive this.
  ReferenceOutputs(DeviceSession &Session, const Launch &L, KernelRunner Run);

  /// Returns the shared answer: the default's Outputs, and then one more part
  /// for this class alone. Throws VariantFailure where the default
  /// configuration has to run and fails.
  std::vector<Bytes> computeShared();

  /// Returns a part for each argument, in the variant's types, valid until the
  /// next call. Throws Error where there is no way to know the answer.
  AnswerParts expected(const AnswerParts &Shared, const Config &Values,
                       const LaunchShape &Shape);

private:
  /// Returns the same text for variants that have the same answer.
  std::string signature(const Config &Values, const LaunchShape &Shape) const;
  /// Returns the configuration in which a host reference is built.
  Config hostConfig(const Config &Values, const LaunchShape &Shape) const;
  Outputs runOnHost(const Config &Values, const LaunchShape &Shape);
  Outputs computeOwn(const AnswerParts &Shared, bool IsShared,
                     const Config &Values, const LaunchShape &Shape);

  DeviceSession &Session;
  const Launch &L;
  KernelRunner Run;
  /// The answers that are not the shared one, by signature and types.
  std::map<std::string, Outputs> Own;
  std::size_t OwnBytes = 0;
};

} // namespace pragmatune

#endif
