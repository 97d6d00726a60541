// The part of VariantRunner for kernels that a driver function launches.

#include "runtime/measure/Compare.h"
#include "runtime/plan/Variant.h"
#include "runtime/runner/HostLibrary.h"
#include "runtime/runner/VariantRunner.h"

#include <fmt/format.h>

namespace pragmatune {

namespace {

/// More than a batch that is verified before it is timed.
constexpr std::size_t MostScripts = 64;

} // namespace

double VariantRunner::play(const Step &Next,
                           const std::vector<Variant> &Variants) {
  return launch(Variants[Next.Launch], Next.Threads, Next.Arguments);
}

double VariantRunner::drive(
    std::size_t First, const Config &Values,
    const std::vector<Variant> &Variants,
    const std::function<void(const DriverRun::Output &)> &See) {
  const Launch &L = Work.Kernels.Launches[First];
  Source Code = L.DriverCode;
  Code.Text = instantiate(Code.Text, Work.Kernels.Parameters, Values);
  Guard.enter(Stage::Prepare);
  if (!Libraries.contains(Code.Text))
    Libraries.emplace(Code.Text, loadHostCode(Code, "driver"));
  auto *Function =
      Libraries.at(Code.Text).get<void(Driver &)>(L.DriverEntry.c_str());

  std::vector<LaunchShape> Shapes;
  for (const Variant &V : Variants) {
    prepare(V);
    Shapes.push_back(V.Shape);
  }
  double Milliseconds = 0;
  std::clock_t AllBusy = 0;
  const auto Launch = [&](const Step &Next) {
    checkTime(Milliseconds += play(Next, Variants));
    AllBusy += Busy;
  };
  DriverBuffers &Held = Stocks[First];
  DriverRun Run(Work, First, merged(Values, Constants), std::move(Shapes),
                *Target, Held, {Launch, See});
  Guard.enter(Stage::Run);
  LaunchTrace Steps;
  try {
    Steps = Run.call(Function);
  } catch (const VariantFailure &Failure) {
    // The next variant would get the buffers, and a stray write says more.
    if (Failure.Outcome != Status::Crashed)
      checkDamage(Run.findDamage());
    throw;
  }
  checkDamage(Run.findDamage());
  if (Held.Scripts.size() == MostScripts)
    Held.Scripts.clear();
  Held.Scripts[Values] = std::move(Steps);
  Busy = AllBusy;
  return Milliseconds;
}

ReferenceOutputs::Outputs VariantRunner::drivenOutputs(std::size_t First,
                                                       const Config &Values) {
  std::vector<Variant> Variants;
  Variants.reserve(Work.Kernels.Launches.size());
  for (const Launch &L : Work.Kernels.Launches)
    Variants.push_back(compile(Variants.size(), Values, L.Entry, L.Code));
  ReferenceOutputs::Outputs Result;
  std::vector<std::string> Reasons;
  drive(First, Values, Variants, [&](const DriverRun::Output &O) {
    const std::span Right = O.Answer ? O.Answer() : O.Data.read(Staging);
    Result.emplace_back(Right.begin(), Right.end());
    const ArgumentShape &A = O.Data.shape();
    if (const std::string Why = whyVacuous(*A.Type, O.Data.initial(), Right);
        !Why.empty())
      Reasons.push_back(fmt::format("'{}' {}", A.Spec->Name, Why));
  });
  if (Reasons.size() == Result.size())
    Warnings.push_back(vacuousCheck(Work.Kernels.Name, Reasons));
  return Result;
}

double VariantRunner::verifyDriven(std::size_t First, const Config &Values,
                                   const std::vector<Variant> &Variants) {
  const auto &Expected = Truth->shared(First);
  std::size_t Seen = 0;
  const auto Differs = [] {
    return VariantFailure(Status::LaunchFailed,
                          "the driver compares other buffers, or other sizes, "
                          "than in the default configuration");
  };
  const double Milliseconds =
      drive(First, Values, Variants, [&](const DriverRun::Output &O) {
        const ArgumentShape &A = O.Data.shape();
        if (Seen == Expected.size() || Expected[Seen].size() != A.bytes())
          throw Differs();
        compare(O.Launch, Values, A, Expected[Seen++], O.Data.read(Staging));
      });
  if (Seen != Expected.size())
    throw Differs();
  return Milliseconds;
}

} // namespace pragmatune
