#include "tool/t1/T1Launch.h"

#include "runtime/recording/JsonInput.h"
#include "runtime/support/Text.h"
#include "tool/t1/PythonSyntax.h"

#include <algorithm>
#include <fmt/format.h>

namespace pragmatune {
namespace {

constexpr std::array Axes{"X", "Y", "Z"};

class LaunchReader {
public:
  LaunchReader(const Json &Spec, PythonScope Scope,
               std::filesystem::path DataFolder,
               std::vector<std::string> &Warnings)
      : Spec(Spec), Scope(std::move(Scope)), DataFolder(std::move(DataFolder)),
        Warnings(Warnings) {
    for (const Json &Extent : member(Spec, "ProblemSize"))
      Extents.push_back(this->Scope.scalar(
          expressionText(Extent, "ProblemSize"), "ProblemSize"));
    this->Scope.define("ProblemSize", listOf(Extents));
  }

  std::string geometry() {
    std::vector<std::string> Block, Grid;
    // Kernel Tuner goes by these, and passes over GlobalSize.
    const bool Divides =
        !Extents.empty() && std::ranges::any_of(Axes, [&](const char *Axis) {
          return Spec.contains(fmt::format("GridDiv{}", Axis));
        });
    for (std::size_t I = 0; I < Axes.size(); ++I) {
      Block.push_back(axis("LocalSize", I));
      Grid.push_back(Divides ? divided(I, Block[I]) : axis("GlobalSize", I));
    }
    while (Block.size() > 1 && Block.back() == "1" && Grid.back() == "1") {
      Block.pop_back();
      Grid.pop_back();
    }
    const bool CountsThreads =
        !Divides &&
        member(Spec, Spec.contains("GlobalSizeType") ? "GlobalSizeType"
                                                     : "Language") == "OpenCL";
    std::string Text =
        fmt::format("block({}) {}({})", fmt::join(Block, ", "),
                    CountsThreads ? "threads" : "grid", fmt::join(Grid, ", "));
    if (const Json &Bytes = member(Spec, "SharedMemory");
        !Bytes.is_null() && Bytes != 0)
      Text += fmt::format(" shared({})", integer(Bytes, "SharedMemory"));
    return Text;
  }

  std::vector<std::string>
  arguments(const std::optional<KernelOutline> &Declared) {
    std::vector<std::string> Items;
    std::size_t Position = 0, Index = 0;
    for (const Json &Entry : member(Spec, "Arguments")) {
      const std::string Place = fmt::format("Arguments[{}]", Index++);
      KernelOutline::Formal Own{textOf(member(Entry, "Name"))};
      const std::string Stated = Own.Name;
      if (member(Entry, "MemoryType") != "Symbol" && Declared &&
          Position++ < Declared->Formals.size())
        Own = Declared->Formals[Position - 1];
      if (!isPlainName(Own.Name))
        Own.Name = missing(Place + ": it has no name that a pragma can use");
      Renamed[Stated] = Own.Name;
      // Kernel Tuner copies such an argument to the symbol of its name too.
      const bool Twice = member(Entry, "MemType") == "Constant" && Declared &&
                         Stated != Own.Name &&
                         Declared->Symbols.contains(Stated);
      Items.push_back(argument(Entry, Own, Place, Twice));
      if (Twice)
        Items.push_back(argument(Entry, {Stated}, Place, true));
    }
    if (Declared && Position != Declared->Formals.size())
      Warnings.push_back(
          fmt::format("the kernel has {}, and the file gives {}",
                      plural(Declared->Formals.size(), "parameter"), Position));
    for (; Declared && Position < Declared->Formals.size(); ++Position)
      Items.push_back(
          fmt::format("{} = {}", Declared->Formals[Position].Name, Unknown));
    return Items;
  }

  /// Returns the clauses for ReferenceArguments. It comes after arguments.
  std::vector<std::string> expectations() {
    std::vector<std::string> Clauses;
    std::string Tolerance;
    for (std::size_t Index = 0;
         const Json &Entry : member(Spec, "ReferenceArguments")) {
      const std::string Place = fmt::format("ReferenceArguments[{}]", Index++);
      const std::string Target = textOf(member(Entry, "TargetName"));
      if (Target.empty() || !Renamed.contains(Target))
        fail("{}.TargetName: no argument is called {}", Place,
             stringLiteral(Target));
      Clauses.push_back(fmt::format(
          "expect({}{})", Renamed[Target],
          member(Entry, "FillType") == "Random"
              ? " = " + missing(Place + ": random numbers are no answer")
              : fill(Entry, Place, /*IsScalar=*/true, false)));
      const Json &Threshold = member(Entry, "ValidationThreshold");
      if (!Threshold.is_number())
        continue;
      const std::string Own =
          member(Entry, "ValidationMethod") == "SideBySideRelativeComparison"
              ? fmt::format("tolerance({}, 0)", Threshold.dump())
              : fmt::format("tolerance(0, {})", Threshold.dump());
      Tolerance =
          Tolerance.empty() || Tolerance == Own
              ? Own
              : fmt::format(
                    "tolerance({})",
                    missing(Place +
                            ": a kernel has one tolerance for all outputs"));
    }
    if (!Tolerance.empty())
      Clauses.push_back(Tolerance);
    return Clauses;
  }

private:
  std::string missing(const std::string &Why) {
    Warnings.push_back(fmt::format("{}; fill in the {}", Why, Unknown));
    return std::string(Unknown);
  }

  std::string integer(const Json &Given, const std::string &Place) {
    try {
      const Term Amount = Scope.scalar(expressionText(Given, Place), Place);
      return pragmaText(Amount.Type == Term::Kind::Real
                            ? convert("int", Amount)->Code
                            : Amount.Code);
    } catch (const UnknownName &E) {
      return missing(E.what());
    }
  }

  std::string axis(const char *Key, std::size_t I) {
    const Json &Given = member(member(Spec, Key), Axes.at(I));
    return I > 0 && Given.is_null()
               ? "1"
               : integer(Given, fmt::format("{}.{}", Key, Axes.at(I)));
  }

  std::string divided(std::size_t I, const std::string &Block) {
    if (I >= Extents.size() || Extents[I].Code.str() == "1")
      return "1";
    const std::string Key = fmt::format("GridDiv{}", Axes.at(I));
    std::vector<std::string> Factors;
    for (const Json &Factor : member(Spec, Key)) {
      const std::string Text = integer(Factor, Key);
      Factors.push_back(Text.find(' ') == Text.npos ? Text : "(" + Text + ")");
    }
    // With no divisors of its own, an axis that the block lacks is not
    // launched.
    if (Factors.empty() && Block == "1" && I == 2)
      return "1";
    return fmt::format(
        "ceil_div({}, {})", pragmaText(Extents[I].Code),
        Factors.empty() ? Block : fmt::to_string(fmt::join(Factors, " * ")));
  }

  /// With its equals sign. Repeatable says that two buffers must get the same.
  std::string fill(const Json &Entry, const std::string &Place, bool IsScalar,
                   bool Repeatable) {
    const std::string How = textOf(member(Entry, "FillType"));
    if (How == "Generator") {
      PythonScope Inner = Scope;
      Inner.define("i", {Term{Expr::name("i"), Term::Kind::Int, true}});
      const std::string At = Place + ".DataSource";
      return " = " +
             pragmaText(
                 Inner
                     .scalar(expressionText(member(Entry, "DataSource"), At),
                             At)
                     .Code);
    }
    if (const std::string File = textOf(member(Entry, "DataSource"));
        How == "BinaryRaw" && !File.empty())
      return fmt::format(
          " = file({})",
          stringLiteral((DataFolder / File).lexically_normal().string()));
    if (!How.empty() && How != "Constant" && How != "Random")
      return " = " +
             missing(fmt::format("{}: a fill of the type {} is not read", Place,
                                 stringLiteral(How)));
    const Json &Given = member(Entry, "FillValue");
    // KTT draws from 0 up to the value.
    if (!IsScalar && !Repeatable && How == "Random" && Given.is_number() &&
        Given > 0)
      return fmt::format(" = random(0, {})", Given.dump());
    if (!IsScalar && (How == "Random" || Given.is_null()))
      return Repeatable ? " = 1 + i * 37 % 11" : "";
    if (Given.is_null())
      return " = " + missing(Place + ": it has no value");
    const std::string At = Place + ".FillValue";
    return " = " + pragmaText(Scope.scalar(expressionText(Given, At), At).Code);
  }

  std::string argument(const Json &Entry, const KernelOutline::Formal &Own,
                       const std::string &Place, bool Repeatable) {
    const Json &Memory = member(Entry, "MemoryType");
    if (Memory == "Scalar")
      return Own.Name + fill(Entry, Place, true, false);
    if (Memory != "Vector" && Memory != "Local" && Memory != "Symbol")
      fail("{}.MemoryType: it must be Scalar, Vector, Local or Symbol", Place);
    std::string Count = integer(member(Entry, "Size"), Place + ".Size");
    // T1 counts elements of its own type, and a pragma those of the kernel's.
    if (const std::string Type = textOf(member(Entry, "Type"));
        !Own.Pointee.empty() && Own.Pointee != Type &&
        (Type == "float" || Type == "double"))
      Count = fmt::format("({}) * sizeof({}) / sizeof({})", Count, Type,
                          Own.Pointee);
    return fmt::format(
        "{}[{}]{}", Own.Name, Count,
        Memory == "Local" ? "" : fill(Entry, Place, false, Repeatable));
  }

  const Json &Spec;
  PythonScope Scope;
  std::filesystem::path DataFolder;
  /// The kernel's name for each of the file's.
  std::map<std::string, std::string> Renamed;
  std::vector<std::string> &Warnings;
  std::vector<Term> Extents;
};

} // namespace

std::vector<std::string> t1Launch(const Json &Specification, PythonScope Scope,
                                  const std::optional<KernelOutline> &Declared,
                                  const std::filesystem::path &DataFolder,
                                  std::vector<std::string> &Warnings) {
  const std::string Name = textOf(member(Specification, "KernelName"));
  if (Name.empty() || !std::ranges::all_of(Name, [](unsigned char C) {
        return std::isalnum(C) ||
               std::string_view("_:<>, ").find(C) != std::string::npos;
      }))
    fail("KernelName: {} is no kernel's name", stringLiteral(Name));
  LaunchReader Reader(Specification, std::move(Scope), DataFolder, Warnings);
  std::vector<std::string> Lines{fmt::format("kernel({})", Name),
                                 Reader.geometry()};
  for (const std::string &Item : Reader.arguments(Declared))
    Lines.push_back(fmt::format("args({})", Item));
  std::ranges::move(Reader.expectations(), std::back_inserter(Lines));
  return Lines;
}

} // namespace pragmatune
