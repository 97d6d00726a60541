#include "runtime/recording/Export.h"

#include "runtime/recording/Entries.h"
#include "runtime/support/Error.h"
#include "runtime/support/Text.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <fmt/format.h>

namespace pragmatune {
namespace {

constexpr int GzipWindow = MAX_WBITS + 16;

std::string dump(const Json &J) {
  return J.dump(-1, ' ', true, Json::error_handler_t::replace);
}

Json identity(const Recording &Data) {
  Json Extents = Json::array();
  for (const auto &[Name, V] : Data.Size)
    Extents.push_back(toJson(V));
  return {{"device_name", Data.Device},
          {"kernel_name", Data.Kernel},
          {"problem_size", Extents.empty() ? Json::array({1}) : Extents}};
}

/// Header, open again, with our own member and up to the results.
std::string start(Json Header, const Recording &Data, std::string_view Key) {
  Header[OwnMember] = toJson(Data.Notes);
  Header[OwnMember]["problem"] = toJson(Data.Size);
  std::string Text = dump(Header);
  Text.pop_back();
  return fmt::format("{},\n\"{}\": ", Text, Key);
}

Json valuesOf(const Recording &Data, std::size_t Row) {
  return toJson(Data.Parameters, Data.config(Data.Points[Row]));
}

/// As Python's `str` writes it, which is how Kernel Tuner looks a result up.
std::string cacheKey(const Recording &Data, const Point &P) {
  std::string Key;
  for (std::size_t I = 0; I < P.size(); ++I) {
    const Value &V = Data.Parameters[I].Values[P[I]];
    Key += I ? "," : "";
    Key += V == Value(true)    ? "True"
           : V == Value(false) ? "False"
                               : toString(V);
  }
  return Key;
}

/// A spreadsheet takes a leading apostrophe to mean text.
std::string textCell(std::string Text) {
  const std::size_t First = Text.find_first_not_of(' ');
  if (First != std::string::npos &&
      std::string_view("=+-@\t\r\n").find(Text[First]) != std::string::npos)
    Text.insert(0, "'");
  if (Text.find_first_of(",;\"\t\r\n") == std::string::npos)
    return Text;
  return '"' + replaceAll(Text, "\"", "\"\"") + '"';
}

constexpr std::array LeadingColumns{"kernel", "device", "problem", "origin"};
constexpr std::array TrailingColumns{"status",  "time_ms",   "low_ms",
                                     "high_ms", "compile_s", "verify_s",
                                     "run_s",   "search_s",  "message"};

std::string heading(const std::string &Parameter) {
  const bool Taken = std::ranges::count(LeadingColumns, Parameter) ||
                     std::ranges::count(TrailingColumns, Parameter);
  return textCell(Taken ? "parameter " + Parameter : Parameter);
}

std::string cell(const Value &V) {
  return std::holds_alternative<std::string>(V) ? textCell(toString(V))
                                                : toString(V);
}

} // namespace

std::string toT4(const Recording &Data) {
  Json Metadata = identity(Data);
  Metadata["timeunit"] = "milliseconds";
  std::string Text =
      start({{"schema_version", "1.0.0"}, {"metadata", Metadata}}, Data,
            "results") +
      "[";
  for (std::size_t I = 0; I < Data.Points.size(); ++I)
    Text +=
        (I ? ",\n" : "\n") + dump(t4Entry(valuesOf(Data, I), Data.Results[I]));
  return Text += "\n]}\n";
}

std::string toKernelTunerCache(const Recording &Data) {
  Json Header = identity(Data);
  Header["tune_params_keys"] = Json::array();
  Header["tune_params"] = Json::object();
  const Json Reserved = cacheEntry(Json::object(), {});
  for (const Parameter &Param : Data.Parameters) {
    if (Reserved.contains(Param.Name))
      fail("a Kernel Tuner cache cannot have a parameter named '{}'",
           Param.Name);
    Header["tune_params_keys"].push_back(Param.Name);
    for (const Value &V : Param.Values)
      Header["tune_params"][Param.Name].push_back(toJson(V));
  }
  Header["objective"] = "time";
  std::string Text = start(Header, Data, "cache") + "{";
  for (std::size_t I = 0; I < Data.Points.size(); ++I)
    Text += (I ? ",\n" : "\n") + dump(cacheKey(Data, Data.Points[I])) + ": " +
            dump(cacheEntry(valuesOf(Data, I), Data.Results[I]));
  // Kernel Tuner knows a complete cache by exactly this ending.
  return Text += "}\n}\n";
}

std::string toCsv(const std::vector<Recording> &All) {
  std::vector<std::string> Names;
  std::string Text = fmt::format("{},", fmt::join(LeadingColumns, ","));
  for (const Recording &Data : All)
    for (const Parameter &Param : Data.Parameters)
      if (!std::ranges::count(Names, Param.Name))
        Text += heading(Names.emplace_back(Param.Name)) + ",";
  Text += fmt::format("{}\n", fmt::join(TrailingColumns, ","));
  for (const Recording &Data : All) {
    const std::string Lead =
        fmt::format("{},{},{},{},", textCell(Data.Kernel),
                    textCell(Data.Device), textCell(toString(Data.Size)),
                    textCell(Data.Origin.empty() ? "pragmatune" : Data.Origin));
    for (std::size_t I = 0; I < Data.Points.size(); ++I) {
      const Config Values = Data.config(Data.Points[I]);
      const Measurement &M = Data.Results[I];
      Text += Lead;
      for (const std::string &Name : Names)
        Text += (Values.contains(Name) ? cell(Values.at(Name)) : "") + ",";
      Text += fmt::format("{},{},{},{},{},{},{}\n", toString(M.Outcome),
                          M.ok() ? fmt::format("{},{},{}", M.TimeMs.Median,
                                               M.TimeMs.Low, M.TimeMs.High)
                                 : ",,",
                          M.CompileSeconds, M.VerifySeconds, M.RunSeconds,
                          M.SearchSeconds, textCell(M.Message));
    }
  }
  return Text;
}

std::string gzipped(std::string_view Bytes) {
  constexpr int MemoryLevel = 8;
  z_stream Stream{};
  if (Bytes.size() > UINT_MAX / 2 ||
      deflateInit2(&Stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GzipWindow,
                   MemoryLevel, Z_DEFAULT_STRATEGY) != Z_OK)
    fail("cannot compress {} bytes", Bytes.size());
  const std::unique_ptr<z_stream, int (*)(z_stream *)> Open(&Stream,
                                                            deflateEnd);
  std::string Packed(deflateBound(&Stream, Bytes.size()), '\0');
  Stream.next_in = reinterpret_cast<const Bytef *>(Bytes.data());
  Stream.avail_in = Bytes.size();
  Stream.next_out = reinterpret_cast<Bytef *>(Packed.data());
  Stream.avail_out = Packed.size();
  if (deflate(&Stream, Z_FINISH) != Z_STREAM_END)
    fail("cannot compress {} bytes", Bytes.size());
  Packed.resize(Stream.total_out);
  return Packed;
}

std::string uncompressedStart(std::string_view Bytes) {
  z_stream Stream{};
  if (!Bytes.starts_with("\x1f\x8b") ||
      inflateInit2(&Stream, GzipWindow) != Z_OK)
    return std::string(Bytes);
  const std::unique_ptr<z_stream, int (*)(z_stream *)> Open(&Stream,
                                                            inflateEnd);
  std::string Start(1 << 20, '\0');
  Stream.next_in = reinterpret_cast<const Bytef *>(Bytes.data());
  Stream.avail_in = std::min(Bytes.size(), Start.size());
  Stream.next_out = reinterpret_cast<Bytef *>(Start.data());
  Stream.avail_out = Start.size();
  inflate(&Stream, Z_NO_FLUSH);
  Start.resize(Stream.total_out);
  return Start;
}

bool isExportedResults(std::string_view Text) {
  const std::string_view FirstLine = Text.substr(0, Text.find('\n'));
  return FirstLine.starts_with(
             fmt::format("{},", fmt::join(LeadingColumns, ","))) ||
         (FirstLine.starts_with('{') &&
          FirstLine.find(fmt::format(",\"{}\":{{", OwnMember)) != Text.npos);
}

} // namespace pragmatune
