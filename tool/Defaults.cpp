#include "tool/Defaults.h"

#include "runtime/search/Strategy.h"
#include "runtime/support/Text.h"
#include "tool/Settings.h"

namespace pragmatune {
namespace {

void applyToRun(const Settings &Given, RunOptions &Run) {
  if (Run.Device.empty())
    Run.Device = Given.Device;
  if (!Run.Jobs)
    Run.Jobs = Given.Jobs;
  if (!Run.Timeout)
    Run.Timeout = Given.Timeout;
}

} // namespace

void applyDefaults(const SourceOptions &Source, TuneOptions &Options) {
  const Settings Given = settingsFor(Source.Files.at(0));
  applyToRun(Given, Options.Run);
  // Any limit on the command line replaces both of the file's.
  if (!Options.Run.Budget && !Options.TimeLimit &&
      !traitsOf(Options.Strategy).Exhaustive) {
    Options.Run.Budget = Given.Budget;
    Options.TimeLimit = Given.TimeLimit;
  }
  if (Options.Strategy.empty())
    Options.Strategy = Given.Strategy;
}

void applyDefaults(const SourceOptions &Source, CheckOptions &Options) {
  Settings Given = settingsFor(Source.Files.at(0));
  // Of several devices, one is enough for this.
  Given.Device = Given.Device == "all"
                     ? ""
                     : Given.Device.substr(0, Given.Device.find(','));
  applyToRun(Given, Options.Run);
  if (!Options.Architecture.empty())
    Options.Run.Device.clear();
}

std::string commandLine(std::string_view Name, const SourceOptions &Source,
                        const std::vector<std::string> &Options) {
  std::vector<std::string> Words = Source.Files;
  Words.insert(Words.end(), Options.begin(), Options.end());
  if (!Source.LanguageName.empty())
    Words.insert(Words.end(), {"--language", Source.LanguageName});
  if (!Source.BuildDirectory.empty())
    Words.insert(Words.end(), {"-p", Source.BuildDirectory});
  if (!Source.Flags.empty())
    Words.emplace_back("--");
  Words.insert(Words.end(), Source.Flags.begin(), Source.Flags.end());
  std::string Line = "pragmatune " + std::string(Name);
  for (const std::string &Word : Words)
    Line += " " + shellQuote(Word);
  return Line;
}

} // namespace pragmatune
