// What online tuning costs an application, beside launching directly.
//
//   online-bench online.cl [SHARE]

#include "plans.h"
#include "runtime/measure/Statistics.h"
#include "runtime/support/Files.h"
#include "runtime/support/Stopwatch.h"
#include "test/online/Application.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>

using namespace pragmatune;

namespace {

constexpr int Side = 512;
using Block = std::array<std::size_t, 2>;
constexpr Block Default{1, 64};

double median(const std::vector<double> &Samples) {
  return estimateMedian(Samples).Median;
}

std::vector<float> fractions() {
  std::vector<float> Items(Side * Side);
  for (std::size_t I = 0; I < Items.size(); ++I)
    Items[I] = (I % 97 + 1) / 100.0F;
  return Items;
}

struct Bench : Application {
  explicit Bench(const std::string &Text) {
    const char *Start = Text.c_str();
    cl_program Program =
        clCreateProgramWithSource(Context, 1, &Start, nullptr, nullptr);
    check(clBuildProgram(Program, 1, &Device, "", nullptr, nullptr));
    Kernel = clCreateKernel(Program, "iterate", nullptr);
  }

  void direct(int N, const Block &Local) const {
    const Block Global{static_cast<std::size_t>(N),
                       static_cast<std::size_t>(N)};
    check(clSetKernelArg(Kernel, 0, sizeof N, &N));
    check(clSetKernelArg(Kernel, 1, sizeof(cl_mem),
                         static_cast<const void *>(&A)));
    check(clSetKernelArg(Kernel, 2, sizeof(cl_mem),
                         static_cast<const void *>(&B)));
    check(clEnqueueNDRangeKernel(Queue, Kernel, 2, nullptr, Global.data(),
                                 Local.data(), 0, nullptr, nullptr));
  }

  /// Seconds for each call, where the application waits for each.
  double pace(const std::function<void()> &Call, double Seconds) const {
    const Stopwatch Clock;
    int Calls = 0;
    for (; Clock.seconds() < Seconds; ++Calls) {
      Call();
      check(clFinish(Queue));
    }
    return Clock.seconds() / Calls;
  }

  double pace(const Block &Local, double Seconds) const {
    return pace([&] { direct(Side, Local); }, Seconds);
  }

  /// Seconds for each call that only queues, with the device held back.
  double queueing(const std::function<void()> &Call) const {
    constexpr int Calls = 200;
    cl_event Gate = clCreateUserEvent(Context, nullptr);
    check(clEnqueueMarkerWithWaitList(Queue, 1, &Gate, nullptr));
    const Stopwatch Clock;
    for (int I = 0; I < Calls; ++I)
      Call();
    const double Seconds = Clock.seconds();
    check(clSetUserEventStatus(Gate, CL_COMPLETE));
    check(clFinish(Queue));
    check(clReleaseEvent(Gate));
    return Seconds / Calls;
  }

  cl_kernel Kernel;
  cl_mem A = buffer(fractions()), B = buffer(fractions());
};

Block fastest(const Bench &App) {
  std::map<Block, std::vector<double>> Times;
  for (int Round = 0; Round < 5; ++Round)
    for (std::size_t X = 1; X <= 64; X *= 2)
      for (const std::size_t Y : {64 / X, 256 / X})
        if (Y <= 64)
          Times[{X, Y}].push_back(App.pace({X, Y}, 0.1));
  return std::ranges::min_element(
             Times, {}, [](const auto &Entry) { return median(Entry.second); })
      ->first;
}

void overhead(const Bench &App, const std::string &Store) {
  // A timed launch would wait for the device, so this one makes none.
  OnlineKernel Ours(plan_iterate(), {.Share = 0, .Store = Store});
  std::vector<double> Direct, Extra;
  for (int Round = 0; Round < 200; ++Round) {
    Direct.push_back(App.queueing([&] { App.direct(64, Default); }));
    Extra.push_back(App.queueing([&] { Ours(App.Queue, 64, App.A, App.B); }) -
                    Direct.back());
  }
  fmt::print("settled launch: {:.2f} us more than a direct one of {:.2f} us\n",
             1e6 * median(Extra), 1e6 * median(Direct));
}

/// The seconds of each call, by its configuration.
using Log = std::map<std::string, std::vector<double>>;

/// The share of the time beyond what a median call of each configuration takes.
/// A machine's own hiccups count too.
double lost(const Log &Calls) {
  double Useful = 0, All = 0;
  for (const auto &[Name, Times] : Calls) {
    Useful += median(Times) * Times.size();
    All += std::reduce(Times.begin(), Times.end());
  }
  return 1 - Useful / All;
}

void tuning(const Bench &App, const Block &Best, const std::string &Store,
            double Share) {
  OnlineKernel Ours(plan_iterate(), {.Share = Share, .Store = Store});
  const auto Call = [&] { Ours(App.Queue, Side, App.A, App.B); };
  Log During, Without;
  double Calls = 0;
  const Stopwatch Clock;
  for (Stopwatch One; !Ours.settled(); ++Calls) {
    Call();
    Application::check(clFinish(App.Queue));
    During[Ours.configuration()].push_back(One.lap());
  }
  const double Seconds = Clock.seconds();
  const std::string Name = Ours.configuration();
  const Block Found{std::stoul(Name.substr(2)),
                    std::stoul(Name.substr(Name.rfind('=') + 1))};
  for (Stopwatch All, One; All.seconds() < Seconds;
       Without[Name].push_back(One.lap())) {
    App.direct(Side, Found);
    Application::check(clFinish(App.Queue));
  }

  // In turns, since the machine's speed drifts.
  std::vector<double> Ideal, OfBest, OfFound;
  for (int Round = 0; Round < 21; ++Round) {
    Ideal.push_back(App.pace(Best, 0.25));
    const double Settled = App.pace(Call, 0.25);
    OfBest.push_back(Ideal.back() / Settled);
    OfFound.push_back(App.pace(Found, 0.25) / Settled);
  }
  const double Speed = std::min(median(OfBest), median(OfFound));
  fmt::print("tuning: {:.0f} s, of which {:.1f}% lost with a share of {:.0f}%; "
             "direct launches lose {:.1f}%\n",
             Seconds, 100 * lost(During), 100 * Share, 100 * lost(Without));
  fmt::print(
      "settled: {}, at {:.1f}% of the best speed; the default has {:.1f}%\n",
      Name, 100 * Speed, 100 * median(Ideal) / App.pace(Default, 1));
  fmt::print("so a run 50 times as long reaches {:.1f}%\n",
             100 * (Calls * median(Ideal) / Seconds + 49 * Speed) / 50);
}

} // namespace

int main(int Argc, char **Argv) {
  if (Argc < 2)
    return 2;
  const TemporaryDirectory Store;
  const Bench App(readFile(Argv[1]));

  const Block Best = fastest(App);
  tuning(App, Best, Store.path(), Argc > 2 ? std::stod(Argv[2]) : 0.1);
  overhead(App, Store.path());
}
