#ifndef PRAGMATUNE_RUNTIME_ONLINE_SHADOWBUFFERS_H
#define PRAGMATUNE_RUNTIME_ONLINE_SHADOWBUFFERS_H

// Runs variants on the input of an application's call, with copies in place of
// the buffers that they write. All of it needs Attachment::borrow.

#include "runtime/online/ArgumentBinder.h"

namespace pragmatune {

/// What Made passes for each of Shape's arguments that a capture holds.
std::vector<Bytes> readArguments(Attachment &Device, const Plan &P,
                                 const LaunchShape &Shape, const Call &Made);

class ShadowBuffers {
public:
  /// Shape is the default configuration's, and outlives this.
  ShadowBuffers(Attachment &Device, const Plan &P, const LaunchShape &Shape)
      : Device(Device), P(P), Shape(Shape), Copies(Shape.Arguments.size()) {}

  /// Milliseconds.
  double time(const Variant &V, const Call &Made) {
    return run(V, Made, false);
  }

  /// The buffers that are compared, at their positions.
  std::vector<Bytes> outputs(const Variant &V, const Call &Made);

private:
  struct Copy {
    std::shared_ptr<void> Memory;
    std::size_t Size = 0;
  };

  /// The arguments that are the same buffer as the one at Index, in order.
  std::vector<std::size_t> aliases(const Call &Made, std::size_t Index) const;
  double run(const Variant &V, const Call &Made, bool Poison);

  Attachment &Device;
  const Plan &P;
  const LaunchShape &Shape;
  std::vector<Copy> Copies;
  /// The copy that each argument got in the latest run, or null.
  std::vector<RawBuffer> Handles;
};

} // namespace pragmatune

#endif
