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

class Gatherer {
public:
  Gatherer(KernelFacts &Facts, HostFormulas &Host, Knobs &Found, bool IsWanted)
      : Facts(Facts), Parse(*Facts.Parse), Kernel(*Facts.Kernel.Declared->Node),
        Host(Host), Found(Found), IsWanted(IsWanted) {}

  void readCode() {
    const bool IsSpecialized =
        Facts.Kernel.Function->getTemplateSpecializationKind() ==
        TSK_ExplicitSpecialization;
    Facts.Body =
        tokensOf(Parse, IsSpecialized ? *Facts.Kernel.Function : Kernel);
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

  void readLaunch(const HostLaunch &Written, bool IsOnlyLaunch) {
    // What a tunable decides is no size, so the geometry is first read alone.
    Host.forgetPassed();
    LaunchFormulas Launch = geometryOf(Written);
    const std::map<std::size_t, FormulaTerm> Computed =
        computedSides(Launch, IsOnlyLaunch);
    nameSides(Launch, Computed);
    for (std::size_t Axis = 0; Axis < Launch.Block.size(); ++Axis)
      readBlock(Launch, Axis);
    for (std::size_t Axis = 0; Facts.Seen && Axis < Launch.Block.size(); ++Axis)
      findPartners(Launch, Axis);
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
    nameSides(Launch, Computed);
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

  /// Returns the literal of `min(n, 256)`, if the recorded launch reached it.
  /// Otherwise other values could pass without having run.
  const FormulaTerm *limitOf(const Terms &Side, std::size_t Axis) const {
    if (!Facts.Seen || Axis > 2 || Side.size() < 6 || Side[0].Text != "min" ||
        asOperand(Side).size() != Side.size())
      return nullptr;
    const FormulaTerm &Limit =
        Side[3].Text == "," && Side[2].Is == Kind::Literal
            ? Side[2]
            : Side[Side.size() - 2];
    const bool IsWhole =
        &Limit == &Side[2] || Side[Side.size() - 3].Text == ",";
    return IsWhole && Limit.Is == Kind::Literal && !Limit.Place.first.empty() &&
                   numberOf(Limit.Text) == Facts.Seen->Shape.Block[Axis]
               ? &Limit
               : nullptr;
  }

  /// Returns a term for each side that the host works out as it runs, or
  /// chooses among several.
  std::map<std::size_t, FormulaTerm> computedSides(const LaunchFormulas &Launch,
                                                   bool IsOnlyLaunch) const {
    std::map<std::size_t, FormulaTerm> Names;
    for (const auto [Axis, Side] : llvm::enumerate(Launch.Block)) {
      if (!Facts.Seen || Axis > 2 || limitOf(Side, Axis) ||
          Facts.Seen->Shape.Block[Axis] == 1)
        continue;
      const bool IsFormula =
          Side.size() > 1 &&
          std::ranges::count(Side, Kind::Unknown, &FormulaTerm::Is) > 0 &&
          std::ranges::count(Side, Kind::Constant, &FormulaTerm::Is) == 0;
      // A literal has no place where several callers each give their own.
      const bool IsChoice =
          Side.size() == 1 && Side[0].Is == Kind::Literal &&
          (Side[0].Place.first.empty() ||
           (IsOnlyLaunch &&
            numberOf(Side[0].Text) != Facts.Seen->Shape.Block[Axis]));
      if (IsFormula || IsChoice)
        Names[Axis] = {Kind::Unknown, "n",
                       fmt::format("{}:{}", Facts.Seen->Kernel, Axis)};
    }
    return Names;
  }

  static void nameSides(LaunchFormulas &Launch,
                        const std::map<std::size_t, FormulaTerm> &Names) {
    for (const auto &[Axis, Name] : Names) {
      const Terms Side = std::exchange(Launch.Block[Axis], {Name});
      replacePart(Launch.Shared, Side, Name);
      for (Terms &Formula :
           llvm::concat<Terms>(Launch.Grid, Launch.TemplateArguments))
        replacePart(Formula, Side, Name);
    }
  }

  /// Notes the constants that may have to change along with this side.
  void findPartners(const LaunchFormulas &Launch, std::size_t Axis) {
    const auto Sole = [&](const Terms &Formula) {
      return Formula.size() == 1 ? knobOf(Formula[0], Found) : nullptr;
    };
    Knob *K = Sole(Launch.Block[Axis]);
    if (!K)
      return;
    const auto Add = [&](Knob *Other, bool IsInverse) {
      if (Other && Other != K && Other->Default > 0 &&
          !std::ranges::count(K->Partners, Other, &Knob::Partner::Other))
        K->Partners.push_back({Other, IsInverse});
    };
    for (const Terms &Side : Launch.Block)
      if (Knob *Other = Sole(Side); Other && Other->Default == K->Default)
        Add(Other, /*IsInverse=*/false);
    for (Knob &Other : Found.All)
      if (Other.Default == K->Default && soundsTunable(Other.Name) &&
          llvm::is_contained(Facts.Code, std::string_view(Other.Name)) &&
          Facts.Reached.contains(&Other))
        Add(&Other, /*IsInverse=*/false);

    if (Axis >= Launch.Grid.size() || Launch.Grid[Axis].size() != 1 ||
        !scalesByBlock(Facts, K->Name))
      return;
    if (const FormulaTerm &Count = Launch.Grid[Axis][0];
        Count.Is == Kind::Literal && !Count.Place.first.empty() &&
        !knobOf(Count, Found))
      Found.Marks.emplace(
          Count.Place,
          Mark{&knobAt(Count, nameFor("GRID", Launch, Axis)), Count.Length});
    Add(Sole(Launch.Grid[Axis]), /*IsInverse=*/true);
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
    return knobAt(Literal, nameFor("BLOCK", Launch, Axis));
  }

  Knob &knobAt(const FormulaTerm &Literal, const std::string &Name) {
    return Found.obtain(
        fmt::format("{}:{}", Literal.Place.first, Literal.Place.second),
        {Name, numberOf(Literal.Text).value_or(0), Knob::Form::Marked});
  }

  std::string nameFor(const char *What, const LaunchFormulas &Launch,
                      std::size_t Axis) const {
    const bool IsAlone =
        llvm::hasSingleElement(Parse.declarations().all(isKernel));
    return (IsAlone ? "" : Kernel.getNameAsString() + "_") + What +
           (isFlat(Launch) ? "" : std::string{'_', "XYZ"[Axis % 3]});
  }

  static bool isFlat(const LaunchFormulas &Launch) {
    return llvm::all_of(llvm::drop_begin(Launch.Block), [](const Terms &Axis) {
      return Axis.size() == 1 && Axis[0].Text == "1";
    });
  }

  /// Returns the knob for a side whose value only the run tells.
  Knob knobForRunTime(const LaunchFormulas &Launch, std::size_t Axis) const {
    Knob K{.Name = Launch.Block[Axis][0].Text,
           .Default = Facts.Seen       ? Facts.Seen->Shape.Block[Axis]
                      : isFlat(Launch) ? UsualBlock
                                       : 16,
           .How = Knob::Form::Undefined,
           .IsRunTime = true};
    if (K.Name == "n") {
      K.IsNameless = Facts.Seen;
      K.Name = Facts.Seen ? nameFor("BLOCK", Launch, Axis) : "block";
    }
    return K;
  }

  void readBlock(const LaunchFormulas &Launch, std::size_t Axis) {
    const Terms &Side = Launch.Block[Axis];
    if (Side.size() == 1 && Side[0].Is == Kind::Unknown && Axis < 3 &&
        (Facts.Seen || IsWanted))
      Found.obtain(Side[0].Key, knobForRunTime(Launch, Axis));
    if (Side.size() == 1 && Side[0].Is == Kind::Literal &&
        !Side[0].Place.first.empty())
      if (const std::int64_t Number = numberOf(Side[0].Text).value_or(0);
          Number > 1)
        Found.Marks.emplace(
            Side[0].Place,
            Mark{&knobForLiteral(Launch, Axis, Number), Side[0].Length});
    if (const FormulaTerm *Limit = limitOf(Side, Axis)) {
      Knob &K = knobAt(*Limit, nameFor("BLOCK", Launch, Axis));
      // The recorded size may be too small to reach a higher limit.
      K.OnlyDivisors = true;
      Found.Marks.emplace(Limit->Place, Mark{&K, Limit->Length});
    }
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
      markInKernel(Axis, *K, isFlat(Launch));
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

  /// Marks the literal of `blockIdx.x * 256`. Where K is the whole block, it
  /// also marks those of `BlockReduce<T, 256>` and of a loop over the threads.
  void markInKernel(std::size_t Axis, Knob &K, bool IsWhole) {
    const auto MarkAt = [&](const Token &T) {
      if (const FileOffset Place = Host.offsetOf(T.Location);
          !Place.first.empty() && T == std::to_string(K.Default))
        Found.Marks.emplace(Place, Mark{&K, T.Text.size()});
    };
    const std::string Index = fmt::format("blockIdx . {}", "xyz"[Axis % 3]);
    for (TokenSpan Run = Facts.Body; Run.size() > 5; Run = Run.drop_front())
      if (startsWith(Run, Index + " *") ||
          (IsWhole && startsWith(Run, "BlockReduce|BlockScan <") &&
           Run[3] == "," && startsWith(Run[5], ",|>")))
        MarkAt(Run[4]);
      else if (startsWith(Run.drop_front(), "* " + Index))
        MarkAt(Run[0]);
    for (const ForLoop &Loop : forLoops(Facts.Body))
      if (IsWhole && Loop.Step.size() == 3 && Loop.Step[1] == "+=" &&
          !Loop.Start.empty() && contains(Loop.Start, "threadIdx|tid|tx"))
        MarkAt(Loop.Step[2]);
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
                (Strides && Formula.size() == 1 && T.Is != Kind::Literal));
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
    Reader.readLaunch(*Launch, Launches.size() == 1);
}

} // namespace pragmatune
