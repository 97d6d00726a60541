#include "runtime/runner/ReferenceOutputs.h"

#include "runtime/measure/Compare.h"
#include "runtime/measure/Fill.h"
#include "runtime/plan/Variant.h"
#include "runtime/runner/HostReference.h"
#include "runtime/space/PlanSpace.h"
#include "runtime/support/Files.h"
#include "runtime/support/Text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <fcntl.h>
#include <fstream>
#include <sys/mman.h>
#include <utility>

namespace pragmatune {

namespace {

constexpr std::size_t MostOwnBytes = 256 << 20;

std::optional<std::string>
vacuityWarning(const Launch &L, const LaunchShape &Shape,
               const ReferenceOutputs::Outputs &Answer) {
  std::vector<std::string> Reasons, Suspect;
  bool AnyTelling = false;
  for (std::size_t I = 0; I < Answer.size(); ++I) {
    const ArgumentShape &A = Shape.Arguments[I];
    if (!A.isCompared())
      continue;
    const std::string Why = whyVacuous(*A.Type, initialContents(A), Answer[I]);
    AnyTelling |= Why.empty();
    if (Why.empty())
      continue;
    Reasons.push_back(fmt::format("'{}' {}", A.Spec->Name, Why));
    if (A.Spec->Use == Role::Out)
      Suspect.push_back(Reasons.back());
  }
  if (!AnyTelling)
    return vacuousCheck(L.Kernel, Reasons);
  if (!Suspect.empty())
    return fmt::format(
        "the check of '{}' is partly vacuous: in the right answer, {}",
        L.Kernel, fmt::join(Suspect, " and "));
  return std::nullopt;
}

bool hasBaseTypes(const LaunchShape &Shape) {
  return std::ranges::all_of(Shape.Arguments, [](const ArgumentShape &A) {
    return A.Type == A.BaseType;
  });
}

} // namespace

std::string vacuousCheck(std::string_view Kernel,
                         const std::vector<std::string> &Reasons) {
  return fmt::format(
      "the check of '{}' is vacuous, so a wrong variant could win: {}", Kernel,
      Reasons.empty() ? "it has no output to compare"
                      : fmt::format("in the right answer, {}",
                                    fmt::join(Reasons, " and ")));
}

ReferenceOutputs::ReferenceOutputs(const Assignment &Work, Watchdog &Guard,
                                   KernelRunner Run)
    : Work(Work), Guard(Guard), Run(std::move(Run)),
      Defaults(defaultConfig(Work.Kernels)) {}

LaunchShape ReferenceOutputs::defaultShape(std::size_t Launch) const {
  return shapeOf(Work.Kernels.Launches[Launch], Defaults, Defaults,
                 merged(Work.Size, deviceBindings(&Work.Target)));
}

Config ReferenceOutputs::hostConfig(const Config &Values,
                                    const LaunchShape &Shape) const {
  return hasBaseTypes(Shape) ? Values : Defaults;
}

std::string ReferenceOutputs::signature(std::size_t Launch,
                                        const Config &Values,
                                        const LaunchShape &Shape) const {
  const Reference &Answer = Work.Kernels.Launches[Launch].Answer;
  std::string Text = fmt::to_string(Launch);
  for (const ArgumentShape &A : Shape.Arguments)
    if (Answer.Entry.empty() ? A.isCompared() : A.Spec->How != Passing::Local)
      Text += fmt::format(" {}:{}", A.BaseCount,
                          Answer.Entry.empty() ? "" : toString(A.FillNames));
  if (Answer.OnHost)
    Text += digest(instantiate(Answer.Code.Text, Work.Kernels.Parameters,
                               hostConfig(Values, Shape)));
  return Text;
}

ReferenceOutputs::Outputs ReferenceOutputs::compute(std::size_t Index,
                                                    const Config &Values,
                                                    const LaunchShape &Shape) {
  const Launch &L = Work.Kernels.Launches[Index];
  if (L.Answer.Entry.empty())
    return Run(Index, Values, L.Entry, L.Code);
  if (L.Answer.OnHost) {
    Guard.enter(Stage::Reference);
    Reference Function = L.Answer;
    for (SourceText *Text : {&Function.Entry, &Function.Code.Text})
      *Text = instantiate(*Text, Work.Kernels.Parameters,
                          hostConfig(Values, Shape));
    return runHostReference(Function, Shape);
  }
  try {
    return Run(Index, Values, L.Answer.Entry, L.Answer.Code);
  } catch (const VariantFailure &Failure) {
    if (Values != Defaults)
      throw;
    fail("the reference of '{}' fails ({}): {}", L.Kernel,
         toString(Failure.Outcome), Failure.what());
  }
}

std::vector<std::string> ReferenceOutputs::writeShared() {
  std::vector<std::string> Warnings;
  std::ofstream File(Work.AnswerPath, std::ios::binary);
  const auto WriteSize = [&](std::size_t Size) {
    File.write(reinterpret_cast<const char *>(&Size), sizeof Size);
  };
  for (std::size_t I = 0; I < Work.Kernels.Launches.size(); ++I) {
    const LaunchShape Shape = defaultShape(I);
    const Outputs Answer = compute(I, Defaults, Shape);
    Guard.enter(Stage::Prepare);
    WriteSize(Answer.size());
    for (const Bytes &Buffer : Answer) {
      WriteSize(Buffer.size());
      File.write(reinterpret_cast<const char *>(Buffer.data()), Buffer.size());
    }
    if (!Work.Kernels.Launches[I].DriverEntry.empty())
      continue;
    if (auto Warning = vacuityWarning(Work.Kernels.Launches[I], Shape, Answer))
      Warnings.push_back(std::move(*Warning));
  }
  if (!File.flush())
    fail("cannot keep the right answer in memory: {}", std::strerror(errno));
  return Warnings;
}

const std::vector<std::span<const std::byte>> &
ReferenceOutputs::shared(std::size_t Launch) {
  if (!Shared.empty())
    return Shared[Launch];
  const Descriptor File(open(Work.AnswerPath.c_str(), O_RDONLY | O_CLOEXEC));
  const std::size_t Size = std::filesystem::file_size(Work.AnswerPath) + 1;
  void *Start = mmap(nullptr, Size, PROT_READ, MAP_SHARED, File.get(), 0);
  if (Start == MAP_FAILED)
    fail("cannot read the right answer: {}", std::strerror(errno));
  Mapping.reset(Start, [Size](void *Mapped) { munmap(Mapped, Size); });
  const auto *Next = static_cast<const std::byte *>(Start);
  const auto ReadSize = [&] {
    std::size_t Size = 0;
    std::memcpy(&Size, std::exchange(Next, Next + sizeof Size), sizeof Size);
    return Size;
  };
  Shared.resize(Work.Kernels.Launches.size());
  for (auto &Buffers : Shared) {
    Buffers.resize(ReadSize());
    for (std::span<const std::byte> &Buffer : Buffers) {
      const std::size_t Length = ReadSize();
      Buffer = {std::exchange(Next, Next + Length), Length};
    }
  }
  return Shared[Launch];
}

std::vector<std::span<const std::byte>>
ReferenceOutputs::expected(std::size_t Index, const Config &Values,
                           const LaunchShape &Shape) {
  const Launch &L = Work.Kernels.Launches[Index];
  std::string Key = signature(Index, Values, Shape);
  const bool IsShared = Key == signature(Index, Defaults, defaultShape(Index));
  if (!IsShared && L.Answer.Entry.empty())
    fail("an output of '{}' has another size with {} than by default, so the "
         "default's output cannot check it; give a reference(...), or name the "
         "buffer in scratch(...)",
         L.Kernel, describe(Work.Kernels.Parameters, Values));
  if (IsShared &&
      std::ranges::all_of(Shape.Arguments, [](const ArgumentShape &A) {
        return !A.isCompared() || sameLayout(*A.Type, *A.BaseType);
      }))
    return shared(Index);

  for (const ArgumentShape &A : Shape.Arguments)
    Key += fmt::format(" {}", A.Type - A.Spec->Types.data());
  if (!Own.contains(Key)) {
    if (OwnBytes > MostOwnBytes) {
      Own.clear();
      OwnBytes = 0;
    }
    Outputs Answer = IsShared ? Outputs(Shape.Arguments.size())
                              : compute(Index, Values, Shape);
    for (std::size_t I = 0; I < Answer.size(); ++I) {
      const ArgumentShape &A = Shape.Arguments[I];
      // A reference kernel has run in the variant's own types.
      if (A.isCompared() &&
          (IsShared || (L.Answer.OnHost && !sameLayout(*A.Type, *A.BaseType))))
        Answer[I] = convertElements(
            IsShared ? shared(Index)[I] : Answer[I], *A.BaseType, *A.Type,
            std::min(A.Count, A.BaseCount * laneCount(*A.BaseType) /
                                  laneCount(*A.Type)));
      OwnBytes += Answer[I].size();
    }
    Own[Key] = std::move(Answer);
  }
  return {Own[Key].begin(), Own[Key].end()};
}

} // namespace pragmatune
