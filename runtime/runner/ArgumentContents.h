// The bytes that an argument starts with, where more than its fill decides
// them: host functions compute some values, and structs hold the addresses of
// buffers.

#ifndef PRAGMATUNE_RUNTIME_RUNNER_ARGUMENTCONTENTS_H
#define PRAGMATUNE_RUNTIME_RUNNER_ARGUMENTCONTENTS_H

#include "runtime/measure/Elements.h"
#include "runtime/measure/Shape.h"

namespace pragmatune {

/// Bytes that go into an argument's contents, by their offset.
using InnerValues = std::map<std::size_t, Bytes>;

class ArgumentContents {
public:
  /// Values is the configuration for which host functions are compiled.
  ArgumentContents(const Plan &P, const Config &Values)
      : P(P), Values(Values) {}

  /// Returns what the argument at Index has beside its fill. AddressOf gets the
  /// position of each buffer inside it. Throws Error.
  InnerValues
  innerValues(const LaunchShape &Shape, std::size_t Index,
              const std::function<std::uint64_t(std::size_t)> &AddressOf) const;

private:
  Bytes compute(const ArgumentShape &A) const;

  const Plan &P;
  const Config &Values;
};

/// Returns Contents with Inner in their places.
Bytes withInnerValues(Bytes Contents, const InnerValues &Inner);

} // namespace pragmatune

#endif
