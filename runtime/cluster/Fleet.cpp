#include "runtime/cluster/Fleet.h"

#include "runtime/measure/Statistics.h"
#include "runtime/support/Error.h"
#include "runtime/support/Interrupt.h"
#include "runtime/support/Stopwatch.h"

#include <algorithm>
#include <utility>

namespace pragmatune {

Fleet::Fleet(Network &Stations, const std::vector<Seat> &Seats)
    : Stations(Stations), Current{Stations.openChannel()} {
  for (Seat S : Seats) {
    S.Post.Warns = Members.empty();
    Members[S.Station].Name = S.Name;
    send({S.Station}, {.What = Order::Take, .Post = S.Post});
  }
}

Fleet::~Fleet() {
  ++Current.Epoch;
  send(stations(), {.What = Order::Take});
}

std::vector<std::size_t> Fleet::stations() const {
  std::vector<std::size_t> All;
  All.reserve(Members.size());
  for (const auto &[Station, M] : Members)
    All.push_back(Station);
  return All;
}

void Fleet::send(const std::vector<std::size_t> &To, Order Message) {
  Message.From = Current;
  Stations.send(To, Message);
}

void Fleet::retire(std::size_t Station, const std::string &Why) {
  const Member &M = Members.at(Station);
  if (Members.size() == 1)
    fail("{}: {}", M.Name, Why);
  Warnings.push_back(
      fmt::format("the others go on without {}: {}", M.Name, Why));
  Waiting.insert(Waiting.begin(), M.Given.begin(), M.Given.end());
  send({Station}, {.What = Order::Take});
  Members.erase(Station);
}

std::optional<Notice> Fleet::listen() {
  // After SIGTERM, what has arrived is still recorded.
  std::optional<Notice> Next = Stations.receive(Current.Channel);
  if (!Next || !isTerminated())
    stopIfInterrupted();
  if (!Next || !Members.contains(Next->Station))
    return std::nullopt;
  Member &M = Members.at(Next->Station);
  if (Next->What == Notice::Failed)
    retire(Next->Station, Next->Text);
  else if (Next->To.Epoch != Current.Epoch)
    return std::nullopt;
  else if (Next->What == Notice::Measured)
    return Next;
  else if (Next->Result.ok()) {
    M.HasEntered = true;
    M.Capacity = Next->Capacity;
    if (Next->Result.Samples > 0)
      M.Default = Next->Result;
  } else if (Members.size() == 1)
    Refusal = Next->Result;
  else
    retire(Next->Station,
           fmt::format("the default configuration gives {}: {}",
                       toString(Next->Result.Outcome), Next->Result.Message));
  // What fails everywhere is one error, and no warnings.
  if (Members.begin()->second.HasEntered)
    for (const std::string &Warning : std::exchange(Warnings, {}))
      fmt::print(stderr, "warning: {}\n", Warning);
  return std::nullopt;
}

Measurement Fleet::enter(const SiteRequest &Where) {
  abandon();
  Reference.reset();
  RivalMs.reset();
  Refusal.reset();
  Compared = !Where.ToSearch;
  for (auto &[Station, M] : Members)
    M = {M.Name};
  const Stopwatch Clock;
  if (Where.ToSearch)
    send(stations(), {.What = Order::Enter, .Where = Where});
  for (EnteredLead = SIZE_MAX; !Refusal && !Members.begin()->second.HasEntered;
       listen())
    if (std::exchange(EnteredLead, lead()) != lead() && !Where.ToSearch)
      send({lead()}, {.What = Order::Enter, .Where = Where});
  EnteredLead = lead();
  // The others get as long again. One that is later still joins when it is
  // ready.
  const auto IsIn = [](const auto &Entry) { return Entry.second.HasEntered; };
  for (const double Patience = 2 * Clock.seconds();
       Where.ToSearch && !Refusal &&
       (!IsIn(*Members.begin()) ||
        (Clock.seconds() < Patience && !std::ranges::all_of(Members, IsIn)));)
    listen();
  return Refusal.value_or(Measurement());
}

std::size_t Fleet::capacity(bool Adaptive, std::size_t Enough) const {
  // What waits in a queue was chosen without the results that come meanwhile.
  Adapts = Adaptive = Adaptive || Enough < SIZE_MAX;
  const std::size_t Own = Members.begin()->second.Capacity.at(Adaptive);
  std::size_t All = 0;
  for (const auto &[Station, M] : Members)
    All += M.HasEntered ? M.Capacity.at(Adaptive) : Own;
  return std::min(All, std::max({Enough, Own, 2 * Members.size()}));
}

/// A difference that the measurement's own noise explains is left alone.
double Fleet::scaleOf(const Member &M) const {
  const Estimate &Own = M.Default->TimeMs;
  return Own.Median <= 0 ||
                 (Own.Low <= Reference->Ms && Reference->Ms <= Own.High)
             ? 1
             : Reference->Ms / Own.Median;
}

void Fleet::warnOfOutliers() {
  // Healthy cards of one model are within a few percent of each other.
  constexpr double Tolerated = 1.1;
  std::vector<double> Times;
  for (const auto &[Station, M] : Members)
    if (M.Default)
      Times.push_back(M.Default->TimeMs.Median);
  if (Times.empty() || std::exchange(Compared, true))
    return;
  std::ranges::sort(Times);
  const double Usual = Times[(Times.size() - 1) / 2];
  for (const auto &[Station, M] : Members)
    if (M.Default && (M.Default->TimeMs.Low > Tolerated * Usual ||
                      M.Default->TimeMs.High * Tolerated < Usual))
      fmt::print(stderr,
                 "warning: {} is an outlier: the default configuration takes "
                 "{:.3g} ms there, and {:.3g} ms on a typical device; its "
                 "times are scaled to match\n",
                 M.Name, M.Default->TimeMs.Median, Usual);
}

void Fleet::dispatch() {
  while (!Waiting.empty() && !isTerminated()) {
    std::pair<const std::size_t, Member> *Idlest = nullptr;
    for (auto &Entry : Members)
      if (const Member &M = Entry.second;
          M.Default && M.Given.size() < M.Capacity.at(Adapts) &&
          (!Idlest || M.Given.size() < Idlest->second.Given.size()))
        Idlest = &Entry;
    if (!Idlest)
      return;
    Member &M = Idlest->second;
    M.Given.push_back(std::move(Waiting.front()));
    Waiting.pop_front();
    send({Idlest->first},
         {.What = Order::Submit,
          .Configs = {M.Given.back()},
          .DefaultMs = M.Default->TimeMs.Median,
          .RivalMs =
              RivalMs ? std::optional(*RivalMs / scaleOf(M)) : std::nullopt});
  }
}

void Fleet::submit(const Config &Values) {
  Waiting.push_back(Values);
  dispatch();
}

std::optional<Pipeline::Done> Fleet::poll() {
  if (!Compared && std::ranges::all_of(Members, [](const auto &Entry) {
        return Entry.second.HasEntered;
      }))
    warnOfOutliers();
  dispatch();
  std::optional<Notice> Next = listen();
  if (Refusal)
    retire(lead(), "the default configuration fails: " + Refusal->Message);
  if (!Next)
    return std::nullopt;
  Member &M = Members.at(Next->Station);
  std::erase(M.Given, Next->Values);
  Measurement &Result = Next->Result;
  for (double *Ms :
       {&Result.TimeMs.Median, &Result.TimeMs.Low, &Result.TimeMs.High})
    *Ms *= scaleOf(M);
  if (Result.EnergyJ)
    *Result.EnergyJ *= *Reference->Joules / *M.Default->EnergyJ;
  return Pipeline::Done{std::move(Next->Values), std::move(Result),
                        Next->Station};
}

void Fleet::abandon() {
  warnOfOutliers();
  ++Current.Epoch;
  Waiting.clear();
  for (auto &[Station, M] : Members)
    M.Given.clear();
  send(stations(), {.What = Order::Abandon});
}

void Fleet::warm(const std::vector<Config> &Coming) {
  send({lead()},
       {.What = Order::Warm, .Configs = Coming, .DefaultMs = Reference->Ms});
}

Measurement Fleet::runAlone(const Config &Values, Request::Timer Time) {
  // Only the default configuration is timed this way, and that is done.
  if (Time == Request::Timer::Estimate)
    return Members.begin()->second.Default.value();
  send({EnteredLead}, {.What = Order::RunAlone,
                       .Configs = {Values},
                       .Time = Time,
                       .DefaultMs = Reference->Ms});
  while (lead() == EnteredLead)
    if (const std::optional<Notice> Next = listen())
      return Next->Result;
  throw LeadLost();
}

} // namespace pragmatune
