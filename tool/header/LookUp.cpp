// The host's side of a tuned header.

#include "runtime/measure/Shape.h"
#include "runtime/plan/CompiledSizes.h"
#include "runtime/plan/Formula.h"
#include "runtime/plan/Geometry.h"
#include "runtime/plan/Variant.h"
#include "runtime/space/PlanSpace.h"
#include "runtime/support/Text.h"
#include "tool/header/CExpression.h"
#include "tool/header/HeaderText.h"
#include "tool/header/TemplateSizes.h"

#include <fmt/format.h>

#include <algorithm>

namespace pragmatune {
namespace {

template <typename T> int positionIn(std::vector<T> &List, const T &Values) {
  const auto Found = std::ranges::find(List, Values) - List.begin();
  if (Found == std::ssize(List))
    List.push_back(Values);
  return Found;
}

/// A configuration, with the geometry that it has on some architectures.
struct Variant {
  Config Values;
  std::vector<ExprText> Block, Grid, Threads;
  ExprText DynamicShared;
  /// The values of the compiled sizes for which it is, or none for any.
  Problem Compiled;

  bool operator==(const Variant &) const = default;
};

class LookUp {
public:
  LookUp(const HeaderTable &Table, const Launch &L, const std::string &Name)
      : Table(Table), P(Table.Kernels), L(L), Name(Name),
        Builds{Table.compiled(Table.Fallback)} {
    // The others held when the configuration was measured.
    for (const Restriction &R : P.Restrictions)
      if (std::ranges::any_of(Expr::parse(R.Condition).names(),
                              [&](const std::string &Used) {
                                return std::ranges::count(P.Sizes, Used) > 0;
                              }))
        Conditions.push_back(R.Condition);
    const std::vector<ExprText> Shared = {
        L.DynamicShared.empty() ? "0" : L.DynamicShared};
    for (const std::vector<ExprText> &List :
         {Conditions, L.Block, L.Grid, L.Threads, Shared})
      for (const ExprText &Text : List)
        std::ranges::copy_if(Expr::parse(Text).names(),
                             std::inserter(Properties, Properties.end()),
                             [](const std::string &Used) {
                               return Used.starts_with("device.");
                             });
    for (const HeaderEntry &Entry : Table.Entries) {
      constexpr std::array Kinds = {"DEVICE", "ARCHITECTURE", "PORTABLE",
                                    "DEFAULT"};
      Entries += fmt::format("      {{TUNED_{}, {}, {}, {}, {}}},\n",
                             Kinds.at(std::size_t(Entry.From)),
                             stringLiteral(Entry.Target),
                             stringLiteral(Entry.Architecture),
                             positionIn(Builds, Table.compiled(Entry.Values)),
                             positionIn(Variants, variantOf(Entry)));
    }
  }

  std::string functions() const {
    std::string Formals, Actuals, Unused, Cases, Distance = "1";
    std::vector<std::string> Inputs = P.Sizes;
    Inputs.insert(Inputs.end(), Properties.begin(), Properties.end());
    for (const std::string &Input : Inputs) {
      Formals += ", " + formalOf(Input);
      Actuals += ", " + cParameter(Input);
      Unused += "  (void)" + cParameter(Input) + ";\n";
    }
    for (std::size_t I = 0; I < P.Sizes.size(); ++I)
      if (!isCompiledSize(P, P.Sizes[I]))
        Distance += fmt::format(" * tuned_ratio_({}, sizes[i][{}])",
                                cParameter(P.Sizes[I]), I);
    for (std::size_t I = 0; I < Variants.size(); ++I)
      Cases += fmt::format("  case {}:\n{}    break;\n", I,
                           assignments(Variants[I]));
    return fmt::format(
        fmt::runtime(headerPart("lookup.inc")), fmt::arg("name", Name),
        fmt::arg("fields", fields()), fmt::arg("formals", Formals),
        fmt::arg("actuals", Actuals), fmt::arg("unused", Unused),
        fmt::arg("cases", Cases), fmt::arg("entries", Entries),
        fmt::arg("sizes", sizes()), fmt::arg("select", selection()),
        fmt::arg("distance", Distance), fmt::arg("limits", limits()));
  }

  std::string launcher() const {
    std::vector<std::string> Formals;
    std::string Actuals, Cases;
    for (const std::string &Size : P.Sizes) {
      Formals.push_back(formalOf(Size));
      Actuals += ", " + cParameter(Size);
    }
    for (const std::string &Property : Properties)
      Actuals += ", d" + Property.substr(Property.find('.'));
    // No other variant is looked up, and it may not compile in this build.
    std::set<Config> Built = {Builds[0]};
    for (const auto &[Architecture, Values] : Table.ByArchitecture)
      Built.insert(Table.compiled(Values));
    for (std::size_t I = 0; I < Variants.size(); ++I)
      if (Built.contains(Table.compiled(Variants[I].Values)))
        Cases +=
            fmt::format("  case {}: {} break; \\\n", I, launchOf(Variants[I]));
    std::string Sizes, Parameters;
    for (const std::string &Size : templateSizes(P)) {
      Sizes += Size + ", ";
      Parameters += macroParameter(Size) + ", ";
    }
    return (Sizes.empty() ? "" : std::string(headerPart("same.inc"))) +
           typeNameMacros(P, Name) +
           std::string(L.Code.SynchronizesGrid.empty()
                           ? ""
                           : headerPart("cooperative.inc")) +
           fmt::format(
               fmt::runtime(headerPart("launch.inc")), fmt::arg("name", Name),
               fmt::arg("formals", fmt::format("{}", fmt::join(Formals, ", "))),
               fmt::arg("actuals", Actuals), fmt::arg("cases", Cases),
               fmt::arg("sizes", Sizes), fmt::arg("parameters", Parameters));
  }

private:
  std::string formalOf(const std::string &Input) const {
    return (takesTypes(P, Input) ? "const char *" : "long long ") +
           cParameter(Input);
  }

  /// A variant is instantiated only for its own template arguments. With any
  /// others, its case has the source's values, and its launch fails.
  SourceText entryOf(const Variant &V) const {
    std::vector<Parameter> Texts;
    Texts.reserve(P.CompiledSizes.size());
    const std::string Matches = matchesSize(P, V.Compiled);
    for (const CompiledSize &Size : P.CompiledSizes)
      Texts.push_back({.Name = Size.Name,
                       .Default = isTemplateArgument(P, Size.Name)
                                      ? macroParameter(Size.Name)
                                      : Size.Name});
    for (const Parameter &Param : P.Parameters)
      if (const Value &Own = V.Values.at(Param.Name);
          Matches != "true" && Own != Param.Default &&
          !std::holds_alternative<std::string>(Own))
        Texts.push_back({.Name = Param.Name,
                         .Default = fmt::format("({} ? {} : {})", Matches,
                                                spell(Param, Own),
                                                spell(Param, Param.Default))});
    return instantiate(instantiate(L.Entry, Texts, {}), P.Parameters, V.Values);
  }

  /// Returns the statement that launches a variant.
  std::string launchOf(const Variant &V) const {
    const Bindings Values =
        merged(V.Values, merged(V.Compiled, problemsOf(P, nullptr)[0]));
    const std::string Matches = matchesSize(P, V.Compiled);
    const auto ValueOf = [&](const ExprText &Text) {
      return Text.empty() ? 0 : toInteger(evaluate(Text, Values));
    };
    const std::string Kernel = entryOf(V);
    std::string Text;
    if (ValueOf(L.ClusterBlocks) > MostPortableClusterBlocks)
      Text =
          fmt::format("if (cudaFuncSetAttribute({}, "
                      "cudaFuncAttributeNonPortableClusterSizeAllowed, 1) == "
                      "cudaSuccess) ",
                      Kernel);
    return fmt::format(
        "{}tuned_launch_{}({}, {}, __VA_ARGS__);", Text,
        ValueOf(L.Code.SynchronizesGrid) ? "cooperative_" : "",
        Matches == "true"
            ? "tuned_c_"
            : fmt::format("{} ? tuned_c_ : tuned_{}_config()", Matches, Name),
        Kernel);
  }

  Variant variantOf(const HeaderEntry &Entry) const {
    const auto Own = Table.KernelsByArchitecture.find(Entry.Architecture);
    const Launch &There = Own == Table.KernelsByArchitecture.end()
                              ? L
                              : Own->second.Launches.at(&L - P.Launches.data());
    return {Entry.Values,  There.Block,         There.Grid,
            There.Threads, There.DynamicShared, compiledPart(P, Entry.Size)};
  }

  std::string fields() const {
    constexpr std::array Types = {"long long ", "double ", "int ",
                                  "const char *"};
    std::string Text;
    for (const Parameter &Param : P.Parameters)
      Text += fmt::format("  {}value_{};\n", Types.at(Param.Default.index()),
                          cIdentifier(Param.Name));
    return Text;
  }

  std::string sizes() const {
    if (P.Sizes.size() == P.CompiledSizes.size())
      return "";
    std::string Text = fmt::format(
        "  static const long long sizes[][{}] = {{\n", P.Sizes.size());
    for (const HeaderEntry &Entry : Table.Entries) {
      std::vector<std::int64_t> Row;
      Row.reserve(P.Sizes.size());
      for (const std::string &Size : P.Sizes)
        Row.push_back(Entry.Size.contains(Size) && !isCompiledSize(P, Size)
                          ? toInteger(Entry.Size.at(Size))
                          : 1);
      Text += fmt::format("      {{{}}},\n", fmt::join(Row, ", "));
    }
    return Text + "  };\n";
  }

  /// Returns the statements that pass over an entry where it may be wrong.
  std::string limits() const {
    std::string Text;
    for (std::size_t I = 0; I < Table.Entries.size(); ++I) {
      const auto SkipIf = [&](std::string_view Condition,
                              std::string_view Why) {
        Text += fmt::format(
            "      if (i == {} && {}) /* {} */\n        continue;\n", I,
            Condition, Why);
      };
      if (Table.Entries[I].OnlyAtSize)
        SkipIf("distance > 1", "It failed at another size.");
      const Problem &Own = Table.Entries[I].Size;
      for (const auto &[Size, V] : compiledPart(P, Own))
        SkipIf(takesTypes(P, Size)
                   ? fmt::format("strcmp({}, {}) != 0", cParameter(Size),
                                 cLiteral(V))
                   : fmt::format("{} != {}", cParameter(Size), cLiteral(V)),
               "It is for other code.");
      for (const Problem &Slow : Table.Entries[I].SlowerAt)
        for (const auto &[Size, V] : Own)
          if (Slow.at(Size) != V)
            SkipIf(fmt::format("{} {} {}", cParameter(Size),
                               Slow.at(Size) < V ? "<" : ">", cLiteral(V)),
                   "It may be slower than the default there.");
      if (Table.Entries[I].OnlyOnCpu)
        SkipIf("tuned_is_gpu_(device, architecture)", "Only a CPU has run it.");
    }
    return Text;
  }

  std::string selection() const {
    const bool ByCompiler =
        std::ranges::any_of(Table.ByArchitecture, [&](const auto &Own) {
          return Table.compiled(Own.second) != Builds[0];
        });
    return ByCompiler ? "  char name[8];\n  architecture = "
                        "tuned_compiled_for_(tuned_architecture_(entries, "
                        "device, architecture), name);\n"
                      : "  architecture = tuned_architecture_(entries, device, "
                        "architecture);\n";
  }

  std::string options(const Config &Values) const {
    std::vector<std::string> Flags;
    for (const Tunable *T : Table.Tunables)
      if (const std::string Text = macroText(*T, Values);
          T->Use.Overridable && Table.isOpenCL())
        Flags.push_back(
            fmt::format("-D{0}={1}{2}{1}", T->Use.Identifier,
                        Text.find(' ') == std::string::npos ? "" : "\"", Text));
    return fmt::format("{}", fmt::join(Flags, " "));
  }

  std::string assignments(const Variant &V) const {
    const Config &Values = V.Values;
    // An expression may test a type, which C cannot. The source's values serve
    // types that are not tuned as they do the first.
    Bindings Known = merged(Values, V.Compiled);
    const std::vector<Problem> Declared = problemsOf(P, nullptr);
    for (const auto &[Size, First] : Declared[0])
      if (takesTypes(P, Size))
        Known.emplace(Size, First);
    std::string Text;
    const auto Set = [&](const std::string &Field, const std::string &To) {
      Text += fmt::format("    c.{} = {};\n", Field, To);
    };
    const auto SetSize = [&](const std::string &Field, const ExprText &To) {
      Set(Field, "(size_t)" + cExpression(To, Known));
    };
    for (const Parameter &Param : P.Parameters)
      Set("value_" + cIdentifier(Param.Name), cLiteral(Values.at(Param.Name)));
    for (std::size_t Axis = 0; Axis < 3; ++Axis) {
      const auto Along = [&](const std::vector<ExprText> &Extents) {
        return Axis < Extents.size() ? Extents[Axis] : "1";
      };
      SetSize(fmt::format("block[{}]", Axis), Along(V.Block));
      SetSize(fmt::format("grid[{}]", Axis),
              V.Threads.empty()
                  ? Along(V.Grid)
                  : fmt::format("ceil_div({}, {})", Along(V.Threads),
                                Along(V.Block)));
    }
    if (!V.DynamicShared.empty())
      SetSize("shared", V.DynamicShared);
    Set("options", stringLiteral(options(Values)));
    Set("valid", Conditions.empty()
                     ? "1"
                     : cExpression(fmt::format("({}) ? 1 : 0",
                                               fmt::join(Conditions, ") && (")),
                                   Known));
    return Text;
  }

  const HeaderTable &Table;
  const Plan &P;
  const Launch &L;
  const std::string &Name;
  std::vector<Config> Builds;
  std::vector<Variant> Variants;
  std::vector<ExprText> Conditions;
  std::set<std::string> Properties;
  std::string Entries;
};

} // namespace

std::string lookUpText(const HeaderTable &Table, const Launch &L,
                       const std::string &Name) {
  const LookUp Writer(Table, L, Name);
  return Writer.functions() +
         (Table.isOpenCL() ? "" : "\n" + Writer.launcher());
}

} // namespace pragmatune
