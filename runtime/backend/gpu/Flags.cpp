#include "runtime/backend/gpu/Flags.h"

#include "runtime/support/Text.h"

#include <algorithm>
#include <array>
#include <sstream>

namespace pragmatune {
namespace {

struct Rule {
  /// How a flag starts. The rest is its value.
  std::string_view Prefix;
  /// In the order of FlagStyle: the prefix to use, or "=" for the same one.
  std::array<std::string_view, 5> As;
};

constexpr std::string_view FlushDenormals = "-fgpu-flush-denormals-to-zero";

// The first rule that matches applies.
// clang-format off
constexpr Rule Rules[] = {
    {"-D",                           {"=", "=", "", "=", "="}},
    {"-U",                           {"=", "=", "", "=", "="}},
    {"-I",                           {"=", "=", "", "=", "="}},
    {"-std=c++",                     {"=", "=", "", "=", "="}},
    {"--use_fast_math",              {"=", "=", "", "-ffast-math", "-ffast-math"}},
    {"-ffast-math",                  {"--use_fast_math", "--use_fast_math", "", "=", "="}},
    {"--fmad=false",                 {"=", "=", "=", "-ffp-contract=off", "-ffp-contract=off"}},
    {"--fmad=",                      {"=", "=", "="}},
    {"-ffp-contract=off",            {"--fmad=false", "--fmad=false", "--fmad=false", "=", "="}},
    {"-ffp-contract=",               {"", "", "", "=", "="}},
    {"--ftz=true",                   {"=", "=", "", FlushDenormals, FlushDenormals}},
    {"--ftz=",                       {"=", "="}},
    {FlushDenormals,                 {"--ftz=true", "--ftz=true", "", "=", "="}},
    {"--prec-",                      {"=", "="}},
    {"--restrict",                   {"=", "="}},
    {"--extra-device-vectorization", {"=", "="}},
    {"-maxrregcount=",               {"--maxrregcount=", "", "--maxrregcount="}},
    {"-m",                           {"", "", "", "", "="}},
};
// clang-format on

/// nvcc and NVRTC take only the final names, up to C++20.
std::string plainStandard(const std::string &Year) {
  return Year == "1z" ? "17" : Year.starts_with('2') ? "20" : Year;
}

void addPtxasOptions(std::string_view List, FlagStyle Style,
                     std::vector<std::string> &Result) {
  std::istringstream Options(replaceAll(List, ",", " "));
  for (std::string Option; Options >> Option;)
    if (Style == FlagStyle::Ptxas)
      Result.push_back(Option);
    else if (Style == FlagStyle::Nvrtc)
      Result.push_back("--ptxas-options=" + Option);
}

/// NVRTC refuses an option that is given twice, so the last one counts.
void addOnce(const std::string &Flag, std::vector<std::string> &Result) {
  const std::string Name = Flag.substr(0, Flag.find('='));
  if (Name.starts_with("--") || Name == "-std")
    std::erase_if(Result, [&](const std::string &Earlier) {
      return Earlier.substr(0, Earlier.find('=')) == Name;
    });
  Result.push_back(Flag);
}

} // namespace

std::vector<std::string> translateFlags(const std::vector<std::string> &Flags,
                                        FlagStyle Style) {
  std::vector<std::string> Result;
  if (Style != FlagStyle::Ptxas)
    Result.emplace_back("-std=c++17");
  for (const std::string &Flag : Flags) {
    if (Flag.starts_with("--ptxas-options="))
      addPtxasOptions(Flag.substr(Flag.find('=') + 1), Style, Result);
    const Rule *Row = std::ranges::find_if(
        Rules, [&](const Rule &R) { return Flag.starts_with(R.Prefix); });
    if (Row == std::end(Rules))
      continue;
    const std::string_view As = Row->As[static_cast<std::size_t>(Style)];
    std::string Value = Flag.substr(Row->Prefix.size());
    if (Row->Prefix == "-std=c++" && Style <= FlagStyle::Nvcc)
      Value = plainStandard(Value);
    // nvcc reads the value as a list, with quotes and escapes.
    if (Style == FlagStyle::Nvcc)
      for (const std::string Special : {"\\", "\"", ","})
        Value = replaceAll(Value, Special, "\\" + Special);
    if (!As.empty())
      addOnce(std::string(As == "=" ? Row->Prefix : As) + Value, Result);
  }
  return Result;
}

std::string architectureSuffix(const std::vector<std::string> &Flags,
                               const std::string &Architecture) {
  for (const char *Suffix : {"a", "f"})
    if (std::ranges::count(Flags, "-arch=" + Architecture + Suffix))
      return Suffix;
  return "";
}

} // namespace pragmatune
