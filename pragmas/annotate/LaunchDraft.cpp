#include "pragmas/annotate/LaunchDraft.h"

#include "pragmas/annotate/RecordedValues.h"
#include "pragmas/lower/Layout.h"
#include "runtime/support/Error.h"
#include "runtime/support/Lexer.h"

#include <clang/AST/DeclTemplate.h>
#include <fmt/format.h>

using namespace clang;

namespace pragmatune {
namespace {

/// How a kernel uses a pointer, as far as its own body shows.
struct Access {
  bool Reads = false, Writes = false, Accumulates = false;

  Access(TokenSpan Function, StringRef Name) {
    const TokenSpan Body =
        Function.drop_until([](const Token &T) { return T == "{"; });
    for (std::size_t I = 1; I + 1 < Body.size(); ++I) {
      if (Body[I] != Name || startsWith(Body[I - 1], ".|->"))
        continue;
      const TokenSpan Index =
          Body[I + 1] == "[" ? inside(Body, I + 1) : TokenSpan();
      const TokenSpan Rest = Body.drop_front(std::min(
          Body.size(), I + 1 + (Index.empty() ? 0 : Index.size() + 2)));
      const bool Stores =
          startsWith(Rest, "=") && (!Index.empty() || Body[I - 1] == "*");
      (Stores ? Writes : Reads) = true;
      Accumulates |= I > 2 && StringRef(Body[I - 2 - (Body[I - 1] == "&")].Text)
                                  .starts_with("atomic");
    }
  }
};

std::string clause(const char *Name, const std::vector<std::string> &Items) {
  return Items.empty() ? ""
                       : fmt::format(" {}({})", Name, fmt::join(Items, ", "));
}

/// Returns bytes, as in `n * sizeof(float)`, as elements of this Size.
Terms elementsOf(Terms Bytes, std::int64_t Size) {
  const auto Factor = llvm::find_if(Bytes, [&](const FormulaTerm &T) {
    return T.Is == FormulaTerm::Kind::SizeOf &&
           (T.Text.empty() || Size == 0 || T.Text == std::to_string(Size));
  });
  const bool IsProduct = std::ranges::count(Bytes, FormulaTerm::Kind::SizeOf,
                                            &FormulaTerm::Is) == 1;
  if (Factor != Bytes.end() && IsProduct) {
    if (Factor != Bytes.begin() && Factor[-1].Text == "*")
      Bytes.erase(Factor - 1, Factor + 1);
    else if (Factor + 1 != Bytes.end() && Factor[1].Text == "*")
      Bytes.erase(Factor, Factor + 2)->SpaceBefore = false;
    else
      *Factor = {FormulaTerm::Kind::Literal, "1"};
  } else if (!Bytes.empty() && Size > 1) {
    Bytes = asOperand(std::move(Bytes));
    Bytes.insert(Bytes.end(),
                 {{.Text = "/", .SpaceBefore = true},
                  {.Text = std::to_string(Size), .SpaceBefore = true}});
  }
  return withoutParentheses(std::move(Bytes));
}

/// Returns the template arguments in a kernel's recorded name.
std::vector<std::string> recordedTemplateArguments(StringRef Name) {
  std::vector<std::string> All;
  int Depth = 0;
  for (const char C : Name) {
    Depth -= C == '>' || C == ')';
    if ((C == '<' && Depth == 0) || (C == ',' && Depth == 1))
      All.emplace_back();
    else if (Depth > 0 && (C != ' ' || !All.back().empty()))
      All.back() += C;
    Depth += C == '<' || C == '(';
  }
  return All;
}

class Drafter {
public:
  Drafter(const KernelFacts &Facts, LaunchFormulas Given, Knobs &Found)
      : Facts(Facts), Seen(Facts.Seen), Host(std::move(Given)), Known(Found),
        Formals(Facts.Kernel.Function->parameters()) {
    Host.Arguments.resize(Formals.size());
    for (const ParmVarDecl *Formal : Formals)
      Known.reserve(Formal->getNameAsString());
  }

  void draft(const DraftOptions &Options, DraftedKernel &Into) {
    Seen ? describeRecorded() : describeWritten();
    Into.Name = Facts.Kernel.Declared->QualifiedName + templateArguments();
    if (Options.PartlyWriting.contains(Into.Name))
      Outputs.clear();
    std::vector<std::string> Lines{
        fmt::format("kernel({}){}", Into.Name, problem()), Geometry};
    // Many buffers are easier to read on several lines.
    constexpr std::size_t MostColumns = 80;
    for (ArrayRef<std::string> Rest = Arguments; !Rest.empty();) {
      std::size_t Count = 1;
      while (Count < Rest.size() &&
             clause("args", Rest.take_front(Count + 1)).size() < MostColumns)
        ++Count;
      Lines.push_back(clause("args", Rest.take_front(Count)).substr(1));
      Rest = Rest.drop_front(Count);
    }
    Lines.back() += clause("out", Outputs);
    if (Options.Exact.contains(Into.Name))
      Lines.back() += " tolerance(0)";
    Into.Directives.clear();
    for (const std::string &Line : Lines)
      Into.Directives.push_back("#pragma tune " + Line);
  }

  /// How many of the host's formulas gave what was recorded.
  int Fitted = 0;

private:
  static bool isSize(QualType Type) {
    return Type->isIntegerType() && !Type->isBooleanType() &&
           !Type->isEnumeralType();
  }

  std::string spell(const Terms &Formula) const {
    return Known.spell(Formula).value_or(std::string(Unknown));
  }

  std::vector<std::string> spell(const std::vector<Terms> &Axes) const {
    std::vector<std::string> Texts;
    Texts.reserve(Axes.size());
    for (const Terms &Axis : Axes)
      Texts.push_back(spell(Axis));
    return Texts.empty() ? std::vector{std::string(Unknown)} : Texts;
  }

  std::optional<std::string> fit(const Terms &Formula, std::int64_t Wanted,
                                 std::int64_t Scale = 1) {
    std::optional<std::string> Text = Known.fit(Formula, Wanted, Scale);
    Fitted += Text.has_value();
    return Text;
  }

  void noteOutput(const ParmVarDecl &Formal) {
    if (const Access Use(Facts.Body, Formal.getName());
        Use.Writes && !Use.Reads &&
        Formal.getType()->getPointeeType().getAddressSpace() !=
            LangAS::opencl_local)
      Outputs.push_back(Formal.getNameAsString());
  }

  void describeWritten() {
    const ASTContext &Context = Facts.Parse->context();
    for (const auto [Formal, Given] : llvm::zip(Formals, Host.Arguments)) {
      const std::string Name = Formal->getNameAsString();
      const QualType Type = Formal->getType();
      if (Type->isPointerType()) {
        const QualType Element = Type->getPointeeType();
        const bool HasSize =
            !Element->isDependentType() && !Element->isIncompleteType();
        Arguments.push_back(fmt::format(
            "{}[{}]{}", Name,
            spell(elementsOf(
                Given, HasSize
                           ? Context.getTypeSizeInChars(Element).getQuantity()
                           : 0)),
            Access(Facts.Body, Name).Accumulates ? " = 0" : ""));
        noteOutput(*Formal);
      } else if (isSize(Type) && !Known.followsTunable(Given)) {
        Problem.emplace_back(Name, spell(Given));
      } else if (spell(Given) != Name) {
        Arguments.push_back(fmt::format("{} = {}", Name,
                                        Type->isFloatingType()
                                            ? Known.spell(Given).value_or("1.5")
                                            : spell(Given)));
      }
    }
    Geometry = (clause("block", spell(Host.Block)) +
                clause(Host.Caller ? "grid" : "threads", spell(Host.Grid)))
                   .substr(1);
    if (!Host.Shared.empty() && spell(Host.Shared) != "0")
      Geometry += clause("shared", {spell(Host.Shared)});
  }

  void describeRecorded() {
    if (Seen->Arguments.size() != Formals.size())
      fail("it was launched with {} arguments, and the source has {}",
           Seen->Arguments.size(), Formals.size());
    if (std::ranges::adjacent_find(Formals, {}, &ParmVarDecl::getLocation) !=
        Formals.end())
      fail("it takes a parameter pack, whose members no pragma can name");
    RecordedValues Recorded(*Seen, Facts.Parse->context());
    for (const auto [Formal, Given, Argument] :
         llvm::zip(Formals, Host.Arguments, Seen->Arguments)) {
      if (handleOf(Formal->getType()) || Formal->getName().empty())
        fail("it takes a texture, an image or a parameter with no name");
      if (Formal->getType()->isPointerType())
        Known.addLength(Recorded.length(Formal->getType()->getPointeeType(),
                                        pointerAt(Argument.Bytes)));
      else if (isSize(Formal->getType()) && !Known.followsTunable(Given))
        Known.addArgument(Formal->getNameAsString(),
                          Recorded.integer(Formal->getType(), Argument.Bytes));
    }
    for (const auto [Formal, Argument] : llvm::zip(Formals, Seen->Arguments))
      if (Formal->getType()->isRecordType())
        layoutOf(Formal->getType(), Facts.Parse->context())
            .Shape.forEach([&, &Bytes = Argument.Bytes](const Member &Part,
                                                        std::size_t) {
              if (Part.isPointer())
                Known.addLength(Recorded.length(Part.Type->getPointeeType(),
                                                pointerAt(Bytes, Part.Offset)));
              else if (!Part.Type.isNull() && isSize(Part.Type) &&
                       Part.Offset < Bytes.size())
                Known.addLength(Recorded.integer(
                    Part.Type, std::string_view(Bytes).substr(Part.Offset)));
            });
    const std::size_t Passed = Known.Values.size();
    for (const auto [Formal, Given, Argument] :
         llvm::zip(Formals, Host.Arguments, Seen->Arguments))
      addRecorded(*Formal, Given, Argument, Recorded);
    for (const RecordedBuffer &Each : Seen->Buffers)
      if (const Declaration *D =
              Each.Variable.empty()
                  ? nullptr
                  : Facts.Parse->declarations().nearest(
                        Each.Variable, Facts.Kernel.Declared->Location))
        addVariable(*cast<VarDecl>(D->Node), Each, Recorded);
    fitGeometry();

    // An integer that shapes nothing is a plain argument.
    const std::string Text =
        Geometry + fmt::format(" {}", fmt::join(Recorded.Items, " "));
    std::set<std::string_view> Words;
    for (const std::vector<std::string_view> &Line : tokenLines(Text))
      for (std::size_t I = 0; I < Line.size(); ++I)
        if (I == 0 || Line[I - 1] != ".")
          Words.insert(Line[I]);
    for (const auto [Index, Size] : llvm::enumerate(Known.Values))
      if (Words.contains(Size.first))
        Problem.emplace_back(Size.first, std::to_string(Size.second));
      else if (Index < Passed)
        Arguments.push_back(fmt::format("{} = {}", Size.first, Size.second));
    llvm::append_range(Arguments, Recorded.Items);
  }

  void addVariable(const VarDecl &Variable, const RecordedBuffer &Contents,
                   RecordedValues &Recorded) {
    if (!llvm::is_contained(Facts.Code, std::string_view(Variable.getName())))
      return;
    const std::string Bytes = Contents.read(0, Contents.Size);
    if (Variable.getType()->isArrayType() ||
        Variable.getType()->isPointerType()) {
      Recorded.Items.push_back(Contents.Variable);
      return;
    }
    Recorded.Items.push_back(
        fmt::format("{} = {}", Contents.Variable,
                    Recorded.value(Variable.getType(), Bytes)));
    Recorded.addMembers(Contents.Variable, Variable.getType(), Bytes, Known);
  }

  void addRecorded(const ParmVarDecl &Formal, const Terms &Given,
                   const RecordedArgument &Argument, RecordedValues &Recorded) {
    const std::string Name = Formal.getNameAsString();
    const QualType Type = Formal.getType();
    if (!Type->isPointerType()) {
      if (isSize(Type) && !Known.followsTunable(Given))
        return;
      const std::optional<std::string> Formula =
          isSize(Type) ? fit(Given, Recorded.integer(Type, Argument.Bytes))
                       : std::nullopt;
      if (Formula != Name)
        Recorded.Items.push_back(
            Name + " = " +
            Formula.value_or(Recorded.value(Type, Argument.Bytes)));
      if (!Type->isScalarType())
        Recorded.addMembers(Name, Type, Argument.Bytes, Known);
      return;
    }
    const QualType Element = Type->getPointeeType();
    const std::int64_t Size = Recorded.sizeOf(Element);
    if (Element.getAddressSpace() == LangAS::opencl_local) {
      const auto Count = static_cast<std::int64_t>(Argument.LocalBytes) / Size;
      Recorded.Items.push_back(fmt::format(
          "{}[{}]", Name,
          fit(elementsOf(Given, Size), Count).value_or(std::to_string(Count))));
      return;
    }
    const std::uint64_t Address = pointerAt(Argument.Bytes);
    const std::int64_t Length = Recorded.length(Element, Address);
    Recorded.addBuffer(
        Name, Element, Address,
        Length > 0 ? fit(elementsOf(Given, Size), Length).value_or("") : "",
        Known);
    if (Length > 0 &&
        llvm::count_if(Seen->Arguments, [&](const RecordedArgument &Other) {
          return Seen->holderOf(pointerAt(Other.Bytes)) ==
                 Seen->holderOf(Address);
        }) == 1)
      noteOutput(Formal);
  }

  void fitGeometry() {
    const pragmatune::Geometry &Shape = Seen->Shape;
    std::size_t Count = Facts.Parse->unit().job().Dialect == Language::OpenCL
                            ? Shape.Dimensions
                            : 1;
    for (std::size_t Axis = Count; Axis < Shape.Grid.size(); ++Axis)
      if (Shape.Grid[Axis] * Shape.Block[Axis] > 1)
        Count = Axis + 1;
    Host.Block.resize(Count);
    Host.Grid.resize(Count);
    std::vector<std::string> Block, Grid, Threads;
    for (std::size_t Axis = 0; Axis < Count; ++Axis) {
      const std::int64_t Side = Shape.Block[Axis], Blocks = Shape.Grid[Axis];
      Block.push_back(
          fit(Host.Block[Axis], Side).value_or(std::to_string(Side)));
      const bool Follows = Known.followsTunable(Host.Block[Axis]) &&
                           scalesByBlock(Facts, Block.back());
      // A grid that the source does not show is taken to cover some size.
      const bool IsOpaque =
          Host.Grid[Axis].size() < 2 && !Known.spell(Host.Grid[Axis]);
      Threads.push_back(Known.spellNumber((Blocks - 1) * Side, Blocks * Side));
      Grid.push_back(
          (IsOpaque ? std::nullopt : fit(Host.Grid[Axis], Blocks, Side))
              .value_or(Follows ? fmt::format("ceil_div({}, {})",
                                              Threads.back(), Block.back())
                                : Known.spellNumber(Blocks - 1, Blocks)));
    }
    while (Host.Caller && Block.size() > 1 && Block.back() == "1")
      Block.pop_back();
    Geometry =
        (clause("block", Block) +
         (Host.Caller ? clause("grid", Grid) : clause("threads", Threads)))
            .substr(1);
    if (const auto Bytes = static_cast<std::int64_t>(Shape.DynamicShared))
      Geometry += clause(
          "shared", {fit(Host.Shared, Bytes).value_or(std::to_string(Bytes))});
  }

  std::string templateArguments() {
    if (!Facts.Kernel.Declared->Node->getDescribedTemplate())
      return "";
    std::vector<std::string> All = Seen
                                       ? recordedTemplateArguments(Seen->Kernel)
                                       : spell(Host.TemplateArguments);
    for (const auto [Text, Formula] : llvm::zip(All, Host.TemplateArguments))
      if (std::int64_t Number = 0;
          Seen && !StringRef(Text).rtrim("ul").getAsInteger(10, Number))
        if (const auto Written =
                Known.spell(Formula) ? fit(Formula, Number) : std::nullopt;
            Written && Known.followsTunable(Formula))
          Text = *Written;
    return fmt::format("<{}>", fmt::join(All, ", "));
  }

  std::string problem() const {
    if (Problem.empty())
      return "";
    return fmt::format(fmt::runtime(Problem.size() > 1 ? " problem({}: ({}))"
                                                       : " problem({}: {})"),
                       llvm::join(llvm::make_first_range(Problem), ", "),
                       llvm::join(llvm::make_second_range(Problem), ", "));
  }

  const KernelFacts &Facts;
  const RecordedLaunch *Seen;
  LaunchFormulas Host;
  Sizes Known;
  ArrayRef<ParmVarDecl *> Formals;
  std::vector<std::pair<std::string, std::string>> Problem;
  std::vector<std::string> Arguments, Outputs;
  std::string Geometry;
};

} // namespace

void draftLaunch(const KernelFacts &Facts, Knobs &Found,
                 const DraftOptions &Options, DraftedKernel &Into) try {
  int Best = -1;
  for (const LaunchFormulas &Launch : Facts.Launches.empty()
                                          ? std::vector<LaunchFormulas>(1)
                                          : Facts.Launches) {
    DraftedKernel Attempt = Into;
    Drafter Writer(Facts, Launch, Found);
    Writer.draft(Options, Attempt);
    if (Writer.Fitted > Best) {
      Best = Writer.Fitted;
      Into = std::move(Attempt);
    }
  }
} catch (const Error &Obstacle) {
  Into.Directives.clear();
  Into.Obstacle = Obstacle.what();
}

} // namespace pragmatune
