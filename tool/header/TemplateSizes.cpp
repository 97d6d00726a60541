#include "tool/header/TemplateSizes.h"

#include "runtime/plan/CompiledSizes.h"
#include "runtime/space/PlanSpace.h"
#include "runtime/support/Text.h"
#include "tool/header/CExpression.h"
#include "tool/header/HeaderText.h"

#include <fmt/ranges.h>

namespace pragmatune {

std::vector<std::string> templateSizes(const Plan &P) {
  std::vector<std::string> Names;
  std::ranges::copy_if(
      P.Sizes, std::back_inserter(Names),
      [&](const std::string &Name) { return isTemplateArgument(P, Name); });
  return Names;
}

bool takesTypes(const Plan &P, const std::string &Name) {
  return isCompiledSize(P, Name) && std::holds_alternative<std::string>(
                                        problemsOf(P, nullptr)[0].at(Name));
}

std::string macroParameter(const std::string &Size) {
  return "tuned_" + cIdentifier(Size) + "_";
}

std::string matchesSize(const Plan &P, const Problem &Size) {
  std::vector<std::string> Tests;
  for (const std::string &Name : templateSizes(P))
    if (Size.contains(Name))
      Tests.push_back(fmt::format(
          fmt::runtime(takesTypes(P, Name) ? "tuned_same_<{}, {} >::value"
                                           : "({}) == {}"),
          macroParameter(Name), toString(Size.at(Name))));
  return Tests.empty() ? "true" : fmt::format("({})", fmt::join(Tests, " && "));
}

std::string valueMacro(const HeaderTable &Table, const Tunable &T,
                       const Config &Values, const std::string &Architecture) {
  const Plan &P = Table.Kernels;
  const std::vector<std::string> Sizes = templateSizes(P);
  if (Sizes.empty() || std::holds_alternative<std::string>(T.Param.Default))
    return " " + macroText(T, Values);
  // Of several run-time sizes, the largest matters most.
  std::map<std::string, const HeaderEntry *> Winners;
  for (const HeaderEntry &Entry : Table.Entries)
    if (Entry.Target == (Architecture.empty() ? "portable" : Architecture) &&
        !Entry.OnlyAtSize && Entry.SlowerAt.empty())
      Winners[matchesSize(P, Entry.Size)] = &Entry;
  std::string Text;
  for (const auto &[Matches, Entry] : Winners)
    Text += fmt::format("{} ? {} : ", Matches, macroText(T, Entry->Values));
  std::vector<std::string> Formals;
  std::ranges::transform(Sizes, std::back_inserter(Formals), macroParameter);
  return fmt::format("({}) ({}{})", fmt::join(Formals, ", "), Text,
                     macroText(T, T.Use.InKernel ? Values : defaultConfig(P)));
}

std::string typeNameMacros(const Plan &P, const std::string &Kernel) {
  std::string Text;
  for (const std::string &Name : templateSizes(P)) {
    if (!takesTypes(P, Name))
      continue;
    std::set<std::string> Types;
    for (const Problem &Size : problemsOf(P, nullptr))
      Types.insert(toString(Size.at(Name)));
    Text += fmt::format("#define TUNED_{}_{}(tuned_type_) (", Kernel,
                        cIdentifier(Name));
    for (const std::string &Type : Types)
      Text += fmt::format("tuned_same_<tuned_type_, {} >::value ? {} : ", Type,
                          stringLiteral(Type));
    Text += "\"\")\n";
  }
  return Text;
}

} // namespace pragmatune
