#include "tool/header/HeaderText.h"

#include "pragmas/parse/ParseJob.h"
#include "runtime/plan/Formula.h"
#include "runtime/plan/Variant.h"
#include "runtime/support/Embedded.h"
#include "runtime/support/Error.h"
#include "runtime/support/Text.h"
#include "tool/header/CExpression.h"
#include "tool/header/TemplateSizes.h"

#include <algorithm>
#include <utility>

namespace pragmatune {

std::span<const EmbeddedFile> headerParts();

namespace {

std::string conditionOf(const std::string &Architecture) {
  return Architecture.starts_with("sm_")
             ? fmt::format("defined(__CUDA_ARCH__) && __CUDA_ARCH__ == {}0",
                           Architecture.substr(3))
             : fmt::format("defined(__{}__)", Architecture);
}

/// The header comes first, so a size that is not defined yet has the source's
/// value.
std::string conditionOf(const HeaderTable &Table) {
  std::vector<std::string> Tests;
  for (const CompiledSize &Size : Table.Kernels.CompiledSizes)
    if (const auto Given = Table.MacroSizes.find(Size.Name);
        Given != Table.MacroSizes.end()) {
      const bool IsUsual = !Size.InSource.empty() &&
                           evaluate(Size.InSource, {}) == Given->second;
      Tests.push_back(fmt::format("({1}defined({0}) {2} {0} == {3})",
                                  Size.Name.substr(Size.Name.rfind(':') + 1),
                                  IsUsual ? "!" : "", IsUsual ? "||" : "&&",
                                  toInteger(Given->second)));
    }
  return fmt::format("{}", fmt::join(Tests, " && "));
}

class Macros {
public:
  Macros(const Analysis &Source, const HeaderTable &Table,
         std::vector<std::string> Names)
      : Source(Source), Table(Table), Names(std::move(Names)) {}

  std::string text() const {
    std::string Text;
    for (const Tunable *T : Table.Tunables)
      if (overrides(*T) && !Table.isOpenCL())
        Text +=
            fmt::format("#ifdef {0}\n#error \"{0} is defined already: include "
                        "this header first, and remove any -D{0}\"\n#endif\n",
                        requireOwn(*T));
    Text += definitions(Table.Fallback, false, true);
    if (Table.Varying.empty() || Table.isOpenCL())
      return Text;
    const char *Keyword = "#if";
    for (const auto &[Architecture, Values] : Table.ByArchitecture)
      Text += fmt::format("{} {}\n{}", std::exchange(Keyword, "#elif"),
                          conditionOf(Architecture),
                          definitions(Values, true, true, Architecture));
    return Text +
           "#elif defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)\n" +
           definitions(Table.Fallback, true, true) +
           "#elif defined(__CUDACC__) || defined(__HIPCC__)\n/* Only so that "
           "the host's pass can parse the kernels. */\n" +
           definitions(Table.Fallback, true, false) + "#endif\n";
  }

private:
  bool overrides(const Tunable &T) const {
    return T.Use.Overridable && !Table.Entries.empty();
  }

  const std::string &requireOwn(const Tunable &T) const {
    for (const Tunable &Other : Source.Tunables)
      if (&Other != &T && Other.Use.Identifier == T.Use.Identifier)
        fail("{}: the macro '{}' would also change the tunable at {}; write a "
             "header for each file",
             T.Location, T.Use.Identifier, Other.Location);
    return T.Use.Identifier;
  }

  std::string definitions(const Config &Values, bool Varying, bool Prefixed,
                          const std::string &Architecture = "") const {
    std::string Text;
    for (const Tunable *T : Table.Tunables) {
      if (Table.Varying.contains(T->Param.Name) != Varying)
        continue;
      const std::string Spelt = macroText(*T, Values);
      for (const std::string &Name :
           Prefixed ? Names : std::vector<std::string>())
        Text += fmt::format("#define TUNED_{}_{}{}\n", Name,
                            cIdentifier(T->Param.Name),
                            valueMacro(Table, *T, Values, Architecture));
      if (overrides(*T))
        Text += fmt::format(
            fmt::runtime(Table.isOpenCL()
                             ? "#if defined(__OPENCL_C_VERSION__) && "
                               "!defined({0})\n#define {0} {1}\n#endif\n"
                             : "#define {0} {1}\n"),
            T->Use.Identifier, Spelt);
    }
    return Text;
  }

  const Analysis &Source;
  const HeaderTable &Table;
  const std::vector<std::string> Names;
};

} // namespace

std::map<const Launch *, std::string>
kernelIdentifiers(const Analysis &Source) {
  const auto Bare = [](const Launch &L) {
    return cIdentifier(L.Kernel.substr(0, L.Kernel.find('<')));
  };
  std::multiset<std::string> Shared;
  for (const Plan &P : Source.Plans)
    for (const Launch &L : P.Launches)
      Shared.insert(Bare(L));
  std::map<const Launch *, std::string> Names;
  std::map<std::string, const Launch *> Taken;
  for (const Plan &P : Source.Plans)
    for (const Launch &L : P.Launches) {
      std::string Name =
          Shared.count(Bare(L)) > 1 ? cIdentifier(L.Kernel) : Bare(L);
      Name.erase(Name.find_last_not_of('_') + 1);
      if (const auto [Other, IsNew] = Taken.emplace(Name, &L); !IsNew)
        fail("the kernels '{}' and '{}' would both be called '{}'; write a "
             "header for each",
             Other->second->Kernel, L.Kernel, Name);
      Names[&L] = Name;
    }
  return Names;
}

std::string_view headerPart(std::string_view Name) {
  return std::ranges::find(headerParts(), Name, &EmbeddedFile::Name)->Text;
}

std::string macroText(const Tunable &T, const Config &Values) {
  const std::string Text = typedValue(T, Values.at(T.Param.Name));
  return Text.starts_with('-') || Text.starts_with('(') ? "(" + Text + ")"
                                                        : Text;
}

std::string headerText(const Analysis &Source,
                       const std::vector<HeaderTable> &Tables) {
  const std::map<const Launch *, std::string> Names = kernelIdentifiers(Source);
  // The macros go last, since their names are the user's and may be any.
  std::string Functions, Definitions;
  for (const HeaderTable &Table : Tables) {
    std::vector<std::string> Own;
    const bool Continues =
        &Table != Tables.data() && !(&Table - 1)->MacroSizes.empty();
    const std::string Opening =
        !Table.MacroSizes.empty()
            ? fmt::format("\n#{} {}", Continues ? "elif" : "if",
                          conditionOf(Table))
        : Continues ? "\n#else"
                    : "";
    Functions += Opening;
    Definitions += Opening;
    for (const Launch &L : Table.Kernels.Launches) {
      Own.push_back(Names.at(&L));
      if (!Table.Entries.empty())
        Functions += "\n" + lookUpText(Table, L, Own.back());
    }
    Definitions += "\n" + Macros(Source, Table, Own).text();
    if (Continues && Table.MacroSizes.empty()) {
      Functions += "\n#endif\n";
      Definitions += "#endif\n";
    }
  }
  const std::string Body =
      (Functions.empty() ? "" : "\n" + std::string(headerPart("common.inc"))) +
      Functions + Definitions;
  return fmt::format(
      "{0}\n#ifndef TUNED_HEADER_{1}\n#define TUNED_HEADER_{1}\n{2}\n#endif\n",
      TunedHeaderMark, digest(Body).substr(0, 16), Body);
}

} // namespace pragmatune
