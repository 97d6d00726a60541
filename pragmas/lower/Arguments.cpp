#include "pragmas/lower/Arguments.h"

#include "pragmas/lower/Names.h"
#include "pragmas/lower/Reader.h"
#include "pragmas/lower/Stores.h"
#include "pragmas/lower/Terms.h"

#include <clang/AST/Attr.h>

#include <filesystem>

using namespace clang;

namespace pragmatune {
namespace {

/// What is between the brackets of `Name(...)`, if Run is that.
std::optional<TokenSpan> callTo(std::string_view Name, TokenSpan Run) {
  if (Run.size() > 2 && Run[0] == Name && Run[1] == "(" &&
      closingBracket(Run, 1) == Run.size() - 1)
    return Run.drop_front(2).drop_back();
  return std::nullopt;
}

/// The items of `{a, b}`, `T{a, b}`, `(T){a, b}`, `(float2)(a, b)` or
/// `make_float2(a, b)`.
std::optional<std::vector<TokenSpan>> initialiser(TokenSpan Run) {
  const bool Makes = Run[0].Text.starts_with("make_") || Run[0] == "dim3";
  const bool Casts = Run[0] == "(";
  if (Casts)
    Run = Run.drop_front(std::min(closingBracket(Run, 0) + 1, Run.size()));
  else
    takeName(Run);
  if (Run.empty() || closingBracket(Run, 0) != Run.size() - 1 || Run.size() < 2)
    return std::nullopt;
  TokenSpan Inner = Run.drop_front().drop_back();
  if (Run[0] != "{" && !Makes && !(Casts && split(Inner, ",").size() > 1))
    return std::nullopt;
  Inner = Inner.drop_back(!Inner.empty() && Inner.back() == ",");
  return Inner.empty() ? std::vector<TokenSpan>()
                       : commaList(Inner, Run[0].Location);
}

std::size_t partNamed(const Member &Shape, const Token &Name) {
  std::vector<std::string> Names;
  for (const Member &Part : Shape.Parts) {
    if (Name == Part.Name)
      return Names.size();
    Names.push_back(Part.Name);
  }
  throw misspelt(Name, "unknown member '" + Name.Text + "'", Names);
}

/// Shares Run out among the Lanes of Shape. Run may start with designators.
void distribute(const Member &Shape, TokenSpan Run,
                MutableArrayRef<TokenSpan> Lanes) {
  const auto Assign = [&](std::size_t Index, TokenSpan Value) {
    if (Index >= Shape.Parts.size())
      reject(Value[0].Location, "there are more values than members");
    std::size_t First = 0;
    for (const Member &Before : ArrayRef(Shape.Parts).take_front(Index))
      First += Before.Lanes;
    distribute(Shape.Parts[Index], Value,
               Lanes.slice(First, Shape.Parts[Index].Lanes));
  };
  const auto Designate = [&](TokenSpan Item) {
    if (Item.size() < 4 || (Item[2] != "=" && Item[2] != "."))
      reject(Item[0].Location, "expected '.member = value'");
    const std::size_t Index = partNamed(Shape, Item[1]);
    Assign(Index, Item.drop_front(Item[2] == "=" ? 3 : 2));
    return Index;
  };
  if (Run[0] == ".") {
    Designate(Run);
  } else if (const auto Items = initialiser(Run); !Items) {
    llvm::fill(Lanes, Run);
  } else if (Shape.Parts.empty() && Items->size() == 1) {
    llvm::fill(Lanes, Items->front());
  } else {
    std::size_t Next = 0;
    for (const TokenSpan Item : *Items)
      if (Item[0] == ".")
        Next = Designate(Item) + 1;
      else
        Assign(Next++, Item);
  }
}

/// Makes `p.count` a name, for sizes.
void nameLanes(Locals &Names, const std::string &Path, const Member &Shape,
               ArrayRef<TokenSpan> Lanes) {
  if (Shape.Parts.empty() && !Lanes.empty())
    Names.try_emplace(Path, Lanes[0].empty() ? Local{integer(0)}
                                             : Local{.Written = Lanes[0]});
  for (const Member &Part : Shape.Parts) {
    if (!Part.Name.empty())
      nameLanes(Names, Path + "." + Part.Name, Part, Lanes);
    Lanes = Lanes.drop_front(Part.Lanes);
  }
}

Expr laneFill(const Scope &S, TokenSpan Run) {
  if (Run.empty())
    return integer(0);
  const std::optional<TokenSpan> Inner = callTo("random", Run);
  if (!Inner)
    return lowerChecked(S, Run);
  const std::vector<TokenSpan> Ends = commaList(*Inner, Run[0].Location);
  if (Ends.size() != 2)
    reject(Run[0].Location, "'random' takes two ends, as in 'random(0, 1)'");
  Scope Fixed = S;
  Fixed.BuiltIn.clear();
  const Expr Low = lowerChecked(Fixed, Ends[0]),
             High = lowerChecked(Fixed, Ends[1]);
  if (isLiteral(fold(Op::Greater, {Low, High}), true))
    reject(Run[0].Location, "the ends of 'random' are the wrong way round");
  return Expr::apply(Op::Random, {Low, High});
}

/// The items in order, and then zeros, as in C.
Expr listFill(const Scope &S, const std::vector<TokenSpan> &Items) {
  std::vector<Expr> Table = {Expr::name("i")};
  for (const TokenSpan Item : Items)
    llvm::append_values(Table, integer(Table.size() / 2),
                        lowerChecked(S, Item));
  return Expr::apply(Op::Conditional,
                     {Expr::apply(Op::Less, {Table[0], integer(Items.size())}),
                      Expr::apply(Op::Match, Table), integer(0)});
}

} // namespace

ArgumentList::ArgumentList(KernelUse &Use, const FunctionDecl &Default,
                           const std::vector<const Clause *> &Clauses)
    : Use(Use), Types(Use, Default), Clauses(Clauses) {
  Model &File = Use.Clauses.File;
  for (const ParmVarDecl *Formal : Default.parameters()) {
    Entry &E = Entries.emplace_back();
    E.Node = Formal;
    E.Lowered.Name = Formal->getNameAsString();
    E.Broken = !File.attempt([&] {
      static_cast<Slot &>(E) = Types.parameter(Entries.size() - 1);
      E.Lowered.GetsResults = E.Lowered.Use == Role::InOut &&
                              storesResults(Default, Entries.size() - 1);
      if (handleOf(Formal->getType()) && !isDriven(E))
        reject(Formal->getLocation(),
               "cannot launch '{}' with '{}': textures, surfaces, images and "
               "samplers need a 'driver'",
               Use.Name, E.Lowered.Name);
    });
  }
  for (const ClauseKind Kind :
       {ClauseKind::Args, ClauseKind::Out, ClauseKind::Scratch})
    for (const Clause *C : Clauses)
      for (const ClauseItem &I : C->Items)
        if (C->Kind == Kind)
          File.attempt([&] {
            if (Kind == ClauseKind::Args)
              give(I, C->Parent->Begin);
            else
              setRole(I.Name,
                      Kind == ClauseKind::Out ? Role::Out : Role::Scratch);
          });
  File.attempt([&] { addUsedSymbols(); });
}

bool ArgumentList::isDriven(const Entry &E) const {
  return E.Lowered.How != Passing::Local && E.Lowered.How != Passing::Symbol &&
         llvm::any_of(Clauses, [](const Clause *C) {
           return C->Kind == ClauseKind::Driver;
         });
}

ArgumentList::Entry &ArgumentList::find(const Token &Name) {
  std::vector<std::string> Names;
  for (Entry &E : Entries) {
    if (abbreviates(Name.Text, E.Lowered.Name))
      return E;
    Names.push_back(E.Lowered.Name);
  }
  const Declarations &Index = Use.Clauses.parse().declarations();
  if (const Declaration *Symbol =
          Index.nearest(Name.Text, Use.Function->getLocation(), isSymbol))
    return Entries.emplace_back(Entry{Types.symbol(*Symbol)});
  llvm::append_range(Names, Index.names(isSymbol));
  SourceError M = misspelt(
      Name, fmt::format("'{}' has no argument '{}'", Use.Name, Name.Text),
      Names);
  // The argument that was meant is not missing too.
  for (Entry &E : Entries)
    E.Broken |= E.Lowered.Name == M.Fix.CodeToInsert;
  throw M;
}

void ArgumentList::give(const ClauseItem &Given, SourceLocation Where) {
  Entry &E = find(Given.Name);
  if (isDriven(E))
    reject(Given.Name.Location, "the driver passes '{}'", Given.Name.Text);
  if (E.Given)
    reject(Given.Name.Location, "'{}' is given twice", Given.Name.Text);
  E.Given = &Given;
  E.Where = Where;
  if (E.Broken || Given.Value.empty())
    return;
  E.Broken = true;
  const bool Single =
      E.Lowered.How == Passing::ByValue ||
      (E.Lowered.How == Passing::Symbol && !E.Node->getType()->isArrayType());
  E.Lanes = {Given.Value};
  if (!E.Shape.Parts.empty() && initialiser(Given.Value)) {
    E.Lanes.assign(E.Shape.Lanes, {});
    distribute(E.Shape, Given.Value, E.Lanes);
    if (Single)
      nameLanes(Use.Clauses.Names, Given.Name.Text, E.Shape, E.Lanes);
  } else if (Single && E.Shape.Parts.empty()) {
    Use.Clauses.Names.try_emplace(
        Given.Name.Text,
        Local{.Written = Given.Value, .Type = E.Node->getType()});
  }
  E.Broken = false;
}

void ArgumentList::setRole(const Token &Name, Role Wanted) {
  Entry &E = find(Name);
  if (isDriven(E))
    reject(Name.Location, "the driver says what to compare");
  if (E.Broken)
    return;
  if (E.Lowered.How != Passing::Buffer)
    reject(Name.Location, "'{}' is not a buffer in global memory", Name.Text);
  if (E.Lowered.Use == Role::In)
    reject(Name.Location, "'{}' points to const, so the kernel cannot write it",
           Name.Text);
  if (E.Lowered.Use != Role::InOut && E.Lowered.Use != Wanted)
    reject(Name.Location, "'{}' is in both 'out' and 'scratch'", Name.Text);
  E.Lowered.Use = Wanted;
}

/// Left alone, `__constant__` memory has zeros verified against zeros.
void ArgumentList::addUsedSymbols() {
  Model &File = Use.Clauses.File;
  const auto Symbols = File.parse().declarations().all(isSymbol);
  if (Symbols.empty())
    return;
  const SourceRange Body = Use.Function->getBody()->getSourceRange();
  const Reach Reached = reach(File, File.parse().lex(Body), Body.getEnd());
  for (const Declaration *D : Symbols) {
    const auto &Variable = cast<VarDecl>(*D->Node);
    const clang::Expr *Init = Variable.getInit();
    if (!Variable.hasAttr<CUDAConstantAttr>() ||
        (Init && Init->getEndLoc() != Variable.getLocation()) ||
        !Reached.Words.contains(Variable.getNameAsString()) ||
        llvm::any_of(Entries, [&](const Entry &E) {
          return E.Lowered.Name == D->QualifiedName;
        }))
      continue;
    // Random integers may be sizes or indices.
    if (Variable.getType()->isConstantArrayType() &&
        Variable.getASTContext()
            .getBaseElementType(Variable.getType())
            ->isRealFloatingType())
      Entries.push_back({Types.symbol(*D)});
    else
      File.warn({Use.Written.Location,
                 fmt::format("'{}' reads the __constant__ '{}', which stays "
                             "zero; give it a value in 'args'",
                             Use.Name, D->QualifiedName)});
  }
}

void ArgumentList::rejectMissing(const Entry &E) const {
  const std::string &Name = E.Lowered.Name;
  if (Name.empty())
    reject(E.Node->getLocation(), "this parameter needs a name, for 'args'");
  const bool IsValue = E.Lowered.How == Passing::ByValue;
  const auto Size = llvm::find_if(Clauses, [](const Clause *C) {
    return C->Kind == ClauseKind::Problem && C->Items.size() == 1;
  });
  const std::string Suffix =
      IsValue ? " = VALUE"
              : "[" +
                    (Size == Clauses.end() ? "COUNT"
                                           : (*Size)->Items[0].Name.Text) +
                    "]";
  SourceError M{E.Given ? E.Given->Name.Location : Use.Written.Location,
                fmt::format("the {} '{}' needs a {}, as in 'args({}{})'",
                            IsValue ? "argument" : "buffer", Name,
                            IsValue ? "value" : "size", Name, Suffix)};
  const auto After = [](const Token &T) {
    return T.Location.getLocWithOffset(T.Text.size());
  };
  if (E.Given) {
    M.Fix = FixItHint::CreateInsertion(After(E.Given->Name), Suffix);
  } else {
    const Clause &Kernel = Use.Clauses.File.File.Clauses[*Use.Clauses.Kernel];
    M.Fix = FixItHint::CreateInsertion(After(Kernel.Parent->Body.back()),
                                       " args(" + Name + Suffix + ")");
    M.NoteLocation = E.Node->getLocation();
    M.Note = "declared here";
  }
  throw M;
}

void ArgumentList::fill(Entry &E, const Scope &S) {
  Argument &A = E.Lowered;
  const TokenSpan Whole = E.Given->Value;
  if (A.How == Passing::Local)
    reject(Whole[0].Location, "__local memory cannot be filled");
  if (const std::optional<TokenSpan> Inner = callTo("file", Whole)) {
    namespace fs = std::filesystem;
    const fs::path Folder =
        fs::path(S.parse().place(S.Where).File).parent_path();
    A.File =
        (Folder / fileName(Inner->empty() ? Whole : *Inner)).lexically_normal();
    if (std::error_code Missing; !fs::is_regular_file(A.File, Missing))
      reject(Inner->front().Location, "there is no file '{}'", A.File);
    return;
  }
  const auto Items = E.Shape.Parts.empty() ? initialiser(Whole) : std::nullopt;
  if (Items && !Items->empty() && A.How != Passing::ByValue)
    A.Fill = {listFill(S, *Items).str()};
  else
    for (const TokenSpan Lane : E.Lanes)
      A.Fill.push_back(laneFill(S, withoutBrackets(Lane)).str());
}

void ArgumentList::complete(Entry &E) {
  Argument &A = E.Lowered;
  Scope S = Use.Clauses.at(E.Given ? E.Where : Use.Clauses.Where);
  const ClauseItem Given = E.Given ? *E.Given : ClauseItem();
  if (A.How == Passing::ByValue && !Given.Count.empty())
    reject(Given.Count[0].Location, "'{}' is not a pointer, so it has no size",
           A.Name);
  if (!Given.Count.empty())
    A.Count = lowerChecked(S, Given.Count, Wanted::Integer).str();
  else if (A.How == Passing::Symbol)
    A.Count = elementCount(S.inSource(E.Node->getLocation()), *E.Node).str();
  else if (A.How != Passing::ByValue)
    rejectMissing(E);
  if (A.Count.starts_with('-') && isLiteral(Expr::parse(A.Count).operands()[0]))
    reject(Given.Count[0].Location, "the size of '{}' is {}", A.Name, A.Count);

  if (A.How != Passing::ByValue)
    S.BuiltIn = "i";
  if (const auto Own = S.Names.find(A.Name);
      Own != S.Names.end() && !Own->second.Lowered)
    S.Names.erase(Own);
  if (!Given.Value.empty())
    return fill(E, S);
  if (A.How != Passing::ByValue)
    return;
  const Token Name{Token::Class::Identifier, A.Name, Use.Written.Location};
  const Meaning M = lookUp(S, Name);
  if (!S.Names.contains(A.Name) && !M.Let && !M.Tuned)
    rejectMissing(E);
  A.Fill = {lowerChecked(S, Name).str()};
}

/// Another value or a `let` that names it may be what a count uses.
bool ArgumentList::shapesLaunch(const Entry &E) const {
  const auto Names = [&](TokenSpan Run) {
    return llvm::is_contained(Run, E.Lowered.Name);
  };
  return llvm::any_of(Use.Clauses.File.File.Clauses, [&](const Clause &C) {
    const bool Own = llvm::is_contained(Clauses, &C);
    if (C.Kind == ClauseKind::Let || (Own && C.Kind == ClauseKind::Args))
      return llvm::any_of(C.Items, [&](const ClauseItem &I) {
        return Names(I.Count) ||
               (I.Count.empty() && I.Name != E.Lowered.Name && Names(I.Value));
      });
    return Own &&
           llvm::is_contained({ClauseKind::Block, ClauseKind::Grid,
                               ClauseKind::Threads, ClauseKind::Shared},
                              C.Kind) &&
           llvm::any_of(C.Operands, Names);
  });
}

std::vector<Argument> ArgumentList::lower() {
  const bool Whole =
      llvm::none_of(Clauses, [](const Clause *C) { return C->Broken; });
  std::vector<Argument> Result;
  for (Entry &E : Entries) {
    if (!E.Broken && Whole && !isDriven(E))
      Use.Clauses.File.attempt(
          [&] { blame(Use.Written.Location, [&] { complete(E); }); });
    E.Lowered.ShapesLaunch =
        E.Lowered.How == Passing::ByValue && shapesLaunch(E);
    Result.push_back(E.Lowered);
  }
  return Result;
}

std::vector<const VarDecl *> ArgumentList::symbols() const {
  std::vector<const VarDecl *> Found;
  for (const Entry &E : Entries)
    if (E.Lowered.How == Passing::Symbol)
      Found.push_back(E.Node);
  return Found;
}

} // namespace pragmatune
