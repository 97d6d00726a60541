#include "pragmas/annotate/KernelFacts.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <fmt/format.h>

using namespace clang;

namespace pragmatune {
namespace {

using Kind = FormulaTerm::Kind;
using Use = Knob::Use;

/// The block that is drafted where only the run tells it.
constexpr std::int64_t UsualBlock = 256;

std::optional<std::int64_t> numberOf(StringRef Text) {
  std::int64_t Number = 0;
  return Text.rtrim("uUlL").getAsInteger(0, Number) ? std::nullopt
                                                    : std::optional(Number);
}

/// Returns for each term whether it is part of a divisor.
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

class Gatherer {
public:
  Gatherer(KernelFacts &Facts, HostFormulas &Host, Knobs &Found, bool IsWanted)
      : Facts(Facts), Parse(*Facts.Parse), Kernel(*Facts.Kernel.Declared->Node),
        Host(Host), Found(Found), IsWanted(IsWanted) {}

  void readCode() {
    Facts.Body = tokensOf(Parse, Kernel);
    Facts.Code = Facts.Body;
    std::set<std::string> Words;
    for (std::size_t I = 0; I < Facts.Code.size(); ++I) {
      const Token T = Facts.Code[I];
      if (!T.isIdentifier() || !Words.insert(T.Text).second)
        continue;
      for (const Declaration *D :
           Parse.declarations().named(T.Text, isDeviceFunction))
        if (!isKernel(*D->Node))
          llvm::append_range(Facts.Code, tokensOf(Parse, *D->Node));
      if (const MacroInfo *Macro = Parse.visibleMacro(T.Text, T.Location);
          Macro && Parse.isUsers(Macro->getDefinitionLoc()))
        for (Token Inner : Parse.body(*Macro)) {
          Inner.Location = T.Location;
          Facts.Code.push_back(std::move(Inner));
        }
      reach(T, Use::None);
    }
    for (const ForLoop &Loop : forLoops(Facts.Code))
      reach(Loop.Test, Use::Loop);
    for (TokenSpan Run = Facts.Code; Run.size() > 3; Run = Run.drop_front())
      if (startsWith(Run, "# pragma unroll"))
        reach(Run[3], Use::Unroll);
      else if (startsWith(Run, "__shared__|__local|local"))
        reach(firstExpression(Run), Use::SharedArray);
    if (const auto *Required = Kernel.getAttr<ReqdWorkGroupSizeAttr>()) {
      const Tokens Written = Parse.lex(Required->getRange());
      LaunchFormulas &Launch = Facts.Launches.emplace_back();
      if (startsWith(Written, "reqd_work_group_size ("))
        Launch.Block = Host.axes(inside(Written, 1));
      reach(Written, Use::BlockAxis);
    }
  }

  void readLaunch(const HostLaunch &Written) {
    // What a tunable decides is no size, so the geometry is first read alone.
    Host.forgetPassed();
    LaunchFormulas Launch = geometryOf(Written);
    for (std::size_t Axis = 0; Axis < Launch.Block.size(); ++Axis)
      readBlock(Launch, Axis);
    for (const Terms &Axis : Launch.Grid)
      readGrid(Axis);
    for (const Terms &Given : Launch.TemplateArguments)
      for (const FormulaTerm &T : Given)
        reach(knobOf(T, Found), Use::TemplateArgument);

    const ArrayRef<ParmVarDecl *> Formals = Facts.Kernel.Function->parameters();
    std::vector<Terms> Values(Formals.size());
    for (const auto [Formal, Given, Value] :
         llvm::zip(Formals, Written.Arguments, Values))
      if (!Formal->getType()->isPointerType())
        Value = withoutParentheses(Formal->getType()->isIntegerType()
                                       ? Host.formula(Given)
                                       : Host.realFormula(Given));
    for (const auto [Formal, Given, Value] :
         llvm::zip(Formals, Written.Arguments, Values))
      if (Formal->getType()->isIntegerType() && !noteSizes(Value))
        Host.notePassed(Given, Formal->getNameAsString());
    Launch = geometryOf(Written);
    for (const auto [Formal, Given, Value] :
         llvm::zip(Formals, Written.Arguments, Values))
      if (Formal->getType()->isPointerType())
        noteSizes(Value = Host.allocation(Given));
      else if (Formal->getType()->isIntegerType() && noteSizes(Value))
        Value = withoutParentheses(Host.formula(Given));
    Launch.Arguments = std::move(Values);
    Facts.Launches.push_back(std::move(Launch));
    Host.forgetPassed();
  }

private:
  void reach(Knob *K, Use How) {
    if (!K)
      return;
    Facts.Reached.insert(K);
    if (IsWanted)
      K->reach(How);
  }

  void reach(TokenSpan Run, Use How) {
    for (const Token &T : Run)
      for (Knob *K : Host.constantsIn(T))
        reach(K, How);
  }

  LaunchFormulas geometryOf(const HostLaunch &Written) {
    LaunchFormulas Launch{Written.Caller, Host.axes(Written.Grid),
                          Host.axes(Written.Block)};
    Launch.Shared = withoutParentheses(Host.formula(Written.Shared));
    const TemplateDecl *Template = Kernel.getDescribedTemplate();
    if (Template && Written.TemplateArguments.size() > 2)
      for (const auto [Formal, Given] : llvm::zip(
               *Template->getTemplateParameters(),
               split(Written.TemplateArguments.drop_front().drop_back(), ",")))
        Launch.TemplateArguments.push_back(
            isa<NonTypeTemplateParmDecl>(Formal)
                ? withoutParentheses(Host.formula(Given))
                : Terms{{.Text = Host.typeName(Given)}});
    return Launch;
  }

  /// Fixes the constants of a size. Returns whether it follows the geometry.
  bool noteSizes(const Terms &Value) {
    bool Follows = false;
    for (const FormulaTerm &T : Value)
      if (Knob *K = knobOf(T, Found);
          K && (K->Reaches >= Use::Grid || Geometric.contains(K))) {
        Follows = true;
        Facts.Reached.insert(K);
      }
    for (const FormulaTerm &T : Value)
      if (Knob *K = knobOf(T, Found); K && !Follows)
        K->IsFixed = true;
    return Follows;
  }

  /// A literal shares the knob of its grid, or of the kernel's other launches.
  Knob &knobForLiteral(const LaunchFormulas &Launch, std::size_t Axis,
                       std::int64_t Number) {
    const FormulaTerm &Literal = Launch.Block[Axis][0];
    std::vector<Terms> Related{{Literal}};
    if (Axis < Launch.Grid.size())
      Related.push_back(Launch.Grid[Axis]);
    for (const LaunchFormulas &Earlier : Facts.Launches)
      if (Axis < Earlier.Block.size())
        Related.push_back(Earlier.Block[Axis]);
    for (const Terms &Formula : Related)
      for (const FormulaTerm &T : Formula)
        if (Knob *K = knobOf(T, Found);
            K && T.Is == Kind::Literal && K->Default == Number)
          return *K;
    const bool IsAlone =
        llvm::hasSingleElement(Parse.declarations().all(isKernel));
    return Found.obtain(
        fmt::format("{}:{}", Literal.Place.first, Literal.Place.second),
        {fmt::format("{}BLOCK{}", IsAlone ? "" : Kernel.getNameAsString() + "_",
                     isFlat(Launch) ? "" : std::string{'_', "XYZ"[Axis % 3]}),
         Number, Knob::Form::Marked});
  }

  static bool isFlat(const LaunchFormulas &Launch) {
    return llvm::all_of(llvm::drop_begin(Launch.Block), [](const Terms &Axis) {
      return Axis.size() == 1 && Axis[0].Text == "1";
    });
  }

  void readBlock(const LaunchFormulas &Launch, std::size_t Axis) {
    const Terms &Side = Launch.Block[Axis];
    if (Side.size() == 1 && Side[0].Is == Kind::Unknown && Axis < 3)
      Found.obtain(Side[0].Key, {Side[0].Text == "n" ? "block" : Side[0].Text,
                                 Facts.Seen ? Facts.Seen->Shape.Block[Axis]
                                 : isFlat(Launch) ? UsualBlock
                                                  : 16,
                                 Knob::Form::Undefined});
    if (Side.size() == 1 && Side[0].Is == Kind::Literal &&
        !Side[0].Place.first.empty())
      if (const std::int64_t Number = numberOf(Side[0].Text).value_or(0);
          Number > 1)
        Found.Marks.emplace(
            Side[0].Place,
            Mark{&knobForLiteral(Launch, Axis, Number), Side[0].Length});
    for (const FormulaTerm &T : Side)
      if (Knob *K = knobOf(T, Found)) {
        Geometric.insert(K);
        reach(K, Side.size() == 1 && isFlat(Launch) ? Use::WholeBlock
                                                    : Use::BlockAxis);
      }
    if (Knob *K = Side.size() == 1 ? knobOf(Side[0], Found) : nullptr;
        K && K->How != Knob::Form::Undefined && K->Default > 2) {
      if (Axis < Launch.Grid.size())
        markFollowers(Launch.Grid[Axis], *K, /*OnlyRounding=*/true);
      markFollowers(Launch.Shared, *K, /*OnlyRounding=*/false);
      markInKernel(Axis, *K);
    }
  }

  /// Marks the literals of `(n + 255) / 256` and its kin.
  void markFollowers(const Terms &Formula, Knob &K, bool OnlyRounding) {
    const auto At = [&](std::size_t I) {
      return I < Formula.size() ? Formula[I].Text : "";
    };
    const auto MarkIf = [&](std::size_t I, bool IsOneLess) {
      if (Formula[I].Is == Kind::Literal && !Formula[I].Place.first.empty() &&
          numberOf(At(I)) == K.Default - IsOneLess)
        Found.Marks.emplace(Formula[I].Place,
                            Mark{&K, Formula[I].Length, IsOneLess});
    };
    const std::vector<bool> Divides = divisorsOf(Formula);
    for (std::size_t I = Formula.size(); I-- > 0;) {
      const bool IsSide =
          numberOf(At(I)) == K.Default || knobOf(Formula[I], Found) == &K;
      if (!IsSide || (OnlyRounding && !Divides[I]))
        continue;
      MarkIf(I, /*IsOneLess=*/false);
      // Of what is divided, only the term that rounds up follows.
      const bool IsCall = At(I - 1) == ",";
      if (!IsCall && (At(I - 1) != "/" || At(I - 2) != ")"))
        continue;
      I -= IsCall ? 1 : 2;
      for (int Depth = 1; Depth > 0 && I-- > 0;) {
        Depth += (At(I) == ")") - (At(I) == "(");
        if (Depth > 1 || IsCall || (At(I - 1) != "+" && At(I - 1) != "("))
          continue;
        if (At(I + 1) == "-" && At(I + 2) == "1")
          MarkIf(I, /*IsOneLess=*/false);
        else if (At(I + 1) == ")" || At(I + 1) == "+")
          MarkIf(I, /*IsOneLess=*/true);
      }
      if (I >= Formula.size())
        return;
    }
  }

  /// Marks the literal of `blockIdx.x * 256`.
  void markInKernel(std::size_t Axis, Knob &K) {
    const std::string Index = fmt::format("blockIdx . {}", "xyz"[Axis % 3]);
    for (TokenSpan Run = Facts.Body; Run.size() > 4; Run = Run.drop_front())
      for (const auto &[Pattern, At] :
           {std::pair(fmt::format("{} * {}", Index, K.Default), 4),
            {fmt::format("{} * {}", K.Default, Index), 0}})
        if (startsWith(Run, Pattern) &&
            !Host.offsetOf(Run[At].Location).first.empty())
          Found.Marks.emplace(Host.offsetOf(Run[At].Location),
                              Mark{&K, Run[At].Text.size()});
  }

  void readGrid(const Terms &Formula) {
    const std::vector<bool> Divides = divisorsOf(Formula);
    const bool Strides = llvm::is_contained(Facts.Code, "gridDim"),
               RoundsDown =
                   !Strides && llvm::none_of(Formula, [](const FormulaTerm &T) {
                     return T.Text == "+" || T.Text == "ceil_div" ||
                            (T.Is == Kind::Unknown &&
                             StringRef(T.Key).contains('('));
                   });
    for (const auto [T, IsDivisor] : llvm::zip(Formula, Divides)) {
      Knob *K = knobOf(T, Found);
      const bool IsKnob =
          K && ((IsDivisor && (Facts.Reached.contains(K) || Strides)) ||
                (Strides && Formula.size() == 1));
      reach(K, IsKnob ? Use::Grid : Use::None);
      if (IsKnob)
        Geometric.insert(K);
      if (K && IsDivisor)
        K->OnlyDivisors |= RoundsDown;
    }
  }

  KernelFacts &Facts;
  const Snapshot &Parse;
  const NamedDecl &Kernel;
  HostFormulas &Host;
  Knobs &Found;
  const bool IsWanted;
  /// The knobs that decide this kernel's block or grid.
  std::set<const Knob *> Geometric;
};

} // namespace

bool scalesByBlock(const KernelFacts &Facts, const std::string &Side) {
  const TokenSpan Code = Facts.Code;
  for (std::size_t I = 3; I + 1 < Code.size(); ++I) {
    const auto IsSide = [&](const Token &T) {
      return T == "blockDim" || T == Side;
    };
    const Token &Left = Code[Code[I - 2] == "." ? I - 3 : I - 1],
                &Right = Code[I + 1];
    if (Code[I] == "*" &&
        ((IsSide(Left) && Right.Kind != Token::Class::Number) ||
         (IsSide(Right) && Left.Kind != Token::Class::Number)))
      return true;
  }
  return contains(Code, "get_global_id|this_grid|__mul24|__umul24");
}

Knob *knobOf(const FormulaTerm &T, Knobs &Found) {
  if (T.Is == Kind::Constant || T.Is == Kind::Unknown)
    return Found.find(T.Key);
  const auto Marked = Found.Marks.find(T.Place);
  return T.Is == Kind::Literal && Marked != Found.Marks.end()
             ? Marked->second.Owner
             : nullptr;
}

void gatherFacts(KernelFacts &Facts, ArrayRef<const HostLaunch *> Launches,
                 HostFormulas &Host, Knobs &Found, bool IsWanted) {
  Gatherer Reader(Facts, Host, Found, IsWanted);
  Reader.readCode();
  for (const HostLaunch *Launch : Launches)
    Reader.readLaunch(*Launch);
}

void readConditions(const Snapshot &Parse, Knobs &Found) {
  const auto ForEachTest = [&](TokenSpan Run, const auto &Action) {
    for (; Run.size() > 2; Run = Run.drop_front())
      if (const std::optional<std::int64_t> Number = numberOf(Run[2].Text);
          Number && Run[1] == "==")
        for (Knob &K : Found.All)
          if (Run[0] == K.Name)
            Action(K, *Number);
  };
  for (const SourceLocation Start : Parse.branches().staticAsserts()) {
    constexpr int MostBytes = 300;
    const auto [File, Offset] = Parse.sources().getDecomposedLoc(Start);
    const int Length = std::min<int>(
        MostBytes, Parse.sources().getFileIDSize(File) - Offset - 1);
    const Tokens Written = Parse.lex({Start, Start.getLocWithOffset(Length)});
    if (Written.size() > 2 && Written[1] == "(" &&
        !contains(inside(Written, 1), "%|&|?") &&
        !llvm::is_contained(inside(Written, 1), "||"))
      ForEachTest(inside(Written, 1), [](Knob &K, std::int64_t Number) {
        K.IsFixed |= Number == K.Default;
      });
  }
  for (const SourceLocation Start : Parse.branches().starts())
    for (const IfBranch *Branch : Parse.branches().around(Start))
      ForEachTest(Branch->Condition, [](Knob &K, std::int64_t Number) {
        K.Listed.insert(Number);
      });
}

} // namespace pragmatune
