#include "runtime/runner/DriverWorkload.h"

#include "runtime/plan/Variant.h"
#include "runtime/runner/HostLibrary.h"
#include "runtime/runner/OutputCheck.h"

namespace pragmatune {
namespace {

/// More than a batch that is verified before it is timed.
constexpr std::size_t MostTraces = 64;

[[noreturn]] void failOtherOutputs() {
  throw VariantFailure(Status::LaunchFailed,
                       "the driver compares other buffers, or other sizes, "
                       "than in the default configuration");
}

} // namespace

DriverWorkload::DriverWorkload(DeviceSession &Session, const Launch &First)
    : Session(Session), First(First) {
  for (const Launch &L : Session.work().Kernels.Launches)
    if (L.DriverEntry == First.DriverEntry)
      Kernels.push_back({L, DeviceArguments(Session)});
}

double DriverWorkload::play(const TracedLaunch &Step) {
  return Session.launch(Kernels[Step.Kernel].Current, Step.Threads,
                        Step.Arguments);
}

double DriverWorkload::callDriver(const OutputHandler &OnOutput) {
  Source Code = First.DriverCode;
  Code.Text = instantiate(Code.Text, Session.work().Kernels.Parameters, Values);
  Session.watchdog().enter(Stage::Prepare);
  if (!Libraries.contains(Code.Text))
    Libraries.emplace(Code.Text, loadHostCode(Code, "driver"));
  auto *Function =
      Libraries.at(Code.Text).get<void(Driver &)>(First.DriverEntry.c_str());

  std::vector<DriverRun::Callable> Callables;
  for (DrivenKernel &Each : Kernels) {
    Each.Symbols.prepare(Each.Current);
    Callables.push_back({Each.Spec, Each.Current.Shape});
  }
  double Milliseconds = 0;
  const auto OnLaunch = [&](const TracedLaunch &Step) {
    Session.checkTime(Milliseconds += play(Step));
  };
  HasExpectation = false;
  const auto OnExpect = [&](const ArgumentShape &A,
                            std::span<const std::byte> Wanted,
                            std::span<const std::byte> Actual) {
    HasExpectation = true;
    if (const Differences Found =
            findDifferences(A.Spec->Name, *A.Type, Wanted, Actual,
                            toleranceOf(First, Session.bindings(Values)));
        Found.Count > 0)
      throw VariantFailure(Status::Wrong, Found.Message);
  };
  DriverRun Run(Session, Session.bindings(Values), std::move(Callables),
                Buffers, {OnLaunch, OnOutput, OnExpect});
  Session.watchdog().enter(Stage::Run);
  LaunchTrace Trace;
  try {
    Trace = Run.call(Function);
  } catch (const VariantFailure &Failure) {
    // The next variant would get the buffers, and a stray write says more.
    if (Failure.Outcome != Status::Crashed)
      Session.checkDamage(Run.findDamage());
    throw;
  }
  Session.checkDamage(Run.findDamage());
  if (Buffers.Traces.size() == MostTraces)
    Buffers.Traces.clear();
  Buffers.Traces[Values] = std::move(Trace);
  return Milliseconds;
}

void DriverWorkload::noteVacuity(VacuityCheck &Check,
                                 const DriverRun::Output &Compared,
                                 std::span<const std::byte> Expected) const {
  const ArgumentShape &A = Compared.Data.shape();
  // Comparing a buffer says that it has results, whichever kernel got it first.
  Compared.Data.initial().inspect([&](std::span<const std::byte> Initial) {
    Check.add(Compared.BufferId, {.Name = A.Spec->Name, .GetsResults = true},
              *A.Type, Initial, Expected,
              toleranceOf(Compared.Writer, Session.bindings(Values)));
  });
}

WorkloadAnswer DriverWorkload::computeAnswer() {
  Values = Session.defaults();
  for (DrivenKernel &Each : Kernels)
    Each.Current = Session.compile(Each.Spec, Values);
  WorkloadAnswer Answer;
  VacuityCheck Check(First);
  callDriver([&](const DriverRun::Output &Compared) {
    if (Compared.Answer) {
      const std::span Expected = Compared.Answer();
      Answer.Parts.emplace_back(Expected.begin(), Expected.end());
    } else {
      Answer.Parts.push_back(Compared.Data.read());
    }
    noteVacuity(Check, Compared, Answer.Parts.back());
  });
  if (std::string Verdict = Check.verdict(Session.work().Kernels.Name);
      !Verdict.empty() && !HasExpectation)
    Answer.Warnings.push_back(std::move(Verdict));
  return Answer;
}

void DriverWorkload::build(const Request &Job, Reply &Out) {
  Values = Job.Values;
  for (DrivenKernel &Each : Kernels)
    Each.Current = Session.build(Each.Spec, Job, Out);
}

Verification DriverWorkload::verify(const AnswerParts &Answer) {
  const bool IsDefault = Values == Session.defaults();
  VacuityCheck Check(First);
  std::size_t Seen = 0;
  // An Error inside the call would be held against the variant.
  std::exception_ptr AnswerFault;
  const double Milliseconds =
      callDriver([&](const DriverRun::Output &Compared) {
        const ArgumentShape &A = Compared.Data.shape();
        if (Seen == Answer.size() || Answer[Seen].size() != A.bytes())
          failOtherOutputs();
        const std::span Expected = Answer[Seen++];
        try {
          checkOutput(Session, Compared.Writer, Values, A, Expected,
                      Compared.Data, bool(Compared.Answer));
        } catch (const VariantFailure &) {
          throw;
        } catch (const Error &) {
          AnswerFault = std::current_exception();
        }
        if (IsDefault)
          noteVacuity(Check, Compared, Expected);
      });
  if (AnswerFault)
    std::rethrow_exception(AnswerFault);
  if (Seen != Answer.size())
    failOtherOutputs();
  return {Milliseconds, IsDefault && !HasExpectation
                            ? Check.verdict(Session.work().Kernels.Name)
                            : ""};
}

void DriverWorkload::prepareTiming() {
  if (!Buffers.Traces.contains(Values))
    runUnverified();
  for (DrivenKernel &Each : Kernels)
    Each.Symbols.prepare(Each.Current);
}

double DriverWorkload::runOnce() {
  double Milliseconds = 0;
  for (const TracedLaunch &Step : Buffers.Traces.at(Values))
    Milliseconds += play(Step);
  return Milliseconds;
}

QueuedRun DriverWorkload::queuedRun() {
  QueuedRun Run{[this] { Buffers.restore(); },
                [this] {
                  for (const TracedLaunch &Step : Buffers.Traces.at(Values))
                    Kernels[Step.Kernel].Current.Binary.Code->enqueue(
                        Step.Threads, Step.Arguments);
                }};
  for (const std::optional<GuardedBuffer> &Each : Buffers.Buffers)
    if (Each && Each->isWritable()) {
      Run.RestoredBytes.push_back(Each->initial().size());
      Run.RestoresImage |= Each->image().has_value();
    }
  Run.Launches = Buffers.Traces.at(Values).size();
  for (const TracedLaunch &Step : Buffers.Traces.at(Values))
    Run.addBuffers(Step.Arguments);
  return Run;
}

} // namespace pragmatune
