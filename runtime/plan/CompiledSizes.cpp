#include "runtime/plan/CompiledSizes.h"

#include "runtime/plan/Expr.h"
#include "runtime/plan/Variant.h"

#include <algorithm>

namespace pragmatune {

bool isCompiledSize(const Plan &P, std::string_view Name) {
  return std::ranges::count(P.CompiledSizes, Name, &CompiledSize::Name) > 0;
}

bool isTemplateArgument(const Plan &P, const std::string &Name) {
  const auto Size =
      std::ranges::find(P.CompiledSizes, Name, &CompiledSize::Name);
  return Size != P.CompiledSizes.end() && Size->InSource.empty() &&
         std::ranges::any_of(P.Launches, [&](const Launch &L) {
           return L.Entry.find(placeholder(Name)) != SourceText::npos;
         });
}

Problem compiledPart(const Plan &P, Problem Size) {
  std::erase_if(
      Size, [&](const auto &Entry) { return !isCompiledSize(P, Entry.first); });
  return Size;
}

void forEachSourceText(Plan &P,
                       const std::function<void(SourceText &)> &Visit) {
  for (Launch &L : P.Launches) {
    for (SourceText *Text : {&L.Entry, &L.Code.Text, &L.Answer.Entry,
                             &L.Answer.Code.Text, &L.DriverCode.Text})
      Visit(*Text);
    for (Argument &A : L.Arguments)
      Visit(A.Computed.Code.Text);
  }
}

void compileIn(Plan &P, const Problem &Size) {
  std::vector<Parameter> Sizes;
  std::map<std::string, Expr> Literals;
  for (const auto &[Name, V] : compiledPart(P, Size)) {
    // The preprocessor of C knows no `true`.
    Sizes.push_back({.Name = Name,
                     .Default = V,
                     .BoolAsNumber = std::holds_alternative<bool>(V)});
    Literals.emplace(Name, Expr::literal(V));
  }
  if (Sizes.empty())
    return;
  forEachSourceText(
      P, [&](SourceText &Text) { Text = instantiate(Text, Sizes, {}); });
  for (Launch &L : P.Launches)
    for (ExprText *Text : {&L.Code.SynchronizesGrid, &L.ClusterBlocks})
      if (!Text->empty())
        *Text = Expr::parse(*Text).substitute(Literals).str();
}

} // namespace pragmatune
