#include "runtime/runner/OutputCheck.h"

#include "runtime/measure/Compare.h"
#include "runtime/plan/Variant.h"

#include <fmt/format.h>

namespace pragmatune {
namespace {

std::string_view answerName(bool HasReference) {
  return HasReference ? "the reference" : "the default configuration";
}

} // namespace

void checkOutput(const DeviceSession &Session, const Launch &L,
                 const Config &Values, const ArgumentShape &A,
                 std::span<const std::byte> Expected,
                 const GuardedBuffer &Actual, bool HasReference) {
  const Plan &P = Session.work().Kernels;
  const std::string &Name = A.Spec->Name;
  const Differences Found =
      Actual.compare(A, Expected, toleranceOf(L, Session.bindings(Values)));
  if (Found.Count == 0)
    return;

  // A kernel may leave a border alone on purpose, so a gap in the answer is a
  // fault only once other code fills it. Where a reference and the default
  // agree on the gap, it is meant.
  const bool IsDefault = Values == Session.defaults();
  const bool AnswerIsShort =
      HasReference ? IsDefault && Found.Unanswered > 0
                   : !IsDefault && Found.Unanswered == Found.Count;
  if (const std::string Gap =
          AnswerIsShort ? describeUnwritten(Name, *A.Type, Expected) : "";
      !Gap.empty())
    fail("the right answer of '{}' is incomplete: {} leaves {}, and {} writes "
         "there\nmend {} or its launch; if those values are to stay as they "
         "are, give '{}' initial contents",
         L.Kernel, answerName(HasReference), Gap,
         IsDefault ? "the kernel" : describe(P.Parameters, Values),
         answerName(HasReference), Name);
  throw VariantFailure(Status::Wrong, P.Launches.size() > 1
                                          ? L.Kernel + ": " + Found.Message
                                          : Found.Message);
}

std::string warnOfUnwritten(const Launch &L, const ArgumentShape &A,
                            std::span<const std::byte> Answer,
                            bool HasReference) {
  const std::string Gap = describeUnwritten(A.Spec->Name, *A.Type, Answer);
  if (Gap.empty())
    return {};
  return fmt::format("in the right answer of '{}', {} leaves {}", L.Kernel,
                     answerName(HasReference), Gap);
}

} // namespace pragmatune
