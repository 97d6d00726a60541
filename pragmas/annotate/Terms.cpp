#include "pragmas/annotate/Terms.h"

#include <algorithm>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

using llvm::StringRef;

namespace pragmatune {
namespace {

FormulaTerm syntax(std::string Text, bool SpaceBefore = false) {
  return {.Text = std::move(Text), .SpaceBefore = SpaceBefore};
}

/// Returns the position of the parenthesis that closes the one at Open.
std::size_t partnerOf(const Terms &Formula, std::size_t Open) {
  for (int Depth = 0; Open < Formula.size(); ++Open) {
    Depth += (Formula[Open].Text == "(") - (Formula[Open].Text == ")");
    if (Depth == 0)
      break;
  }
  return Open;
}

} // namespace

Terms withoutParentheses(Terms Formula) {
  while (Formula.size() > 2 && Formula[0].Text == "(" &&
         partnerOf(Formula, 0) + 1 == Formula.size())
    Formula = Terms(Formula.begin() + 1, Formula.end() - 1);
  return Formula;
}

Terms asOperand(Terms Formula) {
  Formula = withoutParentheses(std::move(Formula));
  if (Formula.size() < 2 ||
      (Formula[1].Text == "(" && llvm::isAlpha(Formula[0].Text[0]) &&
       partnerOf(Formula, 1) + 1 == Formula.size()))
    return Formula;
  Formula[0].SpaceBefore = false;
  Formula.insert(Formula.begin(), syntax("("));
  Formula.push_back(syntax(")"));
  return Formula;
}

Terms callOf(const std::string &Function, const std::vector<Terms> &Arguments) {
  Terms Result{syntax(Function), syntax("(")};
  for (const Terms &Given : Arguments) {
    Terms Each = withoutParentheses(Given);
    if (Result.size() > 2)
      Result.push_back(syntax(","));
    if (!Each.empty())
      Each[0].SpaceBefore = Result.size() > 2;
    llvm::append_range(Result, Each);
  }
  Result.push_back(syntax(")"));
  return Result;
}

Terms ceiling(Terms Inner) {
  Inner = withoutParentheses(std::move(Inner));
  std::optional<std::size_t> Slash;
  for (std::size_t I = 0; I < Inner.size(); I = partnerOf(Inner, I) + 1)
    if (Inner[I].Text == "/")
      Slash = I;
    else if (Inner[I].Text == "+" || Inner[I].Text == "-")
      return asOperand(Inner);
  if (!Slash)
    return asOperand(Inner);
  return callOf("ceil_div", {Terms(Inner.begin(), Inner.begin() + *Slash),
                             Terms(Inner.begin() + *Slash + 1, Inner.end())});
}

std::vector<bool> divisorsOf(const Terms &Formula) {
  std::vector<bool> Divides;
  // For each open parenthesis: whether it is in a divisor, or is `ceil_div`'s.
  std::vector<std::pair<bool, bool>> Open{{false, false}};
  for (std::size_t I = 0; I < Formula.size(); ++I) {
    const StringRef Text = Formula[I].Text,
                    Before = I > 0 ? Formula[I - 1].Text : StringRef();
    Divides.push_back(Open.back().first || Before == "/" || Before == "%");
    if (Text == "(")
      Open.emplace_back(Divides.back(), Before == "ceil_div");
    else if (Text == ")" && Open.size() > 1)
      Open.pop_back();
    else if (Text == ",")
      Open.back().first |= Open.back().second;
  }
  return Divides;
}

void replacePart(Terms &Formula, const Terms &Part, FormulaTerm Name) {
  const auto Same = [](const FormulaTerm &A, const FormulaTerm &B) {
    return A.Text == B.Text && A.Key == B.Key && A.Place == B.Place;
  };
  if (std::ranges::equal(Formula, Part, Same))
    Formula = {Name};
  const Terms Operand = asOperand(Part);
  while (const auto Match = std::ranges::search(Formula, Operand, Same)) {
    Name.SpaceBefore = Match[0].SpaceBefore;
    Formula.insert(Formula.erase(Match.begin(), Match.end()), Name);
    if (Same(Name, Operand[0]))
      break;
  }
}

std::optional<std::int64_t> numberOf(StringRef Text) {
  std::int64_t Number = 0;
  return Text.rtrim("uUlL").getAsInteger(0, Number) ? std::nullopt
                                                    : std::optional(Number);
}

} // namespace pragmatune
