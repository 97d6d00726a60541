// One host, read as tokens, held against one launch with new values. This has
// what CudaHosts.h and OpenCLHosts.h share.

#ifndef PRAGMATUNE_TOOL_GATE_HOSTCOMPARISON_H
#define PRAGMATUNE_TOOL_GATE_HOSTCOMPARISON_H

#include "tool/gate/HostText.h"
#include "tool/rewrite/Rewrite.h"

namespace pragmatune {

class HostComparison {
public:
  using Words = HostText::Words;

  /// L is a launch of P. What is wrong goes into Found.
  HostComparison(const HostText &Host, const Analysis &Source, const Plan &P,
                 const Launch &L, const TunableValues &Changes,
                 std::vector<Finding> &Found);

  /// Word is one of the host's.
  void report(const char *Check, std::string_view Word,
              std::string Message) const {
    Found.push_back({Check, Host.rangeOf(Word), std::move(Message)});
  }

  /// Reports `#define NAME 64`, `NAME = 64` and `"-DNAME=64"`.
  void findCopies(const char *Check) const;

  /// Returns the values of Texts at each declared size, as far as they have
  /// any.
  std::vector<Value> valuesOf(const std::vector<ExprText> &Texts,
                              const Config &Values) const;

  /// Returns whether Texts use a tunable that changes and that the kernel
  /// reads.
  bool usesInKernel(const std::vector<ExprText> &Texts) const;

  /// Returns whether Written may have the new value of Described: that is the
  /// old one, or the host names each tunable in it, or has the new number.
  bool follows(Words Written, const std::vector<ExprText> &Described) const;

  /// Returns a changed tunable of Described whose old value is in Written as a
  /// literal, or null.
  const Tunable *leftBehindIn(Words Written,
                              const std::vector<ExprText> &Described) const;

  /// Returns the tunables in Texts that get another value.
  std::vector<const Tunable *>
  changedIn(const std::vector<ExprText> &Texts) const;

  const HostText &Host;
  const Plan &P;
  const Launch &L;
  const Config New;

private:
  /// Returns a changed side of the block for which Written rounds up with a
  /// literal, as in `(n + 255) / /*BLOCK=*/256`.
  const Tunable *partlyMarkedIn(Words Written) const;

  std::vector<const Tunable *> Changed;
  std::vector<Finding> &Found;
};

} // namespace pragmatune

#endif
