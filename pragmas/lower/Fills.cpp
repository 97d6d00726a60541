#include "pragmas/lower/Fills.h"

#include "pragmas/lower/Reader.h"
#include "pragmas/lower/Terms.h"
#include "pragmas/parse/Libraries.h"

using namespace clang;

namespace pragmatune {

std::optional<TokenSpan> callTo(std::string_view Name, TokenSpan Run) {
  if (Run.size() > 2 && Run[0] == Name && Run[1] == "(" &&
      closingBracket(Run, 1) == Run.size() - 1)
    return Run.drop_front(2).drop_back();
  return std::nullopt;
}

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

static std::size_t partNamed(const Member &Shape, const Token &Name) {
  std::vector<std::string> Names;
  for (const Member &Part : Shape.Parts) {
    if (Name == Part.Name)
      return Names.size();
    Names.push_back(Part.Name);
  }
  throw misspelt(Name, "unknown member '" + Name.Text + "'", Names);
}

bool isNull(TokenSpan Run) {
  Run = withoutBrackets(Run);
  return Run.empty() ||
         (Run.size() == 1 && isListed(Run[0].Text, "nullptr NULL"));
}

void distribute(const Member &Shape, TokenSpan Run,
                MutableArrayRef<TokenSpan> Lanes, WholeMember TakeWhole) {
  const auto Assign = [&](std::size_t Index, TokenSpan Value) {
    if (Index >= Shape.Parts.size())
      reject(Value[0].Location, "there are more values than members");
    std::size_t First = 0;
    for (const Member &Before : ArrayRef(Shape.Parts).take_front(Index))
      First += Before.Lanes;
    distribute(Shape.Parts[Index], Value,
               Lanes.slice(First, Shape.Parts[Index].Lanes), TakeWhole);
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
  } else if (TakeWhole(Shape, Run)) {
    llvm::fill(Lanes, TokenSpan());
  } else if (const auto Items = initialiser(Run); !Items) {
    llvm::fill(Lanes, Run);
  } else if (Shape.Parts.empty() && Items->size() <= 1) {
    llvm::fill(Lanes, Items->empty() ? TokenSpan() : Items->front());
  } else {
    std::size_t Next = 0;
    for (const TokenSpan Item : *Items)
      if (Item[0] == ".")
        Next = Designate(Item) + 1;
      else
        Assign(Next++, Item);
  }
}

void nameLanes(Locals &Names, const std::string &Path, const Member &Shape,
               ArrayRef<TokenSpan> Lanes) {
  if (Shape.Parts.empty() && Shape.Lanes > 0)
    Names.insert_or_assign(Path, Lanes[0].empty() ? Local{integer(0)}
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

Expr listFill(const Scope &S, const std::vector<TokenSpan> &Items) {
  std::vector<Expr> Table = {Expr::name("i")};
  for (const TokenSpan Item : Items)
    llvm::append_values(Table, integer(Table.size() / 2),
                        lowerChecked(S, Item));
  return Expr::apply(Op::Conditional,
                     {Expr::apply(Op::Less, {Table[0], integer(Items.size())}),
                      Expr::apply(Op::Match, Table), integer(0)});
}

void narrowFills(Model &File, Argument &A) {
  std::vector<Scalar> Kinds;
  for (const Field &F : A.Types[0].Fields)
    Kinds.insert(Kinds.end(), F.Lanes, F.Kind);
  if (A.Types.size() > 1 || Kinds.size() != A.Fill.size())
    return;
  for (const auto [Kind, Text] : llvm::zip(Kinds, A.Fill)) {
    const Expr Fill = Expr::parse(Text);
    if (Kind < Scalar::Int8 || Kind > Scalar::UInt32 || Text == "-1" ||
        Fill.op() == Op::Random ||
        !llvm::all_of(Fill.names(), [&](const std::string &Name) {
          return File.tunable(Name);
        }))
      continue;
    // Each width has a signed kind, and then an unsigned one.
    const int Rank = int(Kind) - int(Scalar::Int8);
    Text = narrow(File, Fill, 8 << (Rank / 2), Rank % 2 == 0).str();
  }
}

} // namespace pragmatune
