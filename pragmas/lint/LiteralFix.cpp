#include "pragmas/lint/LiteralFix.h"

#include "pragmas/host/Dependencies.h"
#include "pragmas/lower/Terms.h"
#include "runtime/plan/Formula.h"
#include "runtime/space/PlanSpace.h"

using namespace clang;

namespace pragmatune {
namespace {

/// Returns whether A and B agree for each value of T, at the declared sizes.
bool agree(const ReviewedKernel &Kernel, const BoundTunable &T, const Expr &A,
           const Expr &B) try {
  for (Bindings Known : problemsOf(Kernel.Alone, nullptr)) {
    Known.merge(Kernel.Use.Clauses.File.defaults());
    for (const Value &V : ArrayRef(T.Param.Values).take_front(64)) {
      Known[T.Param.Name] = V;
      if (toReal(evaluate(A, Known)) != toReal(evaluate(B, Known)))
        return false;
    }
  }
  return true;
} catch (const Error &) {
  return false;
}

/// Returns how T is written at a literal: by its name if that means T there.
std::string spellAt(const ReviewedKernel &Kernel, const BoundTunable &T,
                    const Token &Literal) {
  const Token Name{Token::Class::Identifier, T.Identifier, Literal.Location};
  const std::optional<Expr> There = Kernel.lower(Name, Literal.Location);
  return There && There->str() == T.Param.Name
             ? T.Identifier
             : fmt::format("/*{}=*/{}{}", T.Identifier,
                           toString(T.Param.Default),
                           literalSuffix(Literal.Text));
}

std::optional<Replacement> follow(const ReviewedKernel &Kernel,
                                  const HostScope &Code, TokenSpan Run,
                                  const Expr &Wanted, const BoundTunable &T) {
  const std::int64_t Old = toInteger(T.Param.Default);
  Tokens Following;
  std::map<FileRange, std::string> Edits;
  for (const auto [I, Word] : llvm::enumerate(Run)) {
    // Without its point, a divisor would round down.
    const std::optional<Value> Number = StringRef(Word.Text).contains('.')
                                            ? std::nullopt
                                            : literalOf(Word.Text);
    const bool IsOneLess = Number == Value(Old - 1) && Old > 2;
    // A literal of a macro's text is not where its location is.
    if ((Number != Value(Old) && !IsOneLess) ||
        spelling(Kernel.parse().lex(Word.Location)) != Word.Text) {
      Following.push_back(Word);
      continue;
    }
    Following.push_back({Token::Class::Identifier, T.Param.Name, Word.Location,
                         true, /*IsMarked=*/true});
    std::string &Text = Edits[Kernel.rangeOf(Word)] = spellAt(Kernel, T, Word);
    if (IsOneLess) {
      llvm::append_values(Following,
                          Token{Token::Class::Punctuation, "-", Word.Location},
                          Token{Token::Class::Number, "1", Word.Location});
      Text += " - 1";
    }
  }
  const std::optional<Expr> Mended = Code.lowerResolved(Following);
  if (Edits.empty() || !Mended || !agree(Kernel, T, *Mended, Wanted) ||
      Edits.begin()->first.File != Edits.rbegin()->first.File)
    return std::nullopt;
  Replacement Whole{Edits.begin()->first};
  const std::string Bytes = Kernel.parse().unit().contents()[Whole.Where.File];
  std::size_t Done = Whole.Where.Offset;
  for (const auto &[Where, Text] : Edits) {
    // A variable of its own may have other uses.
    if (StringRef(Bytes).take_front(Where.Offset).rtrim().ends_with("=") &&
        StringRef(";,").contains(StringRef(Bytes)
                                     .drop_front(Where.Offset + Where.Length)
                                     .ltrim()
                                     .front()) &&
        Text[0] == '/')
      return std::nullopt;
    // After a slash, a mark would open a line comment.
    const bool NeedsSpace = Text[0] == '/' && Bytes[Where.Offset - 1] == '/';
    Whole.Text += Bytes.substr(Done, Where.Offset - Done) +
                  (NeedsSpace ? " " : "") + Text;
    Done = Where.Offset + Where.Length;
  }
  Whole.Where.Length = Done - Whole.Where.Offset;
  return Whole;
}

} // namespace

std::optional<Replacement> followTunable(const ReviewedKernel &Kernel,
                                         const HostScope &Code, TokenSpan Run,
                                         const Expr &Wanted) {
  if (llvm::none_of(
          Run, [](const Token &T) { return T.Kind == Token::Class::Number; }))
    return std::nullopt;
  for (const std::string &Name : Wanted.names())
    if (const BoundTunable *T = Kernel.Use.Clauses.File.tunable(Name);
        T && !T->IsSize && !T->Sites.empty() &&
        T->Param.Name == T->Identifier &&
        std::holds_alternative<std::int64_t>(T->Param.Default))
      if (std::optional<Replacement> Fix =
              follow(Kernel, Code, Run, Wanted, *T))
        return Fix;
  return std::nullopt;
}

} // namespace pragmatune
