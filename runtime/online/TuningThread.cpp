#include "runtime/online/TuningThread.h"

#include "runtime/online/OnlineSearch.h"
#include "runtime/runner/KernelCache.h"
#include "runtime/space/PlanSpace.h"
#include "runtime/support/Interrupt.h"
#include "runtime/support/Text.h"

#include <csignal>
#include <cstdlib>
#include <set>

namespace pragmatune {
namespace {

/// How often a thread that waits looks at the calls, so that these need not
/// wake it.
constexpr std::chrono::milliseconds PollInterval(100);

/// A size that has had no call for so long gives way to one that has.
constexpr double IdleSeconds = 2;

/// What the tuners of a process share. It outlives those that are static.
struct Shared {
  std::mutex Lock;
  OverheadBudget Budget;
  std::mutex Listing;
  std::set<TuningThread *> Running;
};

Shared &shared() {
  static auto *All = new Shared;
  return *All;
}

/// The calls of one size, as its OnlineSearch sees them.
class CallsAtSize final : public ApplicationCalls {
public:
  CallsAtSize(TunerState &State, SizeState &S, std::stop_token Stop)
      : State(State), S(S), Stop(std::move(Stop)) {}

  double inCall(const std::function<void(const Call &)> &Work) override {
    std::unique_lock Held(State.Lock);
    PendingWork Mine{Work};
    S.Pending = &Mine;
    while (!State.Changed.wait_for(Held, Stop, PollInterval,
                                   [&] { return !S.Pending; }))
      if (Stop.stop_requested() || isDisplaced()) {
        S.Pending = nullptr;
        stopIfInterrupted();
        throw Paused();
      }
    if (Mine.Failure)
      std::rethrow_exception(Mine.Failure);
    return Mine.Seconds;
  }

  void spend(double Estimate, const std::function<double()> &Step) override {
    const double Share = State.Options.Share;
    std::unique_lock Held(shared().Lock);
    const double Wait =
        shared().Budget.reserve(onlineClock(), Estimate, Share) - onlineClock();
    constexpr double Day = 86400;
    std::condition_variable_any().wait_for(
        Held, Stop, std::chrono::duration<double>(std::min(Wait, Day)),
        [] { return false; });
    Held.unlock();
    stopIfInterrupted();
    const double Cost = Step();
    Held.lock();
    shared().Budget.correct(Cost - Estimate, Share);
  }

  void promote(const Variant &V) override {
    const std::scoped_lock Held(State.Lock);
    S.Best = V;
    S.Best.Code = State.Programs.emplace(V.Values, V.Code).first->second;
  }

  std::optional<double> left() override {
    const std::uint64_t Expected = State.Options.ExpectedCalls;
    if (Expected == 0)
      return std::nullopt;
    const std::scoped_lock Held(State.Lock);
    return static_cast<double>(Expected - std::min(Expected, State.CallCount)) *
           S.Count / State.CallCount;
  }

  bool othersWait() override {
    const std::scoped_lock Held(State.Lock);
    return anotherWaits();
  }

private:
  bool anotherWaits() const {
    return std::ranges::any_of(State.Sizes, [&](const auto &Entry) {
      const SizeState &Other = *Entry.second;
      return &Other != &S && Other.waits() &&
             onlineClock() - Other.LastCall < IdleSeconds;
    });
  }

  bool isDisplaced() const {
    return onlineClock() - S.LastCall > IdleSeconds && anotherWaits();
  }

  TunerState &State;
  SizeState &S;
  std::stop_token Stop;
};

} // namespace

void TuningThread::start() {
  if (std::exchange(HasStarted, true))
    return;
  // The thread must end before the statics and the drivers that it uses.
  [[maybe_unused]] static const int Registered = std::atexit([] {
    const std::scoped_lock Held(shared().Listing);
    for (TuningThread *Each : shared().Running)
      Each->Thread.request_stop();
    for (TuningThread *Each : std::exchange(shared().Running, {}))
      Each->Thread.join();
  });
  const std::scoped_lock Held(shared().Listing);
  try {
    Thread = std::jthread(std::bind_front(&TuningThread::work, this));
    shared().Running.insert(this);
  } catch (const std::system_error &Failure) {
    State.giveUp(Failure.what());
  }
}

TuningThread::~TuningThread() {
  const std::scoped_lock Held(shared().Listing);
  shared().Running.erase(this);
}

void TuningThread::takeTurn(SizeState &S, Store &Results,
                            const std::stop_token &Stop) {
  const Task Job{
      .Kernels = State.Kernel,
      .Target = State.Device->Info,
      .Problems = {S.Size},
      .Domains = {spaceOf(*State.Kernel, {S.Size}, &State.Device->Info)}};
  LiveVariants Given{.Default = S.Default, .Aliases = S.Aliases};
  std::unique_lock Held(State.Lock);
  Given.Best = S.Best;
  Given.BestMs = *S.ProbeMs;
  const bool Remeasure = std::exchange(S.Remeasure, false);
  const bool HasDefault = State.Programs.contains(State.Defaults);
  Held.unlock();
  std::shared_ptr<LoadedKernel> Code;
  if (const Launch &L = State.Kernel->Launches[0]; !HasDefault)
    Code = State.Device->load(
        compileJob(*State.Kernel, L, L.Entry, L.Code, State.Defaults), "");
  Held.lock();
  Given.Default.Code =
      State.Programs.emplace(State.Defaults, Code).first->second;
  Held.unlock();

  CallsAtSize App(State, S, Stop);
  try {
    ApplicationExecutor Exec(Job, State.Binder, *State.Device, App,
                             std::move(Given));
    const std::string Vacuous =
        OnlineSearch(Job, Exec, Results, State.Winners, App).run(Remeasure);
    const bool Ended = Vacuous.empty();
    if (!Ended)
      warnOnce(fmt::format("the tuning of '{}' waits for other data",
                           State.Kernel->Name),
               Vacuous);
    Held.lock();
    S.Settled = Ended;
    S.TurnAt = Ended ? 0 : 2 * S.Count;
  } catch (const Paused &) {
    Held.lock();
    S.TurnAt = S.Count + 1;
  }
}

void TuningThread::work(const std::stop_token &Stop) {
  interruptThreadOn(Stop);
  // The application's signals are for its own threads.
  sigset_t All;
  sigfillset(&All);
  pthread_sigmask(SIG_BLOCK, &All, nullptr);
  try {
    Store Results(std::filesystem::path(State.Options.Store) / "results.db",
                  Store::Access::Create);
    for (std::shared_ptr<SizeState> Before; !Stop.stop_requested();) {
      // The busiest since its last turn, but another than the last where one
      // waits.
      const auto Claim = [&](const std::shared_ptr<SizeState> &S) {
        return std::tuple(
            onlineClock() - S->LastCall < IdleSeconds, S != Before,
            static_cast<double>(S->Count - S->TurnAt) * *S->ProbeMs);
      };
      std::shared_ptr<SizeState> Next;
      std::unique_lock Held(State.Lock);
      for (const auto &[Key, S] : State.Sizes)
        if (S->waits() && (!Next || Claim(S) > Claim(Next)))
          Next = S;
      if (!Next) {
        State.Changed.wait_for(Held, Stop, PollInterval, [] { return false; });
        continue;
      }
      Held.unlock();
      takeTurn(*(Before = Next), Results, Stop);
    }
  } catch (const Interrupted &) {
    return;
  } catch (const std::exception &Failure) {
    const std::scoped_lock Held(State.Lock);
    State.giveUp(replaceAll(Failure.what(), "--store", "OnlineOptions::Store"));
  }
}

} // namespace pragmatune
