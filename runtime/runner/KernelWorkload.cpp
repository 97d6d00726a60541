#include "runtime/runner/KernelWorkload.h"

#include "runtime/measure/Fill.h"
#include "runtime/measure/VacuityCheck.h"
#include "runtime/plan/Uses.h"
#include "runtime/runner/OutputCheck.h"

namespace pragmatune {

KernelWorkload::KernelWorkload(DeviceSession &Session, const Launch &L)
    : Session(Session), L(L), Arguments(Session),
      Reference(Session, L, std::bind_front(&KernelWorkload::outputsOf, this)) {
}

double KernelWorkload::launchPrepared(const CompiledVariant &V) {
  if (V.RunsAs != Stage::Reference || L.Answer.Arguments.empty())
    return Session.launch(V, V.Shape.Threads, Arguments.arguments());
  std::vector<Bytes> Values;
  std::vector<KernelArgument> Own;
  Own.reserve(L.Answer.Arguments.size());
  for (const Argument &A : L.Answer.Arguments)
    Own.push_back(
        A.IsNull ? KernelArgument{.Bytes = NullPointer}
        : A.SameAs.empty()
            ? KernelArgument{.Bytes = Values.emplace_back(initialContents(
                                 Session.shapeFor(A, V.Values)))}
            : Arguments.passed(indexOf(V.Shape, A.SameAs)));
  return Session.launch(V, V.Shape.Threads, Own);
}

double KernelWorkload::launchChecked(const CompiledVariant &V) {
  Arguments.prepare(V);
  Arguments.restore(/*WriteOnlyToo=*/true);
  const double Milliseconds = launchPrepared(V);
  Session.checkDamage(Arguments.findDamage());
  return Milliseconds;
}

ReferenceOutputs::Outputs KernelWorkload::outputsOf(const Config &Given,
                                                    Stage RunsAs) {
  const CompiledVariant V = Session.compile(L, Given, RunsAs);
  launchChecked(V);
  ReferenceOutputs::Outputs Result(V.Shape.Arguments.size());
  for (std::size_t I = 0; I < Result.size(); ++I)
    if (V.Shape.Arguments[I].isCompared()) {
      Result[I] = Arguments.buffer(I).read();
      Result[I].resize(V.Shape.Arguments[I].bytes());
    }
  return Result;
}

std::string KernelWorkload::findVacuity(const LaunchShape &Shape,
                                        const AnswerParts &Expected) const {
  const Tolerance Allowed =
      toleranceOf(L, Session.bindings(Session.defaults()));
  VacuityCheck Check(L);
  for (std::size_t I = 0; I < Shape.Arguments.size(); ++I)
    if (const ArgumentShape &A = Shape.Arguments[I]; A.isCompared()) {
      const BufferContents &Contents = Arguments.buffer(I).initial();
      const auto Add = [&](std::span<const std::byte> Initial) {
        Check.add(I, *A.Spec, *A.Type,
                  Initial.first(std::min(Initial.size(), A.bytes())),
                  Expected[I], Allowed);
      };
      // Poison passes for no answer but itself, so it need not be spelt out.
      if (Contents.repeats() && !Contents.equals(Expected[I]))
        Add({});
      else
        Contents.inspect(Add);
    }
  return Check.verdict(L.Kernel);
}

/// Returns a warning if the default's output follows the bytes around a buffer.
/// A reference would show that as a difference.
std::string KernelWorkload::findReadOfGuards(const AnswerParts &Answer) {
  const CompiledVariant V = Session.compile(L, Session.defaults());
  const Tolerance Allowed = toleranceOf(L, Session.bindings(V.Values));
  const auto ChangedOutput = [&](bool Varied) -> std::string {
    Arguments.restore(/*WriteOnlyToo=*/true);
    Arguments.varyGuards(Varied);
    launchPrepared(V);
    Arguments.varyGuards(false);
    for (std::size_t I = 0; I < V.Shape.Arguments.size(); ++I)
      if (const ArgumentShape &A = V.Shape.Arguments[I];
          A.isCompared() && !hasExpectation(*A.Spec) &&
          Arguments.buffer(I).compare(A, Answer[I], Allowed).Count > 0)
        return A.Spec->Name;
    return "";
  };
  Arguments.prepare(V);
  const std::string Name = ChangedOutput(true);
  if (Name.empty() || !ChangedOutput(false).empty())
    return "";
  return fmt::format("'{}' reads outside a buffer, and what it finds there "
                     "reaches '{}'; check the sizes in args(...)",
                     L.Kernel, Name);
}

WorkloadAnswer KernelWorkload::computeAnswer() {
  const LaunchShape Shape = Session.shapeFor(L, Session.defaults());
  // The host must not make buffers that the device cannot hold.
  Arguments.allocate(Shape, Session.defaults());
  WorkloadAnswer Answer{Reference.computeShared()};
  Arguments.allocate(Shape, Session.defaults());

  const AnswerParts Parts(Answer.Parts.begin(), Answer.Parts.end());
  Answer.Warnings.push_back(findVacuity(Shape, Parts));
  for (std::size_t I = 0; I < Shape.Arguments.size(); ++I)
    if (const ArgumentShape &A = Shape.Arguments[I]; A.Spec->Use == Role::Out)
      Answer.Warnings.push_back(
          warnOfUnwritten(L, A, Parts[I], !L.Answer.Entry.empty()));
  if (L.Answer.Entry.empty())
    Answer.Warnings.push_back(findReadOfGuards(Parts));
  std::erase(Answer.Warnings, "");
  return Answer;
}

void KernelWorkload::build(const Request &Job, Reply &Out) {
  Values = Job.Values;
  Current = Session.build(L, Job, Out);
}

Verification KernelWorkload::verify(const AnswerParts &Answer) {
  const LaunchShape &Shape = Current.Shape;
  Arguments.allocate(Shape, Values);
  const AnswerParts Expected = Reference.expected(Answer, Values, Shape);
  // A reference kernel's launch says nothing about this variant's speed.
  Session.takeNotes();
  const double Milliseconds = launchChecked(Current);
  for (std::size_t I = 0; I < Shape.Arguments.size(); ++I)
    if (const ArgumentShape &A = Shape.Arguments[I]; A.isCompared())
      checkOutput(Session, L, Values, A, Expected[I], Arguments.buffer(I),
                  !L.Answer.Entry.empty() || hasExpectation(*A.Spec));
  return {Milliseconds,
          Values == Session.defaults() ? findVacuity(Shape, Expected) : ""};
}

void KernelWorkload::prepareTiming() { Arguments.prepare(Current); }

double KernelWorkload::runOnce() {
  return Session.launch(Current, Current.Shape.Threads, Arguments.arguments());
}

QueuedRun KernelWorkload::queuedRun() {
  QueuedRun Run{[this] { Arguments.restore(/*WriteOnlyToo=*/false); },
                [this] {
                  Current.Binary.Code->enqueue(Current.Shape.Threads,
                                               Arguments.arguments());
                }};
  for (const ArgumentShape &A : Current.Shape.Arguments)
    if (A.Spec->Use == Role::InOut || A.Spec->Use == Role::Scratch)
      Run.RestoredBytes.push_back(A.bytes());
  Run.addBuffers(Arguments.arguments());
  return Run;
}

} // namespace pragmatune
