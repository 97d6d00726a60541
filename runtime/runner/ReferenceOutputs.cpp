#include "runtime/runner/ReferenceOutputs.h"

#include "runtime/measure/Fill.h"
#include "runtime/plan/Uses.h"
#include "runtime/plan/ValueJson.h"
#include "runtime/plan/Variant.h"
#include "runtime/runner/HostReference.h"
#include "runtime/runner/KeptAnswers.h"
#include "runtime/support/Text.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace pragmatune {
namespace {

constexpr std::size_t MostOwnBytes = 256 << 20;

Bytes encode(const Config &Values) {
  const std::string Text = toJson(Values).dump();
  const std::span Raw = std::as_bytes(std::span(Text));
  return {Raw.begin(), Raw.end()};
}

Config decode(std::span<const std::byte> Raw) {
  return toBindings(Json::parse(std::string_view(
      reinterpret_cast<const char *>(Raw.data()), Raw.size())));
}

} // namespace

ReferenceOutputs::ReferenceOutputs(DeviceSession &Session, const Launch &L,
                                   KernelRunner Run)
    : Session(Session), L(L), Run(std::move(Run)) {}

Config ReferenceOutputs::hostConfig(const Config &Values,
                                    const LaunchShape &Shape) const {
  const bool HasBaseTypes =
      std::ranges::all_of(Shape.Arguments, [](const ArgumentShape &A) {
        return A.Type == A.BaseType;
      });
  return HasBaseTypes ? Values : Session.defaults();
}

std::string ReferenceOutputs::signature(const Config &Values,
                                        const LaunchShape &Shape) const {
  const Reference &Answer = L.Answer;
  std::string Text;
  for (const ArgumentShape &A : Shape.Arguments)
    if (Answer.Entry.empty()
            ? A.isCompared()
            : A.Spec->How != Passing::Local && A.Spec->Use != Role::Scratch)
      Text += fmt::format(" {}:{}", A.BaseCount,
                          Answer.Entry.empty() ? "" : toString(A.FillNames));
  for (const Argument &A : Answer.Arguments)
    Text += toString(Session.shapeFor(A, Values).FillNames);
  if (Answer.OnHost)
    Text +=
        digest(instantiate(Answer.Code.Text, Session.work().Kernels.Parameters,
                           hostConfig(Values, Shape)));
  return Text;
}

ReferenceOutputs::Outputs
ReferenceOutputs::runOnHost(const Config &Values, const LaunchShape &Shape) {
  Session.watchdog().enter(Stage::Reference);
  Reference Function = L.Answer;
  for (SourceText *Text : {&Function.Entry, &Function.Code.Text})
    *Text = instantiate(*Text, Session.work().Kernels.Parameters,
                        hostConfig(Values, Shape));
  const Config Compiled = hostConfig(Values, Shape);
  std::vector<ArgumentShape> Own;
  Own.reserve(L.Answer.Arguments.size());
  for (const Argument &A : L.Answer.Arguments)
    Own.push_back(Session.shapeFor(A, Values));
  return runHostReference(Session, Function, Shape,
                          {Session.work().Kernels, Compiled}, Own);
}

std::vector<Bytes> ReferenceOutputs::computeShared() {
  const Config &Defaults = Session.defaults();
  Outputs Answer = findOrComputeAnswer(Session, L, [&] {
    ReferenceRun Computed;
    if (L.Answer.Entry.empty())
      Computed.Outputs = Run(Defaults, Stage::Run);
    else if (L.Answer.OnHost)
      Computed.Outputs = runOnHost(Defaults, Session.shapeFor(L, Defaults));
    else
      Computed = runReferenceKernel(Session, L, Run);
    Computed.Outputs.push_back(encode(Computed.Pinned));
    return std::move(Computed.Outputs);
  });
  for (std::size_t I = 0; I < L.Arguments.size(); ++I)
    if (Argument Stated = L.Arguments[I]; hasExpectation(Stated)) {
      Stated.Use = Role::In;
      Stated.Fill = Stated.ExpectedFill;
      Stated.File = Stated.ExpectedFile;
      Answer[I] = initialContents(Session.shapeFor(Stated, Defaults));
    }
  return Answer;
}

ReferenceOutputs::Outputs
ReferenceOutputs::computeOwn(const AnswerParts &Shared, bool IsShared,
                             const Config &Values, const LaunchShape &Shape) {
  // A reference kernel runs in the variant's own types.
  if (!IsShared && !L.Answer.OnHost)
    return Run(merged(decode(Shared.back()), Values), Stage::Reference);

  Outputs Answer =
      IsShared ? Outputs(Shape.Arguments.size()) : runOnHost(Values, Shape);
  for (std::size_t I = 0; I < Answer.size(); ++I)
    if (const ArgumentShape &A = Shape.Arguments[I];
        A.isCompared() && (IsShared || !sameLayout(*A.Type, *A.BaseType)))
      Answer[I] = convertElements(
          IsShared ? Shared[I] : Answer[I], *A.BaseType, *A.Type,
          std::min(A.Count,
                   A.BaseCount * laneCount(*A.BaseType) / laneCount(*A.Type)));
  return Answer;
}

AnswerParts ReferenceOutputs::expected(const AnswerParts &Shared,
                                       const Config &Values,
                                       const LaunchShape &Shape) {
  const Config &Defaults = Session.defaults();
  std::string Key = signature(Values, Shape);
  const bool IsShared =
      Key == signature(Defaults, Session.shapeFor(L, Defaults));
  if (!IsShared && L.Answer.Entry.empty())
    fail("an output of '{}' has another size with {} than by default, so the "
         "default's output cannot check it; give a reference(...), or name the "
         "buffer in scratch(...)",
         L.Kernel, describe(Session.work().Kernels.Parameters, Values));
  if (IsShared &&
      std::ranges::all_of(Shape.Arguments, [](const ArgumentShape &A) {
        return !A.isCompared() || sameLayout(*A.Type, *A.BaseType);
      }))
    return Shared;

  for (const ArgumentShape &A : Shape.Arguments)
    Key += fmt::format(" {}", A.Type - A.Spec->Types.data());
  if (!Own.contains(Key)) {
    if (OwnBytes > MostOwnBytes) {
      Session.forgetAnswers();
      Own.clear();
      OwnBytes = 0;
    }
    Outputs Answer = computeOwn(Shared, IsShared, Values, Shape);
    for (const Bytes &Part : Answer)
      OwnBytes += Part.size();
    Own[Key] = std::move(Answer);
  }
  return {Own[Key].begin(), Own[Key].end()};
}

} // namespace pragmatune
