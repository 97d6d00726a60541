#include "tool/gate/HostComparison.h"

#include "pragmas/host/Dependencies.h"
#include "runtime/measure/Shape.h"
#include "runtime/plan/Formula.h"
#include "runtime/plan/Uses.h"
#include "runtime/plan/Variant.h"
#include "runtime/space/PlanSpace.h"
#include "runtime/support/Text.h"

namespace pragmatune {
namespace {

bool uses(const std::vector<ExprText> &Texts, const Tunable &T) {
  return std::ranges::any_of(Texts, [&](const ExprText &Text) {
    return namesIn(Text).contains(T.Param.Name);
  });
}

} // namespace

HostComparison::HostComparison(const HostText &Host, const Analysis &Source,
                               const Plan &P, const Launch &L,
                               const TunableValues &Changes,
                               std::vector<Finding> &Found)
    : Host(Host), P(P), L(L), New(configOf(Source, P, Changes)), Found(Found) {
  for (const auto &[Index, V] : Changes)
    if (const Tunable &T = Source.Tunables[Index];
        T.PlanIndex && &Source.Plans[*T.PlanIndex] == &P)
      Changed.push_back(&T);
}

void HostComparison::findCopies(const char *Check) const {
  const Words All = Host.words();
  for (const Tunable *T : Changed) {
    const std::string &Name = T->Use.Identifier;
    const Value &Wanted = New.at(T->Param.Name);
    const auto Report = [&](std::string_view Word) {
      report(
          Check, Word,
          fmt::format("the host has its own '{}', and the kernel's would be {}",
                      Name, toString(Wanted)));
    };
    bool HasNewValue = false;
    for (const std::size_t At : Host.find({Name, "="})) {
      const std::optional<Value> Copy =
          literalOf(All[At + 2 + (All[At + 2] == "(")]);
      HasNewValue |= All[At + 2 + (All[At + 2] == "(")] == Name;
      if (!Copy)
        continue;
      if (convertLike(*Copy, Wanted) == Wanted ||
          Host.rangeOf(All[At]).File == T->Sites[0].File)
        HasNewValue = true;
      else
        Report(All[At]);
    }
    for (const std::string_view Word : All) {
      if (!Word.ends_with('"') && !Word.ends_with('\''))
        continue;
      if (Host.isEdited(Word, *T))
        continue;
      // An OpenCL host asks for a kernel by its name.
      if (L.Entry == placeholder(T->Param.Name) &&
          Word == stringLiteral(toString(T->Param.Default)))
        Report(Word);
      const std::string Text = replaceAll(Word, "-D ", "-D"),
                        Option = "-D" + Name + "=";
      const std::size_t At = Text.find(Option);
      if (At == Text.npos)
        continue;
      const std::size_t Start = At + Option.size();
      const std::string Given =
          Text.substr(Start, Text.find_first_of(" \"'", Start) - Start);
      // The host fills in such a value from its own definition.
      const bool IsFilledIn =
          Given.empty() || Given[0] == '%' || Given[0] == '{';
      if (IsFilledIn ? !HasNewValue : Given != spell(T->Param, Wanted))
        Report(Word);
    }
  }
}

std::vector<Value> HostComparison::valuesOf(const std::vector<ExprText> &Texts,
                                            const Config &Values) const {
  std::vector<Value> Results;
  for (const Problem &Size : problemsOf(P, nullptr))
    for (const ExprText &Text : Texts)
      try {
        Results.push_back(evaluate(Text, merged(Values, Size)));
      } catch (const Error &) {
        continue;
      }
  return Results;
}

std::vector<const Tunable *>
HostComparison::changedIn(const std::vector<ExprText> &Texts) const {
  std::vector<const Tunable *> Used;
  std::ranges::copy_if(Changed, std::back_inserter(Used),
                       [&](const Tunable *T) { return uses(Texts, *T); });
  return Used;
}

bool HostComparison::usesInKernel(const std::vector<ExprText> &Texts) const {
  return std::ranges::any_of(Changed, [&](const Tunable *T) {
    return T->Use.InKernel && uses(Texts, *T);
  });
}

bool HostComparison::follows(Words Written,
                             const std::vector<ExprText> &Described) const {
  const std::vector<Value> Before = valuesOf(Described, defaultConfig(P)),
                           After = valuesOf(Described, New);
  if (!After.empty() && Before == After)
    return true;
  if (leftBehindIn(Written, Described) || partlyMarkedIn(Written))
    return false;
  const std::set<std::string_view> Behind = Host.behind(Written);
  const auto Has = [&](const Value &V) {
    return std::ranges::any_of(
        Behind, [&](std::string_view Word) { return literalOf(Word) == V; });
  };
  const auto IsFollowed = [&](const Tunable *T) {
    return !uses(Described, *T) || Behind.contains(T->Use.Identifier) ||
           Has(New.at(T->Param.Name));
  };
  return Host.mentions("CL_KERNEL_COMPILE_WORK_GROUP_SIZE") ||
         std::ranges::any_of(Behind,
                             [](std::string_view Word) {
                               return Word.starts_with("tuned_");
                             }) ||
         std::ranges::all_of(Changed, IsFollowed) ||
         (!After.empty() && std::ranges::all_of(After, Has));
}

const Tunable *HostComparison::partlyMarkedIn(Words Written) const {
  const std::set<std::string_view> Behind = Host.behind(Written);
  for (const Tunable *T : Changed) {
    const auto *Old = std::get_if<std::int64_t>(&T->Param.Default);
    if (Old && *Old > 2 && uses(L.Block, *T) &&
        std::ranges::any_of(T->Sites, &EditSite::IsCopy) &&
        std::ranges::count(valuesOf(L.Block, New), T->Param.Default) == 0 &&
        hasLiteral(Behind, *Old - 1))
      return T;
  }
  return nullptr;
}

const Tunable *
HostComparison::leftBehindIn(Words Written,
                             const std::vector<ExprText> &Described) const {
  const auto Stale = std::ranges::find_if(Changed, [&](const Tunable *T) {
    return uses(Described, *T) &&
           Host.repeats(Written, *T, New.at(T->Param.Name));
  });
  return Stale == Changed.end() ? nullptr : *Stale;
}

} // namespace pragmatune
