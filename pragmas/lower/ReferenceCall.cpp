#include "pragmas/lower/ReferenceCall.h"

#include "pragmas/lower/Fills.h"
#include "pragmas/lower/Reader.h"

using namespace clang;

namespace pragmatune {
namespace {

ElementType numberType(Scalar Kind) {
  // In the order of Scalar.
  constexpr std::size_t Sizes[] = {1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 8};
  return {"number", Sizes[static_cast<int>(Kind)], {{.Kind = Kind}}};
}

bool nameOneKernel(const ClauseItem &A, const ClauseItem &B) {
  return bareName(A.Name.Text) == bareName(B.Name.Text) &&
         spelling(A.Value) == spelling(B.Value);
}

} // namespace

ReferenceArguments
lowerReferenceCall(const Scope &S, const std::vector<TokenSpan> &Call,
                   const Launch &L,
                   const std::map<std::string, QualType> &Types) {
  const ASTContext &Context = S.parse().context();
  ReferenceArguments Result;
  for (const TokenSpan Run : Call) {
    GivenArgument &Given =
        Result.Given.emplace_back(GivenArgument{spelling(Run)});
    Argument &Lowered = Result.Lowered.emplace_back(
        Argument{.Name = Given.Text, .Types = {numberType(Scalar::Int64)}});
    TokenSpan Rest = Run;
    const std::optional<Token> Name = takePath(Rest);
    const auto Ours = llvm::find_if(L.Arguments, [&](const Argument &A) {
      return Name && Rest.empty() && abbreviates(Name->Text, A.Name);
    });
    if (isNull(Run)) {
      Lowered.IsNull = true;
    } else if (Ours != L.Arguments.end()) {
      Lowered.SameAs = Ours->Name;
      Given.Type = Types.at(Ours->Name);
    } else {
      const Expr Number = lowerChecked(S, Run);
      const bool IsReal = isRealValued(S.File, Number);
      Lowered.Fill = {Number.str()};
      Lowered.Types = {numberType(IsReal ? Scalar::Double : Scalar::Int64)};
      Given.Type = IsReal ? Context.DoubleTy : Context.LongTy;
      Given.IsNumber = true;
    }
  }
  return Result;
}

void convertNumbers(Reference &Answer, const ExtractedReference &Found) {
  for (const auto [A, Formal] : llvm::zip(Answer.Arguments, Found.Parameters))
    if (!A.Fill.empty() && !Answer.OnHost)
      A.Types = {numberType(Formal.second.value_or(
          A.Types[0].Fields[0].Kind == Scalar::Double ? Scalar::Float
                                                      : Scalar::Int32))};
}

void addReferenceGeometry(const Scope &S, const ClauseItem &Named,
                          const ExtractedReference &Found, Launch &L) {
  const std::vector<Clause> &Clauses = S.File.File.Clauses;
  const auto Own = llvm::find_if(Clauses, [&](const Clause &C) {
    return C.Kind == ClauseKind::Kernel && !C.Broken && C.Kernel != S.Kernel &&
           nameOneKernel(C.Items[0], Named);
  });
  Reference &Answer = L.Answer;
  if (Own == Clauses.end() || Answer.OnHost)
    return;

  // Its clauses name its parameters, which have the values that we pass.
  Scope Theirs = S;
  for (const auto [Formal, Passed] :
       llvm::zip(Found.Parameters,
                 Answer.Arguments.empty() ? L.Arguments : Answer.Arguments)) {
    const Argument &A =
        Answer.Arguments.empty() || Passed.SameAs.empty()
            ? Passed
            : *std::ranges::find(L.Arguments, Passed.SameAs, &Argument::Name);
    if (A.How == Passing::ByValue && A.Fill.size() == 1)
      Theirs.Names[Formal.first] = {Expr::parse(A.Fill[0])};
  }
  // A tunable that its code does not use need not be tuned along with ours.
  std::map<std::string, Expr> Fixed;
  for (const BoundTunable *T : S.File.Tunables)
    if (!T->IsSize && !Found.Tunables.contains(T->Param.Name))
      Fixed.emplace(T->Param.Name, Expr::literal(T->Param.Default));
  for (const Clause &C : Clauses) {
    std::vector<ExprText> Shared;
    std::vector<ExprText> *Into = C.Kind == ClauseKind::Block  ? &Answer.Block
                                  : C.Kind == ClauseKind::Grid ? &Answer.Grid
                                  : C.Kind == ClauseKind::Threads
                                      ? &Answer.Threads
                                  : C.Kind == ClauseKind::Shared ? &Shared
                                                                 : nullptr;
    if (!Into || C.Kernel != Own->Kernel || C.Broken)
      continue;
    Into->clear();
    for (const TokenSpan Run : C.Operands)
      Into->push_back(
          lowerChecked(Theirs.at(C.Parent->Begin), Run, Wanted::Integer)
              .substitute(Fixed)
              .str());
    if (!Shared.empty())
      Answer.DynamicShared = Shared[0];
  }
  if (Answer.Block.empty() || Answer.Grid.empty() == Answer.Threads.empty())
    reject(Own->Items[0].Name.Location,
           "'{}' needs a 'block' clause, and 'grid' or 'threads'",
           Own->Items[0].Name.Text);
}

bool onlyShapesReference(const Model &File, std::size_t Index) {
  const std::vector<Clause> &Clauses = File.File.Clauses;
  return llvm::any_of(Clauses,
                      [&](const Clause &C) {
                        return C.Kind == ClauseKind::Reference && !C.Broken &&
                               C.Kernel != Index &&
                               nameOneKernel(C.Items[0],
                                             Clauses[Index].Items[0]);
                      }) &&
         llvm::none_of(Clauses, [&](const Clause &C) {
           return C.Kernel == Index &&
                  (C.Kind == ClauseKind::Args || C.Kind == ClauseKind::Driver);
         });
}

} // namespace pragmatune
