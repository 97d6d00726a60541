#include "pragmas/lower/Arguments.h"

#include "pragmas/lower/Fills.h"
#include "pragmas/lower/HostValues.h"
#include "pragmas/lower/Names.h"
#include "pragmas/lower/Reader.h"
#include "pragmas/lower/Stores.h"
#include "pragmas/lower/Terms.h"
#include "runtime/plan/Uses.h"

#include <clang/AST/Attr.h>

#include <filesystem>

using namespace clang;

namespace pragmatune {

ArgumentList::ArgumentList(KernelUse &Use, const FunctionDecl &Default,
                           const std::vector<const Clause *> &Clauses,
                           const Extractor &Cutter)
    : Use(Use), Types(Use, Default), Clauses(Clauses), Cutter(Cutter) {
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
  File.attempt([&] { giveDefaults(); });
  File.attempt([&] { addUsedSymbols(); });
}

bool ArgumentList::isDriven(const Entry &E) const {
  return E.Lowered.How != Passing::Local && isa<ParmVarDecl>(E.Node) &&
         llvm::any_of(Clauses, [](const Clause *C) {
           return C->Kind == ClauseKind::Driver;
         });
}

TokenSpan ArgumentList::keep(SourceRange Range) {
  return Kept.emplace_back(Use.Clauses.parse().lex(Range));
}

ArgumentList::Entry *ArgumentList::entryNamed(const std::string &Name) {
  const auto Found = llvm::find_if(Entries, [&](const Entry &E) {
    return abbreviates(Name, E.Lowered.Name);
  });
  return Found == Entries.end() ? nullptr : &*Found;
}

ArgumentList::Entry &ArgumentList::findRoot(const Token &Name) {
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

/// Returns the name of the argument, and the path inside it.
static std::pair<Token, Token> splitPath(const Token &Name) {
  std::pair Parts(Name, Name);
  Parts.first.Text = Name.Text.substr(0, Name.Text.find_first_of(".["));
  Parts.second.Text.erase(0, Parts.first.Text.size());
  return Parts;
}

/// A name with a path is that of a buffer inside an argument.
ArgumentList::Entry &ArgumentList::find(const Token &Name) {
  if (Entry *Known = entryNamed(Name.Text))
    return *Known;
  const auto [RootName, Path] = splitPath(Name);
  Entry &Root = findRoot(RootName);
  if (Path.Text.empty() || Root.Broken)
    return Root;
  Root.Broken = true;
  const InnerMember Inner =
      blame(Name.Location, [&] { return memberOf(*Root.Node, Path.Text); });
  if (!Inner.Found.isPointer() && Inner.Found.Path.empty())
    reject(Name.Location, "a buffer has one size; multiply the extents");
  if (!Inner.Found.isPointer())
    reject(Name.Location, "'{}' is not a pointer", Name.Text);
  Root.Broken = false;
  if (Inner.ParentLength > 0)
    find({Name.Kind, RootName.Text + Path.Text.substr(0, Inner.ParentLength),
          Name.Location});
  const auto *Formal = dyn_cast<ParmVarDecl>(Root.Node);
  const Declarations &Index = Use.Clauses.parse().declarations();
  return Entries.emplace_back(Entry{
      Formal
          ? Types.parameter(Formal->getFunctionScopeIndex(), Path)
          : Types.symbol(*Index.named("::" + Root.Lowered.Name, isSymbol).at(0),
                         Path)});
}

void ArgumentList::give(const ClauseItem &Given, SourceLocation Where) {
  const auto [RootName, Path] = splitPath(Given.Name);
  Entry &Root = findRoot(RootName);
  if (isDriven(Root))
    reject(Given.Name.Location, "the driver passes '{}'", RootName.Text);
  // `s.count = 4` sets one member of a struct.
  bool IsMember = false;
  if (!Path.Text.empty() && Given.Count.empty() && !Given.Value.empty())
    Root.Shape.forEach([&](const Member &Part, std::size_t FirstLane) {
      if (Part.Path == Path.Text && !Part.isPointer() &&
          !std::exchange(IsMember, true)) {
        Root.Where = Where;
        initialise(Root, Part, FirstLane, Given.Value);
      }
    });
  if (!IsMember)
    assign(find(Given.Name), Given, Where);
}

void ArgumentList::assign(Entry &E, const ClauseItem &Given,
                          SourceLocation Where) {
  if (E.Given && !E.IsDefault && !E.Broken)
    reject(Given.Name.Location, "'{}' is given twice", Given.Name.Text);
  E.Given = Given;
  E.IsDefault = false;
  E.Where = Where;
  if (E.Broken || Given.Value.empty())
    return;
  E.Broken = true;
  const bool Single =
      E.Lowered.How == Passing::ByValue ||
      (E.Lowered.How == Passing::Symbol && !E.Type->isArrayType());
  if (Single && !E.Shape.Parts.empty() &&
      isHostCall(Use.Clauses.at(Where), Given.Value))
    E.Call = Given.Value;
  else if (!E.Shape.Parts.empty() && initialiser(Given.Value))
    initialise(E, E.Shape, 0, Given.Value);
  else
    E.Lanes = {Given.Value};
  if (Single && E.Shape.Parts.empty())
    Use.Clauses.Names.try_emplace(
        Given.Name.Text, Local{.Written = Given.Value, .Type = E.Type});
  E.Broken = false;
}

/// Gives Value to one Part of E. The first call gives E's members their
/// defaults.
void ArgumentList::initialise(Entry &E, const Member &Part,
                              std::size_t FirstLane, TokenSpan Value) {
  const auto Share = [&](const Member &Into, std::size_t First, TokenSpan Run) {
    distribute(Into, Run, MutableArrayRef(E.Lanes).slice(First, Into.Lanes),
               [&](const Member &Each, TokenSpan Whole) {
                 return takeWhole(E, Each, Whole);
               });
  };
  // The default of a struct goes over those of its members.
  const std::function<void(const Member &, std::size_t)> ShareDefaults =
      [&](const Member &Each, std::size_t First) {
        for (std::size_t Lane = First; const Member &Inner : Each.Parts) {
          ShareDefaults(Inner, Lane);
          Lane += Inner.Lanes;
        }
        if (Each.Default.isValid() && !Each.isPointer())
          if (const TokenSpan Written = keep(Each.Default); !Written.empty())
            Share(Each, First, Written);
      };
  if (!std::exchange(E.IsInitialised, true)) {
    E.Lanes.assign(E.Shape.Lanes, {});
    ShareDefaults(E.Shape, 0);
  }
  if (!Value.empty())
    Share(Part, FirstLane, Value);
  if (E.Lowered.How == Passing::ByValue ||
      (E.Lowered.How == Passing::Symbol && !E.Type->isArrayType()))
    nameLanes(Use.Clauses.Names, bareName(E.Lowered.Name), E.Shape, E.Lanes);
}

/// Pointers, and structs that a host function makes, are arguments of their
/// own.
bool ArgumentList::takeWhole(Entry &Whole, const Member &Part,
                             TokenSpan Value) {
  const Token Name{Token::Class::Identifier, Whole.Lowered.Name + Part.Path,
                   Value[0].Location};
  // A later value for a member replaces its default.
  for (Entry &Earlier : Entries)
    if (Earlier.Lowered.Name == Name.Text && !Earlier.Lowered.Parent.empty())
      Earlier.Call = {};
  if (Part.isPointer()) {
    if (!isNull(Value) && spelling(Value) != "0")
      assign(find(Name), {Name, {}, Value}, Whole.Where);
    return true;
  }
  if (Part.Parts.empty() || !isHostCall(Use.Clauses.at(Whole.Where), Value))
    return false;
  addComputed(Whole, Part, Value);
  return true;
}

ArgumentList::Entry &ArgumentList::addComputed(Entry &Whole, const Member &Part,
                                               TokenSpan Call) {
  Entry &E = Entries.emplace_back();
  E.Node = Whole.Node;
  E.Type = Part.Type;
  E.Where = Whole.Where;
  E.Call = Call;
  E.Lowered = {
      .Name = Whole.Lowered.Name + Part.Path,
      .Types = {layoutOf(Part.Type, Use.Clauses.parse().context()).Type},
      .Parent = Whole.Lowered.Name,
      .Offset = Part.Offset};
  return E;
}

/// A size, a `let` or a tunable of a parameter's name goes before its default.
void ArgumentList::giveDefaults() {
  const Scope &S = Use.Clauses;
  for (std::size_t I = 0; I < Entries.size(); ++I) {
    Entry &E = Entries[I];
    const auto *Formal = dyn_cast<ParmVarDecl>(E.Node);
    if (E.Given || E.Broken || E.IsInitialised || !E.Lowered.Parent.empty())
      continue;
    const Token Name{Token::Class::Identifier, E.Lowered.Name,
                     Use.Written.Location};
    const bool HasMembers = llvm::any_of(Entries, [&](const Entry &Part) {
      return Part.Lowered.Parent == Name.Text && !Name.Text.empty();
    });
    const Meaning M = Name.Text.empty() ? Meaning() : lookUp(S, Name);
    TokenSpan Default;
    if (Formal && Formal->hasDefaultArg() && !S.Names.contains(Name.Text) &&
        !M.Let && !M.Tuned)
      Default = keep(Formal->getDefaultArgRange());
    Default = Default.drop_front(!Default.empty() && Default[0] == "=");
    const bool IsEmptyStruct = Default.size() > 2 && Default.back() == ")" &&
                               Default.drop_back().back() == "(" &&
                               !E.Shape.Parts.empty() &&
                               !isHostCall(S, Default);
    E.Where = S.Where;
    if (!Default.empty() && !IsEmptyStruct)
      assign(E, {Name, {}, Default}, S.Where);
    else if (IsEmptyStruct || (HasMembers && E.Lowered.How != Passing::Buffer))
      initialise(E, E.Shape, 0, {});
    E.IsDefault = !Default.empty();
  }
}

/// An application's call is held against these too.
void ArgumentList::addNullMembers() {
  for (std::size_t I = 0; I < Entries.size(); ++I) {
    const Entry &Whole = Entries[I];
    if (Whole.Broken || isDriven(Whole) || Whole.Lowered.IsNull)
      continue;
    Whole.Shape.forEach([&](const Member &Part, std::size_t) {
      if (!Part.isPointer() || llvm::any_of(Entries, [&](const Entry &E) {
            return E.Lowered.Parent == Whole.Lowered.Name &&
                   E.Lowered.Offset == Part.Offset;
          }))
        return;
      Entry &E = Entries.emplace_back();
      E.Node = Whole.Node;
      E.Type = Part.Type;
      E.Lowered = {.Name = Whole.Lowered.Name +
                           (Part.Path.empty() ? "[0]" : Part.Path),
                   .How = Passing::Buffer,
                   .Types = {{"char", 1, {{.Kind = Scalar::Int8}}}},
                   .Count = "0",
                   .IsNull = true,
                   .Parent = Whole.Lowered.Name,
                   .Offset = Part.Offset};
    });
  }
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
  const TokenSpan Whole = E.Given ? E.Given->Value : TokenSpan();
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
  if (Items && !Items->empty() && A.How != Passing::ByValue) {
    A.Fill = {listFill(S, *Items).str()};
    return;
  }
  for (const auto [Index, Lane] : llvm::enumerate(E.Lanes))
    try {
      A.Fill.push_back(laneFill(S, withoutBrackets(Lane)).str());
    } catch (const SourceError &) {
      // What an expression cannot say is left to the host.
      if (A.How == Passing::Buffer || !isHostCall(S, Lane))
        throw;
      if (!E.IsInitialised) {
        A.Computed = lowerHostCall(S, Cutter, Lane, E.Shape.Type, HostCode);
        return;
      }
      A.Fill.emplace_back("0");
      E.Shape.forEach([&](const Member &Part, std::size_t First) {
        if (First == Index && Part.Lanes == 1 && Part.Parts.empty())
          addComputed(E, Part, Lane);
      });
    }
}

/// Returns whether E is a pointer that is null, or that is another buffer.
bool ArgumentList::completePointer(Entry &E) {
  Argument &A = E.Lowered;
  if (A.How != Passing::Buffer || !E.Given || E.Given->Value.empty())
    return false;
  TokenSpan Value = E.Given->Value;
  const SourceLocation Where = Value[0].Location;
  const bool HasCount = !E.Given->Count.empty();
  if (HasCount ? Value.size() == 1 && isNull(Value)
               : isNull(Value) || (E.IsDefault && spelling(Value) == "0")) {
    if (HasCount || A.Use == Role::Out || A.Use == Role::Scratch)
      reject(Where, "'{}' is null, so it has no {}", A.Name,
             HasCount ? "size" : "part in 'out' or 'scratch'");
    A.IsNull = true;
    A.Count = "0";
    A.Use = Role::In;
    A.GetsResults = false;
    return true;
  }
  const std::optional<Token> Name = takePath(Value);
  Entry *Other = Name && Value.empty() ? entryNamed(Name->Text) : nullptr;
  if (!Other || Other->Lowered.How != Passing::Buffer)
    return false;
  if (HasCount)
    reject(Where,
           "'{0}' is the buffer '{1}', so it has no size of its own; "
           "write '{0} = {1}'",
           A.Name, Name->Text);
  if (!Other->Given || Other->Given->Count.empty())
    reject(Where, "'{}' needs a size before another can be the same buffer",
           Name->Text);
  Aliases.emplace_back(&E, Other);
  return true;
}

/// The first of the arguments that are one buffer stands for it.
void ArgumentList::joinAliases() {
  for (const auto [Alias, Buffer] : Aliases) {
    Argument &A = Alias->Lowered;
    const Argument &Other = Buffer->Lowered;
    if (Other.Count.empty())
      continue;
    const std::size_t Own = A.Types.back().Size,
                      Theirs = Other.Types.back().Size;
    A.Count = Own == Theirs
                  ? Other.Count
                  : fmt::format("({}) * {} / {}", Other.Count, Theirs, Own);
    if (A.Use != Role::Out &&
        haveOneLayout(A.Types.back(), Other.Types.back())) {
      A.Fill = Other.Fill;
      A.File = Other.File;
    }
  }
}

void ArgumentList::addExpectation(const ClauseItem &Stated,
                                  SourceLocation Where) {
  Entry &E = find(Stated.Name);
  if (isDriven(E))
    reject(Stated.Name.Location, "the driver says what to compare");
  if (E.Broken)
    return;
  Argument &A = E.Lowered;
  if (A.How != Passing::Buffer || A.Use == Role::In || A.Use == Role::Scratch)
    reject(Stated.Name.Location,
           "'{}' is no output, so nothing can be expected of it",
           Stated.Name.Text);
  if (hasExpectation(A))
    reject(Stated.Name.Location, "'{}' is expected twice", Stated.Name.Text);
  Entry Answer{{{.How = Passing::Buffer}, E.Node, E.Shape, E.Type}};
  assign(Answer, Stated, Where);
  Scope S = Use.Clauses.at(Where);
  S.BuiltIn = "i";
  fill(Answer, S);
  A.ExpectedFill = Answer.Lowered.Fill;
  A.ExpectedFile = Answer.Lowered.File;
}

void ArgumentList::complete(Entry &E) {
  Argument &A = E.Lowered;
  Scope S = Use.Clauses.at(E.Where.isValid() ? E.Where : Use.Clauses.Where);
  const ClauseItem Given = E.Given.value_or(ClauseItem());
  if (!E.Call.empty())
    A.Computed = lowerHostCall(S, Cutter, E.Call, E.Type, HostCode);
  if (!E.Call.empty() && A.How == Passing::Symbol)
    A.Count = "1";
  if (!E.Call.empty() || (!A.Parent.empty() && A.How == Passing::ByValue) ||
      completePointer(E))
    return;
  if (!A.Parent.empty() && S.File.dialect() == Language::OpenCL)
    reject(Given.Name.Location,
           "in OpenCL, a buffer has to be a parameter of its own");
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
  if (!Given.Value.empty() || E.IsInitialised)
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
               (I.Count.empty() && splitPath(I.Name).first != E.Lowered.Name &&
                Names(I.Value));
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
  Model &File = Use.Clauses.File;
  // Completing an entry may add others.
  for (std::size_t I = 0; I < Entries.size() && Whole; ++I)
    if (Entry &E = Entries[I]; !E.Broken && (!isDriven(E) || E.IsDefault))
      File.attempt([&] { blame(Use.Written.Location, [&] { complete(E); }); });
  joinAliases();
  for (const Clause *C : Clauses)
    for (const ClauseItem &Stated : C->Items)
      if (C->Kind == ClauseKind::Expect && Whole)
        File.attempt([&] { addExpectation(Stated, C->Parent->Begin); });
  addNullMembers();

  std::vector<Argument> Result;
  for (Entry &E : Entries) {
    if (!E.Lowered.Parent.empty() && E.Lowered.How == Passing::ByValue &&
        E.Call.empty())
      continue;
    E.Lowered.ShapesLaunch =
        E.Lowered.How == Passing::ByValue && shapesLaunch(E);
    if (E.Lowered.How == Passing::ByValue && !E.Lowered.ShapesLaunch &&
        !E.Lowered.Fill.empty())
      narrowFills(Use.Clauses.File, E.Lowered);
    Result.push_back(E.Lowered);
  }
  std::ranges::stable_partition(
      Result, [](const Argument &A) { return A.Parent.empty(); });
  for (const auto [Alias, Buffer] : Aliases)
    joinBuffers(Result, Alias->Lowered.Name, Buffer->Lowered.Name);
  return Result;
}

std::map<std::string, QualType> ArgumentList::types() const {
  std::map<std::string, QualType> Found;
  for (const Entry &E : Entries)
    Found[E.Lowered.Name] = E.Type;
  return Found;
}

std::vector<const VarDecl *> ArgumentList::symbols() const {
  std::vector<const VarDecl *> Found;
  for (const Entry &E : Entries)
    if (E.Lowered.How == Passing::Symbol)
      Found.push_back(E.Node);
  return Found;
}

} // namespace pragmatune
