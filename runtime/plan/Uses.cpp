#include "runtime/plan/Uses.h"

#include "runtime/plan/Expr.h"
#include "runtime/plan/Variant.h"
#include "runtime/support/Error.h"

#include <algorithm>
#include <utility>

namespace pragmatune {
namespace {

std::set<std::string> namesOf(const Plan &P, const Launch &L) {
  std::set<std::string> Names = namesOfLaunch(L);
  for (const Parameter &Param : P.Parameters)
    for (const SourceText *Text : {&L.Entry, &L.Code.Text})
      if (Text->find(placeholder(Param.Name)) != SourceText::npos)
        Names.insert(Param.Name);
  return Names;
}

bool isTunable(const Plan &P, const std::string &Name) {
  return std::ranges::count(P.Parameters, Name, &Parameter::Name) > 0;
}

/// Drops what only the plan's other launches use.
void narrow(Plan &P, std::set<std::string> Used) {
  const auto Concerns = [&](const Restriction &R) {
    const std::set<std::string> Names = namesIn(R.Condition);
    return std::ranges::any_of(Names,
                               [&](const std::string &Name) {
                                 return isTunable(P, Name) &&
                                        Used.contains(Name);
                               }) &&
           std::ranges::none_of(P.Sizes, [&](const std::string &Size) {
             return Names.contains(Size) && !Used.contains(Size);
           });
  };
  for (std::size_t Before = 0;
       std::exchange(Before, Used.size()) != Used.size();)
    for (const Restriction &R : P.Restrictions)
      if (Concerns(R))
        Used.merge(namesIn(R.Condition));
  std::erase_if(P.Restrictions,
                [&](const Restriction &R) { return !Concerns(R); });
  std::erase_if(P.Parameters, [&](const Parameter &Param) {
    return !Used.contains(Param.Name);
  });
  std::erase_if(P.Sizes,
                [&](const std::string &Size) { return !Used.contains(Size); });
}

} // namespace

std::set<std::string> namesIn(const ExprText &Text) {
  return Text.empty() ? std::set<std::string>() : Expr::parse(Text).names();
}

bool followsTunable(const Plan &P, const ExprText &Text) {
  return std::ranges::any_of(namesIn(Text), [&](const std::string &Name) {
    return isTunable(P, Name);
  });
}

std::string sizeReceived(const Plan &P, const Argument &A) {
  if (A.How != Passing::ByValue || A.Fill.size() != 1 ||
      !std::ranges::count(P.Sizes, A.Fill[0]))
    return "";
  return ("::" + A.Fill[0]).ends_with("::" + A.Name) ? A.Fill[0] : "";
}

std::set<std::string> namesOfLaunch(const Launch &L) {
  std::vector<ExprText> Texts{
      L.DynamicShared,     L.StaticShared, L.RelativeTolerance,
      L.AbsoluteTolerance, L.Flops,        L.Bytes};
  for (const std::vector<ExprText> *Axes : {&L.Block, &L.Grid, &L.Threads})
    Texts.insert(Texts.end(), Axes->begin(), Axes->end());
  for (const Argument &A : L.Arguments) {
    Texts.push_back(A.Count);
    for (const std::vector<ExprText> *List : {&A.Fill, &A.Computed.Operands})
      Texts.insert(Texts.end(), List->begin(), List->end());
    for (const ElementType &Type : A.Types)
      Texts.push_back(Type.When);
  }
  std::set<std::string> Names;
  for (const ExprText &Text : Texts)
    Names.merge(namesIn(Text));
  return Names;
}

void joinBuffers(std::vector<Argument> &Arguments, const std::string &One,
                 const std::string &Other) {
  const auto Find = [&](const std::string &Wanted) {
    const auto Found = std::ranges::find(Arguments, Wanted, &Argument::Name);
    if (Found == Arguments.end() || Found->How != Passing::Buffer)
      fail("'{}' is no buffer of the kernel", Wanted);
    return Found;
  };
  const auto FirstOfGroup = [&](const std::string &Name) {
    const auto Own = Find(Name);
    return Own->SameAs.empty() ? Own : Find(Own->SameAs);
  };
  const auto [First, Later] =
      std::minmax({FirstOfGroup(One), FirstOfGroup(Other)});
  for (Argument &A : Arguments)
    if (First != Later && (A.Name == Later->Name || A.SameAs == Later->Name))
      A.SameAs = First->Name;
}

Plan planOfLaunch(const Plan &Whole, std::size_t Index) {
  const Launch &L = Whole.Launches.at(Index);
  Plan P{.Name = L.Kernel,
         .Fingerprint = Whole.Fingerprint,
         .Files = Whole.Files,
         .Parameters = Whole.Parameters,
         .Restrictions = Whole.Restrictions,
         .Sizes = Whole.Sizes,
         .Launches = {L},
         .CompiledSizes = Whole.CompiledSizes};
  P.Launches[0].Answer = {};
  for (Argument &A : P.Launches[0].Arguments) {
    A.ExpectedFill.clear();
    A.ExpectedFile.clear();
  }
  if (Whole.Launches.size() > 1)
    narrow(P, namesOf(Whole, L));
  return P;
}

} // namespace pragmatune
