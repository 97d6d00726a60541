// Findings as text, JSON, SARIF and GitHub's workflow commands.

#include "runtime/support/Json.h"
#include "tool/lint/Checks.h"
#include "tool/lint/Findings.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace pragmatune {
namespace {

const char *levelOf(const Finding &F) {
  return F.IsError ? "error" : "warning";
}

template <typename Predicate>
std::string percentEncoded(std::string_view Text, Predicate Encodes) {
  std::string Result;
  for (const unsigned char Byte : Text)
    Result +=
        Encodes(Byte) ? fmt::format("%{:02X}", Byte) : std::string(1, Byte);
  return Result;
}

Json artifactOf(const PlacedFinding &F) {
  const std::string Path = percentEncoded(F.Path, [](unsigned char Byte) {
    return !std::isalnum(Byte) &&
           std::string_view("/-._~").find(Byte) == std::string_view::npos;
  });
  return {{"uri", Path.starts_with('/') ? "file://" + Path : Path}};
}

Json sarifResult(const PlacedFinding &F) {
  const std::size_t Column = F.charactersBefore() + 1;
  const Json Region = {{"startLine", F.Line},
                       {"startColumn", Column},
                       {"endColumn", Column + F.characters()}};
  const Json Location = {
      {"physicalLocation",
       {{"artifactLocation", artifactOf(F)}, {"region", Region}}}};
  Json Result = {{"ruleId", F.Check},
                 {"level", levelOf(F)},
                 {"message", {{"text", F.Message}}},
                 {"locations", Json::array({Location})}};
  if (F.Fix && F.Fix->Where.File == F.Where.File) {
    const Json Edit = {{"deletedRegion",
                        {{"byteOffset", F.Fix->Where.Offset},
                         {"byteLength", F.Fix->Where.Length}}},
                       {"insertedContent", {{"text", F.Fix->Text}}}};
    const Json Change = {{"artifactLocation", artifactOf(F)},
                         {"replacements", Json::array({Edit})}};
    Result["fixes"][0]["artifactChanges"][0] = Change;
  }
  return Result;
}

} // namespace

void printAsText(const std::vector<PlacedFinding> &Found) {
  for (const PlacedFinding &F : Found) {
    std::string Indent;
    for (const char Byte : F.Text.substr(0, F.Column - 1))
      if ((Byte & 0xC0) != 0x80)
        Indent += Byte == '\t' ? '\t' : ' ';
    std::string Shown =
        fmt::format("{}:{}:{}: {}: {} [{}]\n{:5} | {}\n      | {}^{}\n", F.Path,
                    F.Line, F.Column, levelOf(F), F.Message, F.Check, F.Line,
                    F.Text, Indent, std::string(F.characters() - 1, '~'));
    if (F.Fix)
      Shown +=
          fmt::format("      | {}{}\n", Indent,
                      F.Fix->Text.substr(0, F.Fix->Text.find_first_of("\r\n")));
    std::fwrite(Shown.data(), 1, Shown.size(), stdout);
  }
}

void printAsJson(const std::vector<PlacedFinding> &Found) {
  Json List = Json::array();
  for (const PlacedFinding &F : Found)
    List.push_back({{"check", F.Check},
                    {"level", levelOf(F)},
                    {"file", F.Path},
                    {"line", F.Line},
                    {"column", F.Column},
                    {"message", F.Message},
                    {"fixable", F.Fix.has_value()}});
  printJson({{"findings", List}});
}

void printAsSarif(const std::vector<PlacedFinding> &Found) {
  Json Run = {
      {"tool",
       {{"driver", {{"name", "pragmatune"}, {"version", PRAGMATUNE_VERSION}}}}},
      {"columnKind", "unicodeCodePoints"},
      {"results", Json::array()}};
  for (const LintCheck &Check : lintChecks())
    Run["tool"]["driver"]["rules"].push_back(
        {{"id", Check.Name},
         {"shortDescription", {{"text", Check.Summary}}},
         {"fullDescription", {{"text", fmt::format("{}.", Check.Summary)}}},
         {"help",
          {{"text", fmt::format("See '{0}' in docs/lint-checks.md. A comment "
                                "NOLINT({0}) silences it on one line.",
                                Check.Name)}}}});
  for (const PlacedFinding &F : Found)
    Run["results"].push_back(sarifResult(F));
  printJson({{"$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/"
                         "errata01/os/schemas/sarif-schema-2.1.0.json"},
             {"version", "2.1.0"},
             {"runs", Json::array({Run})}});
}

void printForGitHub(const std::vector<PlacedFinding> &Found) {
  const auto Escaped = [](std::string_view Text, std::string_view Special) {
    return percentEncoded(
        Text, [&](char Byte) { return Special.find(Byte) != Special.npos; });
  };
  for (const PlacedFinding &F : Found)
    fmt::print("::{} file={},line={},col={},title={}::{}\n", levelOf(F),
               Escaped(F.Path, "%\r\n:,"), F.Line, F.charactersBefore() + 1,
               F.Check, Escaped(F.Message, "%\r\n"));
}

} // namespace pragmatune
