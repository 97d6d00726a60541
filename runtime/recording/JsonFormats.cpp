// Reads Kernel Tuner caches, T4 files and KTT's. Each result is taken as the
// parser completes it, so a file that was cut off gives what it has.

#include "runtime/recording/Entries.h"
#include "runtime/recording/Formats.h"
#include "runtime/recording/JsonInput.h"

#include <algorithm>
#include <deque>
#include <set>
#include <utility>

namespace pragmatune {
namespace {

using Event = Json::parse_event_t;

/// In the header, or in one result.
constexpr std::size_t MaxKeys = 4096;

/// Python allows a list or None as a parameter's value.
Value anyValue(const Json &J) {
  return J.is_structured() || J.is_null() ? Value(J.dump()) : toValue(J);
}

/// Kernel Tuner's sizes have no names, but stand for these axes.
Problem axesOf(const Json &Extents) {
  Problem Size;
  for (const Json &Extent : Extents) {
    const std::size_t Axis = Size.size();
    Size[Axis < 3 ? std::string(1, "xyz"[Axis]) : fmt::format("z{}", Axis)] =
        anyValue(Extent);
  }
  return Size;
}

class Reader {
public:
  explicit Reader(JsonInput &Input) : Input(Input) {}

  /// The parser's callback. What it returns false for is not kept.
  bool operator()(int Depth, Event What, Json &Parsed) {
    if (What == Event::key) {
      if (Depth == 1)
        enter(textOf(Parsed));
      if (++(InResults ? EntryKeys : HeaderKeys) > MaxKeys)
        fail("{} has more than {} keys", InResults ? "a result" : "its header",
             MaxKeys);
      return true;
    }
    if (What == Event::object_start || What == Event::array_start)
      return true;
    if (Depth == 1 && !InResults)
      Header[Section] = Parsed;
    if (Depth == 1 && InResults && What == Event::value)
      fail("'{}' holds no results", Section);
    if (Depth != 2 || !InResults)
      return true;
    EntryKeys = 0;
    Input.release();
    atResult(++Count, [&] {
      if (What != Event::object_end)
        fail("it is not an object");
      take(Parsed);
    });
    return false;
  }

  Recording finish(bool CutOff) {
    if (Format.empty() && CutOff && !Section.empty())
      fail("it is cut off before its first result");
    if (Format.empty())
      fail("it is not a Kernel Tuner cache, a T4 file, a KTT file or a store");
    for (std::size_t I = 0; I < Waiting.size(); ++I)
      atResult(I + 1, [&] {
        add(Json::parse(std::exchange(Waiting[I].first, {})),
            std::move(Waiting[I].second));
      });
    if (Rows && !isCache())
      applyFileUnit(CutOff);

    const Json &Own = member(Header, OwnMember);
    SpaceNotes Notes = Own.is_null() ? listedValues() : toSpaceNotes(Own);
    if (CutOff)
      Notes.Whole = false;
    Recording Result =
        Rows ? std::move(*Rows).finish(std::move(Notes)) : Recording();
    Result.CutOff = CutOff;
    if (isKtt()) {
      Result.Origin = "KTT file";
      Result.Kernel = KttKernel.value_or("");
      Result.Device = textOf(member(member(Header, "Metadata"), "Device"));
      return Result;
    }
    Result.Origin = isCache() ? "Kernel Tuner cache" : "T4 file";
    const Json &Names = isCache() ? Header : member(Header, "metadata");
    Result.Kernel = textOf(member(Names, "kernel_name"));
    Result.Device = textOf(member(Names, "device_name"));
    Result.Size = Own.contains("problem")
                      ? toBindings(Own["problem"])
                      : axesOf(member(Names, "problem_size"));
    return Result;
  }

private:
  bool isCache() const { return Format == "cache"; }
  bool isKtt() const { return Format == "Results"; }

  void enter(std::string Key) {
    if (Key == "ConfigurationSpace" || Key == "KernelSpecification")
      throw T1Found("it is a T1 file, which has no results; `pragmatune "
                    "import` turns it into pragmas");
    Section = std::move(Key);
    InResults =
        Section == "cache" || Section == "results" || Section == "Results";
    if (InResults && !std::exchange(Format, Section).empty())
      fail("it has two lists of results");
  }

  template <typename Work> static void atResult(std::size_t Number, Work Do) {
    try {
      Do();
    } catch (const Error &E) {
      fail("result {}: {}", Number, E.what());
    }
  }

  void take(Json &Entry) {
    if (isKtt()) {
      const std::string Kernel = textOf(member(Entry, "KernelName"));
      if (Kernel != KttKernel.value_or(Kernel))
        fail("it is of another kernel than the first; save each kernel's "
             "results apart");
      KttKernel = Kernel;
      HasUnit.push_back(false);
      add(kttValues(Entry), readKttEntry(Entry));
    } else if (!isCache()) {
      T4Entry Read = readT4Entry(Entry);
      HasUnit.push_back(Read.HasUnit);
      add(member(Entry, "configuration"), std::move(Read.Result));
    } else if (Header.contains("tune_params_keys")) {
      add(Entry, readCacheEntry(Entry));
    } else {
      // The header follows the results, as where keys were sorted.
      Measurement Result = readCacheEntry(Entry);
      for (const char *Bulk : {"times", "timestamp", OwnMember})
        Entry.erase(Bulk);
      Waiting.emplace_back(Entry.dump(), std::move(Result));
    }
  }

  std::vector<std::string> parameterNames(const Json &Values) const {
    std::vector<std::string> Names;
    for (const Json &Name : member(Header, "tune_params_keys"))
      Names.push_back(textOf(Name));
    if (const Json &Named = isCache() ? member(Header, "tune_params") : Values;
        Names.empty() && Named.is_object())
      for (const auto &Item : Named.items())
        Names.push_back(Item.key());
    if (Names.empty() && !Header.contains(OwnMember))
      fail("no parameters are named: '{}' is missing or empty",
           isCache() ? "tune_params_keys" : "configuration");
    std::set<std::string> Seen;
    for (const std::string &Name : Names)
      if (!Seen.insert(Name).second)
        fail("the parameter '{}' is named twice", Name);
    return Names;
  }

  void add(const Json &Named, Measurement Result) {
    if (!Rows)
      Rows.emplace(parameterNames(Named));
    std::vector<Value> Values;
    Values.reserve(Rows->names().size());
    for (const std::string &Name : Rows->names()) {
      if (!Named.contains(Name))
        fail("it has no value for '{}'", Name);
      Values.push_back(anyValue(Named[Name]));
    }
    if (!isCache() && Named.size() != Values.size())
      fail("it has other parameters than the first");
    Rows->add(Values, std::move(Result));
  }

  void applyFileUnit(bool CutOff) {
    const auto [Outer, Inner] = isKtt() ? std::pair("Metadata", "TimeUnit")
                                        : std::pair("metadata", "timeunit");
    const Json &Unit = member(member(Header, Outer), Inner);
    if (isKtt() && Unit.is_null())
      fail("it has no Metadata.TimeUnit");
    if (CutOff && Unit.is_null() && std::ranges::count(HasUnit, false))
      fmt::print(stderr, "warning: a T4 file is cut off before any unit of "
                         "time; taking milliseconds\n");
    double Milliseconds = 1;
    try {
      Milliseconds = millisecondsIn(Unit);
    } catch (const Error &E) {
      fail("{}.{}: {}", Outer, Inner, E.what());
    }
    for (std::size_t I = 0; I < HasUnit.size(); ++I)
      applyUnit(Rows->result(I), HasUnit[I], Milliseconds);
  }

  SpaceNotes listedValues() const {
    SpaceNotes Notes;
    if (const Json &Goal = member(Header, "objective");
        Goal != "time" && Goal != "GFLOP/s" && Goal != "GB/s")
      Notes.Objective = textOf(Goal);
    for (const auto &[Name, List] : member(Header, "tune_params").items()) {
      Parameter &Param = Notes.Parameters.emplace_back(Parameter{Name});
      for (const Json &V : List)
        Param.Values.push_back(anyValue(V));
    }
    return Notes;
  }

  JsonInput &Input;
  /// The key at the top level that the parser is in, and the one of the
  /// results.
  std::string Section, Format;
  std::optional<std::string> KttKernel;
  bool InResults = false;
  Json Header = Json::object();
  std::deque<std::pair<std::string, Measurement>> Waiting;
  std::vector<bool> HasUnit;
  std::optional<RecordingBuilder> Rows;
  std::size_t Count = 0, HeaderKeys = 0, EntryKeys = 0;
};

} // namespace

Recording readJsonRecording(const std::filesystem::path &Path) {
  JsonInput Input(Path);
  Reader Results(Input);
  const bool CutOff = !Input.parse(std::ref(Results));
  return Results.finish(CutOff);
}

} // namespace pragmatune
