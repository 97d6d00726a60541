#include "runtime/store/TunedFile.h"
#include "tool/SourceOptions.h"
#include "tool/Targets.h"
#include "tool/commands/Commands.h"
#include "tool/gate/Gate.h"
#include "tool/gate/Objection.h"
#include "tool/lint/Checks.h"
#include "tool/lint/Findings.h"

#include <fmt/format.h>

#include <algorithm>

namespace pragmatune {
namespace {

struct LintCommand {
  SourceOptions Source;
  std::string Format = "text", Checks;
  std::vector<std::string> Targets;
  bool Fix = false, Werror = false, AsJson = false, Verbose = false;

  /// Runs the checks on the branches that one target takes.
  static void lintFor(const std::string &Target,
                      std::vector<SourceInput> Inputs, const Analysis &Usual,
                      Settings Options, const std::set<std::string> &Chosen,
                      std::vector<Finding> &Found) {
    Options.Targets = {Target};
    const std::vector<ParseTarget> Devices =
        targetsOfResults(Usual, Target, {});
    for (SourceInput &Input : Inputs)
      Input.Target = Devices.empty() ? ParseTarget() : Devices[0];
    Review Seen;
    std::optional<Analysis> Parsed = analyze(Inputs, true, &Seen);
    if (Parsed) {
      adoptFingerprints(*Parsed, Usual);
      runChecks({*Parsed, Seen, Options, Seen.Findings}, Chosen);
    }
    std::ranges::move(Seen.Findings, std::back_inserter(Found));
  }

  /// With several inputs, only their joint results are looked at.
  std::vector<Finding> lint(const std::vector<SourceInput> &Inputs) const {
    Settings Options = settingsFor(Inputs[0].Path);
    if (!Targets.empty())
      Options.Targets = Targets;
    std::set<std::string> Chosen = chooseChecks(
        {fmt::format("{}", fmt::join(Options.LintChecks, ",")), Checks});
    if (Inputs.size() > 1)
      std::erase_if(Chosen, [](const std::string &Name) {
        return Name != "stale-results";
      });

    Review Seen;
    const std::optional<Analysis> Parsed = analyze(Inputs, true, &Seen);
    std::vector<Finding> Found = std::move(Seen.Findings);
    if (Parsed && Verbose && Inputs.size() == 1)
      for (const std::string &Kernel : Seen.Uncompared)
        fmt::print(stderr,
                   "{}: note: no launch of '{}' was found in this source, so "
                   "none is compared with its description\n",
                   locationOf(Seen.Kernels.at(Kernel)), Kernel);
    if (Parsed && Parsed->DependsOnDevice && !Options.Targets.empty()) {
      Found.clear();
      for (const std::string &Target : Options.Targets)
        lintFor(Target, Inputs, *Parsed, Options, Chosen, Found);
    } else if (Parsed) {
      runChecks({*Parsed, Seen, Options, Found}, Chosen);
    }
    if (SourceOptions One = Source; Parsed && Inputs.size() == 1) {
      One.Files = {Inputs[0].Path};
      std::ranges::move(Gate(One, *Parsed, Seen).findInDeclaredHosts(),
                        std::back_inserter(Found));
    }
    std::erase_if(Found, [&](const Finding &F) {
      return !F.IsError && !Chosen.contains(F.Check);
    });
    for (Finding &F : Found)
      if (F.Where.File.empty())
        F.Where = {std::filesystem::canonical(Inputs[0].Path)};
    return Found;
  }

  int run() const {
    std::vector<Finding> All;
    std::map<std::string, std::vector<SourceInput>> TunedTogether;
    bool Strict = Werror;
    for (const SourceInput &Input : Source.inputs()) {
      std::ranges::move(lint({Input}), std::back_inserter(All));
      Strict |= settingsFor(Input.Path).LintWerror;
      std::set<std::string> Plans;
      for (const TunedResult &R : readTunedFile(tunedPath(Input.Path)))
        if (R.Kernel.find('+') != std::string::npos &&
            Plans.insert(R.Kernel).second)
          TunedTogether[R.Kernel].push_back(Input);
    }
    for (const auto &[Kernels, Inputs] : TunedTogether)
      if (Inputs.size() > 1)
        std::ranges::move(lint(Inputs), std::back_inserter(All));

    std::vector<PlacedFinding> Found = place(std::move(All));
    std::erase_if(Found, [](const PlacedFinding &F) {
      return !F.IsError && F.isSilenced();
    });
    if (Fix)
      applyFixes(Found);
    for (PlacedFinding &F : Found)
      F.IsError |= Strict;
    (AsJson               ? printAsJson
     : Format == "sarif"  ? printAsSarif
     : Format == "github" ? printForGitHub
                          : printAsText)(Found);
    return std::ranges::any_of(Found, &Finding::IsError);
  }
};

} // namespace

Command lintCommand() {
  const auto State = std::make_shared<LintCommand>();
  Command C{
      .Name = "lint",
      .Summary =
          "Checks annotations and their use, and runs none of your code.",
      .Example =
          "pragmatune lint saxpy.cu --werror\n"
          "pragmatune lint *.cu -p build --checks=-huge-space --format sarif",
      .Options = {{.Names = "--format",
                   .ValueName = "NAME",
                   .Help = "How to print the findings (default: text)",
                   .Target = &State->Format,
                   .Choices = {"text", "sarif", "github"}},
                  {"--checks", "LIST",
                   "Only these checks, or with '-' before a name, not that one",
                   &State->Checks},
                  {"--target", "NAME",
                   "An architecture or a tuned device; may be repeated",
                   &State->Targets},
                  {"--fix", "", "Make the fixes that are certain", &State->Fix},
                  {"-v,--verbose", "",
                   "Name the kernels for which no host launch was compared",
                   &State->Verbose},
                  {"--werror", "", "Exit with 1 after a warning too",
                   &State->Werror},
                  {.Names = "--json",
                   .Help = "Print JSON",
                   .Target = &State->AsJson,
                   .Excludes = {"--format"}}},
      .Run = [State] { return State->run(); }};
  State->Source.addTo(C);
  return C;
}

} // namespace pragmatune
