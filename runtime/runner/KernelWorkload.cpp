#include "runtime/runner/KernelWorkload.h"

#include "runtime/measure/VacuityCheck.h"
#include "runtime/runner/OutputCheck.h"

namespace pragmatune {

KernelWorkload::KernelWorkload(DeviceSession &Session, const Launch &L)
    : Session(Session), L(L), Arguments(Session),
      Reference(Session, L, std::bind_front(&KernelWorkload::outputsOf, this)) {
}

double KernelWorkload::launchChecked(const CompiledVariant &V) {
  Arguments.prepare(V);
  Arguments.restore(/*WriteOnlyToo=*/true);
  const double Milliseconds =
      Session.launch(V, V.Shape.Threads, Arguments.arguments());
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
      const std::span<const std::byte> Contents = Arguments.read(I);
      Result[I].assign(Contents.begin(), Contents.end());
    }
  return Result;
}

std::string KernelWorkload::findVacuity(const LaunchShape &Shape,
                                        const AnswerParts &Expected) const {
  const Tolerance Allowed =
      toleranceOf(L, Session.bindings(Session.defaults()));
  VacuityCheck Check(L);
  for (std::size_t I = 0; I < Shape.Arguments.size(); ++I)
    if (const ArgumentShape &A = Shape.Arguments[I]; A.isCompared())
      Check.add(I, *A.Spec, *A.Type, Arguments.initial(I), Expected[I],
                Allowed);
  return Check.verdict(L.Kernel);
}

WorkloadAnswer KernelWorkload::computeAnswer() {
  const LaunchShape Shape = Session.shapeFor(L, Session.defaults());
  // The host must not make buffers that the device cannot hold.
  Arguments.allocate(Shape);
  WorkloadAnswer Answer{Reference.computeShared()};
  Arguments.allocate(Shape);

  const AnswerParts Parts(Answer.Parts.begin(), Answer.Parts.end());
  Answer.Warnings.push_back(findVacuity(Shape, Parts));
  for (std::size_t I = 0; I < Shape.Arguments.size(); ++I)
    if (const ArgumentShape &A = Shape.Arguments[I]; A.Spec->Use == Role::Out)
      Answer.Warnings.push_back(
          warnOfUnwritten(L, A, Parts[I], !L.Answer.Entry.empty()));
  std::erase(Answer.Warnings, "");
  return Answer;
}

void KernelWorkload::build(const Request &Job, Reply &Out) {
  Values = Job.Values;
  Current = Session.build(L, Job, Out);
}

Verification KernelWorkload::verify(const AnswerParts &Answer) {
  const LaunchShape &Shape = Current.Shape;
  Arguments.allocate(Shape);
  const AnswerParts Expected = Reference.expected(Answer, Values, Shape);
  // A reference kernel's launch says nothing about this variant's speed.
  Session.takeNotes();
  const double Milliseconds = launchChecked(Current);
  for (std::size_t I = 0; I < Shape.Arguments.size(); ++I)
    if (const ArgumentShape &A = Shape.Arguments[I]; A.isCompared())
      checkOutput(Session, L, Values, A, Expected[I], Arguments.read(I),
                  !L.Answer.Entry.empty());
  return {Milliseconds,
          Values == Session.defaults() ? findVacuity(Shape, Expected) : ""};
}

void KernelWorkload::prepareTiming() { Arguments.prepare(Current); }

double KernelWorkload::runOnce() {
  Arguments.restore(/*WriteOnlyToo=*/false);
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
  return Run;
}

} // namespace pragmatune
