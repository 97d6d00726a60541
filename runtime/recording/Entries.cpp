#include "runtime/recording/Entries.h"

#include "runtime/recording/JsonInput.h"
#include "runtime/support/Error.h"

#include <algorithm>
#include <cmath>

namespace pragmatune {
namespace {

/// Kernel Tuner has written this and more as the time of a failure.
constexpr double FailureTime = 1e20;

struct FailureWords {
  Status Outcome;
  std::string_view T4, Cache;
};

/// Reading takes the first row with the word. Writing takes the row whose word
/// is the result's message, or else the first with its status.
constexpr std::array<FailureWords, 6> Failures{{
    {Status::LaunchFailed, "runtime", "RuntimeFailedConfig"},
    {Status::LaunchFailed, "constraints", "InvalidConfig"},
    {Status::CompileFailed, "compile", "CompilationFailedConfig"},
    {Status::Wrong, "correctness", "RuntimeFailedConfig"},
    {Status::Timeout, "timeout", "RuntimeFailedConfig"},
    {Status::Crashed, "runtime", "RuntimeFailedConfig"},
}};

const FailureWords &wordsFor(const Measurement &M) {
  for (const FailureWords &Row : Failures)
    if (Row.Outcome == M.Outcome &&
        (M.Message == Row.T4 || M.Message == Row.Cache))
      return Row;
  return *std::ranges::find(Failures, M.Outcome, &FailureWords::Outcome);
}

Measurement failure(const std::string &Word) {
  if (!Word.empty() && std::isdigit(static_cast<unsigned char>(Word[0])))
    fail("its time is in quotes");
  for (const FailureWords &Row : Failures)
    if (Word == Row.T4 || Word == Row.Cache)
      return {.Outcome = Row.Outcome, .Message = Word};
  return {.Outcome = Status::LaunchFailed, .Message = Word};
}

/// 0 where it is absent.
double duration(const Json &J, std::string_view What) {
  if (!J.is_null() && (!J.is_number() || J.get<double>() < 0))
    fail("'{}' is no time", What);
  return J.is_null() ? 0 : J.get<double>();
}

double secondsIn(const Json &Object, std::string_view Key) {
  return duration(member(Object, Key), Key) / 1000;
}

struct Spread {
  std::size_t Count = 0;
  double Mean = 0;
  /// Half of the mean's 95% interval, as a share of the mean.
  double Margin = 0;
};

Spread spreadOf(const Json &Samples, std::string_view What) {
  Spread S{Samples.size()};
  for (const Json &Sample : Samples)
    S.Mean += duration(Sample, What) / S.Count;
  if (S.Count < 2 || S.Mean == 0)
    return S;
  double Squares = 0;
  for (const Json &Sample : Samples)
    Squares += std::pow(duration(Sample, What) / S.Mean - 1, 2);
  // Student's t, to within 3% from 3 samples on.
  const double Freedom = S.Count - 1;
  const double T = 1.96 + 2.4 / Freedom + 4.3 / (Freedom * Freedom);
  S.Margin = std::min(1.0, T * std::sqrt(Squares / Freedom / S.Count));
  return S;
}

Measurement timed(double Ms, const Spread &S) {
  if (Ms == 0 || Ms >= FailureTime)
    return {.Outcome = Status::LaunchFailed, .Message = "no valid time"};
  return {.TimeMs = {Ms, Ms * (1 - S.Margin), Ms * (1 + S.Margin)},
          .Samples = S.Count};
}

/// From a figure in billions a second.
double workOf(const Json &Rate, const Measurement &M) {
  return Rate.is_number() ? Rate.get<double>() * M.TimeMs.Median * 1e6 : 0;
}

void readOwnMember(const Json &Entry, Measurement &M) try {
  const Json &Own = member(Entry, OwnMember);
  if (Own.is_null())
    return;
  if (M.ok()) {
    M.TimeMs.Low = Own.value("low_ms", M.TimeMs.Low);
    M.TimeMs.High = Own.value("high_ms", M.TimeMs.High);
    M.Samples = Own.value("samples", M.Samples);
    M.Rough = Own.value("rough", false);
    return;
  }
  M.Outcome = toStatus(Own.value("status", "")).value_or(Status::Ok);
  if (M.ok())
    fail("its status is no known failure");
  M.Message = Own.value("message", "");
} catch (const Json::exception &) {
  fail("'{}' is damaged", OwnMember);
}

Json ownMember(const Measurement &M) {
  if (!M.ok())
    return {{"status", toString(M.Outcome)}, {"message", M.Message}};
  return {{"low_ms", M.TimeMs.Low},
          {"high_ms", M.TimeMs.High},
          {"samples", M.Samples},
          {"rough", M.Rough}};
}

/// By the names that Kernel Tuner's users give them.
constexpr std::array<std::pair<const char *, double Measurement::*>, 2> Rates{
    {{"GFLOP/s", &Measurement::Flops}, {"GB/s", &Measurement::Bytes}}};

} // namespace

double millisecondsIn(const Json &Unit) {
  static const std::map<std::string, double> Units = {
      {"", 1},      {"miliseconds", 1},     {"milliseconds", 1},
      {"ms", 1},    {"seconds", 1e3},       {"s", 1e3},
      {"us", 1e-3}, {"microseconds", 1e-3}, {"nanoseconds", 1e-6},
      {"ns", 1e-6}};
  std::string Name = Unit.is_string() || Unit.is_null() ? textOf(Unit) : "?";
  // T1's spelling, as in "Seconds", which KTT repeats in its results.
  if (Name.size() > 2)
    Name[0] = std::tolower(static_cast<unsigned char>(Name[0]));
  const auto Found = Units.find(Name);
  if (Found == Units.end())
    fail("{} is no known unit of time", Unit.dump());
  return Found->second;
}

Measurement readCacheEntry(const Json &Entry) {
  const Json &Time = member(Entry, "time"), &Why = member(Entry, "__error__");
  if (!Entry.contains("time") && Why.is_null())
    fail("it has no 'time'");
  Measurement M = Time.is_string() || !Why.is_null()
                      ? failure(textOf(Time.is_string() ? Time : Why))
                      : timed(duration(Time, "time"),
                              spreadOf(member(Entry, "times"), "times"));
  M.CompileSeconds = secondsIn(Entry, "compile_time");
  M.VerifySeconds = secondsIn(Entry, "verification_time");
  M.RunSeconds = secondsIn(Entry, "benchmark_time");
  M.SearchSeconds = secondsIn(Entry, "strategy_time");
  for (const auto &[Name, Work] : Rates)
    M.*Work = workOf(member(Entry, Name), M);
  readOwnMember(Entry, M);
  return M;
}

Json cacheEntry(Json Values, const Measurement &M) {
  const double Ms = M.TimeMs.Median;
  Values["time"] = M.ok() ? Json(Ms) : Json(wordsFor(M).Cache);
  if (M.ok())
    Values["times"] = Json::array({Ms});
  Values["compile_time"] = M.CompileSeconds * 1000;
  Values["verification_time"] = M.VerifySeconds * 1000;
  Values["benchmark_time"] = M.RunSeconds * 1000;
  Values["strategy_time"] = M.SearchSeconds * 1000;
  Values["framework_time"] = 0;
  for (const auto &[Name, Work] : Rates)
    if (M.ok() && M.*Work > 0)
      Values[Name] = M.*Work / Ms * 1e-6;
  Values[OwnMember] = ownMember(M);
  return Values;
}

T4Entry readT4Entry(const Json &Entry) {
  const Json &Times = member(Entry, "times");
  const Spread S = spreadOf(member(Times, "runtimes"), "runtimes");
  const Json *Time = nullptr;
  for (const Json &Figure : member(Entry, "measurements"))
    // KTT has its own name for the time.
    if (member(Figure, "name") == "time" ||
        (!Time && member(Figure, "name") == "TotalDuration"))
      Time = &Figure;
  const Json &Unit = member(Time ? *Time : Entry, "unit");
  const double Scale = millisecondsIn(Unit);

  const Json &Verdict = member(Entry, "invalidity");
  T4Entry Read{.HasUnit = !textOf(Unit).empty()};
  Measurement &M = Read.Result;
  if (Verdict != "correct") {
    if (!std::ranges::count(Failures, textOf(Verdict), &FailureWords::T4))
      fail("its 'invalidity' is {}", Verdict.is_null() ? "missing" : "unknown");
    M = failure(textOf(Verdict));
  } else if (member(Entry, "correctness") == 0) {
    M = failure("correctness");
  } else if (!Time) {
    if (S.Count == 0)
      fail("it is correct, but has no time");
    M = timed(S.Mean, S);
  } else if (const Json &Given = member(*Time, "value"); Given.is_string()) {
    M = failure(textOf(Given));
  } else {
    M = timed(spreadOf(Given, "time").Mean * Scale, S);
  }
  M.CompileSeconds =
      secondsIn(Times, "compilation") + secondsIn(Times, "compilation_time");
  M.VerifySeconds = secondsIn(Times, "validation");
  M.SearchSeconds = secondsIn(Times, "search_algorithm");
  M.RunSeconds = Times.contains("benchmark") ? secondsIn(Times, "benchmark")
                                             : S.Mean * S.Count / 1000;
  for (const Json &Figure : member(Entry, "measurements"))
    for (const auto &[Name, Work] : Rates)
      if (member(Figure, "name") == Name)
        M.*Work = workOf(member(Figure, "value"), M);
  readOwnMember(Entry, M);
  return Read;
}

Measurement readKttEntry(const Json &Entry) {
  static const std::map<std::string, Status> Faults = {
      {"ComputationFailed", Status::LaunchFailed},
      {"DeviceLimitsExceeded", Status::LaunchFailed},
      {"ValidationFailed", Status::Wrong},
      {"CompilationFailed", Status::CompileFailed}};
  const Json &Verdict = member(Entry, "Status");
  Measurement M;
  if (const auto Found = Faults.find(textOf(Verdict)); Found != Faults.end())
    M = {.Outcome = Found->second, .Message = Found->first};
  else if (Verdict != "Ok")
    fail("its 'Status' is {}", Verdict.is_null() ? "missing" : "unknown");
  else if (!Entry.contains("TotalDuration"))
    fail("it has no 'TotalDuration'");
  else
    M = timed(duration(Entry["TotalDuration"], "TotalDuration"), {.Count = 1});
  M.CompileSeconds = secondsIn(Entry, "CompilationOverhead");
  M.VerifySeconds = secondsIn(Entry, "ValidationOverhead");
  M.SearchSeconds = secondsIn(Entry, "SearcherOverhead");
  M.RunSeconds = M.TimeMs.Median / 1000;
  return M;
}

Json kttValues(const Json &Entry) {
  Json Values = Json::object();
  for (const Json &Pair : member(Entry, "Configuration")) {
    const std::string Name = textOf(member(Pair, "Name"));
    if (Name.empty() || !Pair.contains("Value"))
      fail("a parameter lacks its 'Name' or its 'Value'");
    if (Values.contains(Name))
      fail("the parameter '{}' is named twice", Name);
    Values[Name] = Pair["Value"];
  }
  return Values;
}

void applyUnit(Measurement &M, bool HasUnit, double Milliseconds) {
  for (double *Figure :
       {&M.CompileSeconds, &M.VerifySeconds, &M.RunSeconds, &M.SearchSeconds})
    *Figure *= Milliseconds;
  for (double *Figure :
       {&M.TimeMs.Median, &M.TimeMs.Low, &M.TimeMs.High, &M.Flops, &M.Bytes})
    *Figure *= HasUnit ? 1 : Milliseconds;
}

Json t4Entry(Json Values, const Measurement &M) {
  const double Ms = M.TimeMs.Median;
  Json Figures =
      Json::array({{{"name", "time"},
                    {"value", M.ok() ? Json(Ms) : Json(wordsFor(M).Cache)},
                    {"unit", "ms"}}});
  for (const auto &[Name, Work] : Rates)
    if (M.ok() && M.*Work > 0)
      Figures.push_back(
          {{"name", Name}, {"value", M.*Work / Ms * 1e-6}, {"unit", Name}});
  return {{"configuration", std::move(Values)},
          {"times",
           {{"compilation_time", M.CompileSeconds * 1000},
            {"validation", M.VerifySeconds * 1000},
            {"search_algorithm", M.SearchSeconds * 1000},
            {"benchmark", M.RunSeconds * 1000},
            {"framework", 0},
            {"runtimes", M.ok() ? Json::array({Ms}) : Json::array()}}},
          {"invalidity", M.ok() ? "correct" : wordsFor(M).T4},
          {"correctness", M.ok() ? 1 : 0},
          {"measurements", std::move(Figures)},
          {"objectives", Json::array({"time"})},
          {OwnMember, ownMember(M)}};
}

} // namespace pragmatune
