// The host's side of a tuned header.

#include "runtime/plan/Variant.h"
#include "runtime/support/Text.h"
#include "tool/header/CExpression.h"
#include "tool/header/HeaderText.h"

#include <fmt/format.h>

#include <algorithm>

namespace pragmatune {
namespace {

int positionIn(std::vector<Config> &List, const Config &Values) {
  const auto Found = std::ranges::find(List, Values) - List.begin();
  if (Found == std::ssize(List))
    List.push_back(Values);
  return Found;
}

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
                             positionIn(Variants, Entry.Values));
    }
  }

  std::string functions() const {
    std::string Formals, Actuals, Unused, Cases, Distance = "1";
    std::vector<std::string> Inputs = P.Sizes;
    Inputs.insert(Inputs.end(), Properties.begin(), Properties.end());
    for (const std::string &Input : Inputs) {
      Formals += ", long long " + cParameter(Input);
      Actuals += ", " + cParameter(Input);
      Unused += "  (void)" + cParameter(Input) + ";\n";
    }
    for (std::size_t I = 0; I < P.Sizes.size(); ++I)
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
      Formals.push_back("long long " + cParameter(Size));
      Actuals += ", " + cParameter(Size);
    }
    for (const std::string &Property : Properties)
      Actuals += ", d" + Property.substr(Property.find('.'));
    // No other variant is looked up, and it may not compile in this build.
    std::set<Config> Built = {Builds[0]};
    for (const auto &[Architecture, Values] : Table.ByArchitecture)
      Built.insert(Table.compiled(Values));
    for (std::size_t I = 0; I < Variants.size(); ++I)
      if (Built.contains(Table.compiled(Variants[I])))
        Cases += fmt::format(
            "  case {}: tuned_launch_(tuned_c_, {}, __VA_ARGS__); break; \\\n",
            I, instantiate(L.Entry, P.Parameters, Variants[I]));
    return fmt::format(
        fmt::runtime(headerPart("launch.inc")), fmt::arg("name", Name),
        fmt::arg("formals", fmt::format("{}", fmt::join(Formals, ", "))),
        fmt::arg("actuals", Actuals), fmt::arg("cases", Cases));
  }

private:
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
    if (P.Sizes.empty())
      return "";
    std::string Text = fmt::format(
        "  static const long long sizes[][{}] = {{\n", P.Sizes.size());
    for (const HeaderEntry &Entry : Table.Entries) {
      std::vector<std::int64_t> Row;
      Row.reserve(P.Sizes.size());
      for (const std::string &Size : P.Sizes)
        Row.push_back(Entry.Size.contains(Size) ? toInteger(Entry.Size.at(Size))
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

  std::string assignments(const Config &Values) const {
    std::string Text;
    const auto Set = [&](const std::string &Field, const std::string &To) {
      Text += fmt::format("    c.{} = {};\n", Field, To);
    };
    const auto SetSize = [&](const std::string &Field, const ExprText &To) {
      Set(Field, "(size_t)" + cExpression(To, Values));
    };
    for (const Parameter &Param : P.Parameters)
      Set("value_" + cIdentifier(Param.Name), cLiteral(Values.at(Param.Name)));
    for (std::size_t Axis = 0; Axis < 3; ++Axis) {
      const auto Along = [&](const std::vector<ExprText> &Extents) {
        return Axis < Extents.size() ? Extents[Axis] : "1";
      };
      SetSize(fmt::format("block[{}]", Axis), Along(L.Block));
      SetSize(fmt::format("grid[{}]", Axis),
              L.Threads.empty()
                  ? Along(L.Grid)
                  : fmt::format("ceil_div({}, {})", Along(L.Threads),
                                Along(L.Block)));
    }
    if (!L.DynamicShared.empty())
      SetSize("shared", L.DynamicShared);
    Set("options", stringLiteral(options(Values)));
    Set("valid", Conditions.empty()
                     ? "1"
                     : cExpression(fmt::format("({}) ? 1 : 0",
                                               fmt::join(Conditions, ") && (")),
                                   Values));
    return Text;
  }

  const HeaderTable &Table;
  const Plan &P;
  const Launch &L;
  const std::string &Name;
  std::vector<Config> Builds, Variants;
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
