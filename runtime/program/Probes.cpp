#include "runtime/program/Probes.h"

#include "runtime/plan/Variant.h"
#include "runtime/program/ProgramCopy.h"
#include "runtime/support/Lexer.h"

#include <algorithm>
#include <fmt/format.h>

namespace pragmatune {
namespace {

using Spellings = std::map<std::string, std::string>;

Spellings spellingsOf(const Plan &P, const Config &Values) {
  Spellings Texts;
  for (const Parameter &Param : P.Parameters)
    Texts[Param.Name] = spell(Param, Values.at(Param.Name));
  return Texts;
}

std::vector<std::string> edited(const Plan &P, const Spellings &Values) {
  std::vector<std::string> Texts;
  Texts.reserve(P.Program.Files.size());
  for (const EditedFile &File : P.Program.Files)
    Texts.push_back(editedText(File, Values));
  return Texts;
}

/// It compiles, so that it also shows whether the program that runs is the one
/// that was built.
constexpr std::string_view Trap = R"(
#if defined(__OPENCL_VERSION__)
#error
#elif !defined(PRAGMATUNE_PROBE)
#define PRAGMATUNE_PROBE
__attribute__((constructor)) static void pragmatune_probe(void) { __builtin_trap(); }
#endif
)";

bool testsMacro(const std::string &Text, const std::string &Name) {
  return std::ranges::any_of(
      tokenLines(Text), [&](const std::vector<std::string_view> &Line) {
        return Line.size() > 2 && Line[0] == "#" &&
               std::ranges::count(Line, Name) > 0 &&
               (Line[1] == "ifndef" || Line[1] == "ifdef" ||
                std::ranges::count(Line, "defined") > 0);
      });
}

} // namespace

std::vector<std::string> textsFor(const Plan &P, const Config &Values) {
  return edited(P, spellingsOf(P, Values));
}

std::vector<Probe> probesOf(const Plan &P) {
  const Spellings Defaults = spellingsOf(P, defaultConfig(P));
  const std::vector<std::string> Plain = edited(P, Defaults);
  std::vector<Probe> Probes;
  for (std::size_t I = 0; I < Plain.size(); ++I) {
    Probes.push_back(
        {Plain, fmt::format("an edit of '{}' does not reach the program: a "
                            "copy with a fault planted there "
                            "still builds and runs as before\nthe commands run "
                            "in a copy of '{}'; check that "
                            "they compile that file, and run what they build",
                            P.Program.Files[I].Path, P.Program.Root)});
    Probes.back().Texts[I] += Trap;
  }
  for (const Parameter &Param : P.Parameters)
    for (std::size_t I = 0; I < Plain.size(); ++I) {
      if (!testsMacro(Plain[I], Param.Name))
        continue;
      Spellings Broken = Defaults;
      Broken[Param.Name] = "@";
      Probes.push_back({edited(P, Broken),
                        fmt::format("an edit of '{0}' does not reach the "
                                    "program, since something else defines it "
                                    "first; remove the -D{0} from the build, "
                                    "or name an OpenCL host in host(...)",
                                    Param.Name)});
      // The default configuration need not use the macro.
      Probes.back().Texts[I] += fmt::format("\n#if ({})\n#endif\n", Param.Name);
      break;
    }
  return Probes;
}

} // namespace pragmatune
