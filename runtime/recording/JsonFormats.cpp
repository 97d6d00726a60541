// Kernel Tuner caches and T4 files. Each result is taken as the parser
// completes it, so a file that was cut off gives what it has, and the samples
// are never all in memory.

#include "runtime/recording/Formats.h"
#include "runtime/support/Error.h"
#include "runtime/support/Json.h"

#include <algorithm>

namespace pragmatune {
namespace {

using Event = Json::parse_event_t;

constexpr int MaxDepth = 64;
/// In the header, or in one result.
constexpr std::size_t MaxKeys = 4096;
/// Kernel Tuner has written this and more as the time of a failure.
constexpr double FailureTime = 1e20;

/// Null where it is absent.
const Json &member(const Json &Object, const std::string &Key) {
  static const Json Null;
  const auto Found = Object.find(Key);
  return Found == Object.end() ? Null : *Found;
}

std::string text(const Json &J) {
  return J.is_string() ? J.get<std::string>() : "";
}

double number(const Json &J) { return J.is_number() ? J.get<double>() : 0; }

/// Python allows a list or None as a parameter's value.
Value anyValue(const Json &J) {
  return J.is_structured() || J.is_null() ? Value(J.dump()) : toValue(J);
}

/// Python writes NaN and Infinity, which JSON lacks. Each becomes 0, which is
/// no valid time either.
void replaceNonFinite(std::string &Text) {
  bool Quoted = false;
  for (std::size_t I = 0; I < Text.size(); ++I) {
    if (Text[I] == '\\')
      ++I;
    else if (Text[I] == '"')
      Quoted = !Quoted;
    else if (!Quoted && (Text[I] == 'N' || Text[I] == 'I'))
      for (const std::string_view Word : {"NaN", "Infinity"})
        // The file may be cut off inside the word.
        if (Word.starts_with(std::string_view(Text).substr(I, Word.size())))
          Text.replace(I, Word.size(), Word.size(), ' ')[I] = '0';
  }
}

/// Failure is the file's word for what went wrong, or "".
Measurement measured(double TimeMs, const std::string &Failure) {
  if (Failure.empty() && TimeMs > 0 && TimeMs < FailureTime)
    return {.TimeMs = {TimeMs, TimeMs, TimeMs}};
  const Status Outcome =
      Failure == "compile" || Failure == "CompilationFailedConfig"
          ? Status::CompileFailed
      : Failure == "correctness" ? Status::Wrong
      : Failure == "timeout"     ? Status::Timeout
                                 : Status::LaunchFailed;
  return {.Outcome = Outcome, .Message = Failure};
}

Measurement cacheResult(const Json &Entry) {
  const Json &Time = member(Entry, "time");
  Measurement M = measured(
      number(Time), text(Time.is_string() ? Time : member(Entry, "__error__")));
  M.Samples = member(Entry, "times").size();
  M.CompileSeconds = number(member(Entry, "compile_time")) / 1000;
  M.VerifySeconds = number(member(Entry, "verification_time")) / 1000;
  M.RunSeconds = number(member(Entry, "benchmark_time")) / 1000;
  return M;
}

double millisecondsIn(const std::string &Unit) {
  static const std::map<std::string, double> Units = {
      {"", 1},      {"miliseconds", 1},     {"milliseconds", 1},
      {"ms", 1},    {"seconds", 1e3},       {"s", 1e3},
      {"us", 1e-3}, {"microseconds", 1e-3}, {"nanoseconds", 1e-6},
      {"ns", 1e-6}};
  const auto Found = Units.find(Unit);
  if (Found == Units.end())
    fail("'{}' is no known unit of time", Unit);
  return Found->second;
}

/// Unit is the milliseconds in the file's unit of time.
Measurement t4Result(const Json &Entry, double Unit) {
  const Json &Times = member(Entry, "times");
  const Json &Samples = member(Times, "runtimes");
  double Total = 0;
  for (const Json &Sample : Samples)
    Total += number(Sample) * Unit;
  double TimeMs = Samples.empty() ? 0 : Total / Samples.size();
  for (const Json &Figure : member(Entry, "measurements"))
    if (member(Figure, "name") == "time") {
      const std::string Own = text(member(Figure, "unit"));
      TimeMs = number(member(Figure, "value")) *
               (Own.empty() ? Unit : millisecondsIn(Own));
    }
  const std::string Verdict = text(member(Entry, "invalidity"));
  Measurement M = measured(TimeMs, Verdict == "correct" ? "" : Verdict);
  M.Samples = Samples.size();
  M.CompileSeconds = (number(member(Times, "compilation")) +
                      number(member(Times, "compilation_time"))) *
                     Unit / 1000;
  M.VerifySeconds = number(member(Times, "validation")) * Unit / 1000;
  M.RunSeconds = Total / 1000;
  return M;
}

class Reader {
public:
  /// The parser's callback. What it returns false for is not kept.
  bool operator()(int Depth, Event What, Json &Parsed) {
    if (Depth > MaxDepth)
      fail("it is nested more than {} deep", MaxDepth);
    if (What == Event::key && Depth == 1) {
      Section = text(Parsed);
      Format = inResults() ? Section : Format;
    }
    if (What == Event::key &&
        ++(inResults() ? EntryKeys : HeaderKeys) > MaxKeys)
      fail("{} has more than {} keys", inResults() ? "a result" : "its header",
           MaxKeys);
    if (What != Event::value && What != Event::object_end &&
        What != Event::array_end)
      return true;
    if (Depth == 1 && !inResults())
      Header[Section] = Parsed;
    if (Depth != 2 || !inResults())
      return true;
    if (What != Event::object_end)
      fail("result {} is not an object", Count + Waiting.size() + 1);
    EntryKeys = 0;
    // The header may follow the results, as where keys were sorted.
    if (Header.contains(isCache() ? "tune_params" : "metadata") &&
        (!isCache() || Header.contains("tune_params_keys")))
      add(Parsed);
    else
      Waiting.push_back(std::move(Parsed));
    return false;
  }

  Recording finish(bool CutOff) {
    if (Format.empty() && CutOff && !Section.empty())
      fail("it is cut off before its first result");
    if (Format.empty())
      fail("it is not a Kernel Tuner cache, a T4 file or a store");
    for (const Json &Entry : std::exchange(Waiting, {}))
      add(Entry);
    Recording Result = Rows ? std::move(*Rows).finish() : Recording();
    Result.CutOff = CutOff;
    Result.Kernel = text(member(Header, "kernel_name"));
    Result.Device = text(member(Header, "device_name"));
    for (const Json &Extent : member(Header, "problem_size"))
      Result.Size +=
          (Result.Size.empty() ? "" : "x") + toString(anyValue(Extent));
    return Result;
  }

private:
  bool inResults() const { return Section == "cache" || Section == "results"; }
  bool isCache() const { return Format == "cache"; }

  void declareParameters(const Json &Values) {
    const Json &Lists = member(Header, "tune_params");
    std::vector<std::string> Names;
    for (const Json &Name : member(Header, "tune_params_keys"))
      Names.push_back(text(Name));
    if (const Json &Named = isCache() ? Lists : Values;
        Names.empty() && Named.is_object())
      for (const auto &Item : Named.items())
        Names.push_back(Item.key());
    if (Names.empty())
      fail("it names no parameters: '{}' is missing or empty",
           isCache() ? "tune_params_keys" : "configuration");
    Rows.emplace(Names);
    for (std::size_t I = 0; I < Names.size(); ++I) {
      if (std::ranges::count(Names, Names[I]) > 1)
        fail("it names the parameter '{}' twice", Names[I]);
      std::vector<Value> Listed;
      for (const Json &V : member(Lists, Names[I]))
        Listed.push_back(anyValue(V));
      if (!Listed.empty())
        Rows->declare(I, Listed);
    }
  }

  void add(const Json &Entry) {
    ++Count;
    const Json &Named = isCache() ? Entry : member(Entry, "configuration");
    if (!Rows)
      declareParameters(Named);
    std::vector<Value> Values;
    for (const std::string &Name : Rows->names()) {
      if (!Named.contains(Name))
        fail("result {} has no value for '{}'", Count, Name);
      Values.push_back(anyValue(Named[Name]));
    }
    const Json &Unit = member(member(Header, "metadata"), "timeunit");
    Rows->add(Values, isCache() ? cacheResult(Entry)
                                : t4Result(Entry, millisecondsIn(text(Unit))));
  }

  /// The key at the top level that the parser is in, and the one of the
  /// results.
  std::string Section, Format;
  Json Header = Json::object();
  std::vector<Json> Waiting;
  std::optional<RecordingBuilder> Rows;
  std::size_t Count = 0, HeaderKeys = 0, EntryKeys = 0;
};

} // namespace

Recording parseJsonRecording(std::string Text) {
  if (Text.empty())
    fail("it is empty");
  replaceNonFinite(Text);
  Reader Results;
  bool CutOff = false;
  try {
    std::ignore = Json::parse(Text, std::ref(Results));
  } catch (const Json::parse_error &E) {
    CutOff = E.byte > Text.size();
    if (!CutOff) {
      // The library quotes the text before the mistake, which may be anything.
      const std::string_view Cause = E.what();
      const std::size_t Start = Cause.find("at line");
      fail("its JSON is damaged {}",
           Cause.substr(Start, Cause.find("; last read") - Start));
    }
  } catch (const Json::out_of_range &) {
    fail("it has a number that is too large");
  }
  return Results.finish(CutOff);
}

} // namespace pragmatune
