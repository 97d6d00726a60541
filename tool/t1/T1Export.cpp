#include "runtime/measure/Shape.h"
#include "runtime/plan/Formula.h"
#include "runtime/plan/Variant.h"
#include "runtime/space/PlanSpace.h"
#include "tool/t1/PythonWriter.h"
#include "tool/t1/T1.h"

#include <algorithm>
#include <fmt/format.h>

namespace pragmatune {
namespace {

Expr withConstants(const ExprText &Text, const Bindings &Constants) {
  std::map<std::string, Expr> Literals;
  for (const auto &[Name, V] : Constants)
    Literals.emplace(Name, Expr::literal(V));
  const Expr E = Expr::parse(Text).substitute(Literals);
  for (const std::string &Name : E.names())
    if (Name.starts_with("device."))
      fail("T1 has no '{}'; name a device with --device", Name);
  return E.names().empty() && E.op() != Op::Random
             ? Expr::literal(evaluate(E, {}))
             : E;
}

Json spaceJson(const Plan &P, const Space &Domain) {
  constexpr std::array Kinds{"int", "float", "bool", "string"};
  Json Parameters = Json::array(), Conditions = Json::array();
  for (const Parameter &Param : P.Parameters) {
    std::vector<std::string> Values;
    std::ranges::transform(Param.Values, std::back_inserter(Values),
                           pythonLiteral);
    Parameters.push_back(
        {{"Name", pythonName(Param.Name)},
         {"Type", Kinds.at(Param.Default.index())},
         {"Values", fmt::format("[{}]", fmt::join(Values, ", "))},
         {"Default", toJson(Param.Default)}});
  }
  for (const Constraint &C : Domain.constraints()) {
    const Expr E = withConstants(C.Rule.Condition, C.Constants);
    std::vector<std::string> Names;
    std::ranges::transform(E.names(), std::back_inserter(Names), pythonName);
    if (!Names.empty())
      Conditions.push_back({{"Parameters", Names},
                            {"Expression", pythonCondition(E, P.Parameters)}});
  }
  return {{"TuningParameters", Parameters}, {"Conditions", Conditions}};
}

std::string typeName(const ElementType &Type) {
  constexpr std::array Names{"bool",   "int8",   "uint8", "int16",  "uint16",
                             "int32",  "uint32", "int64", "uint64", "half",
                             "custom", "float",  "double"};
  if (Type.Fields.size() != 1)
    return "custom";
  const Field &Only = Type.Fields[0];
  std::string Name = Names.at(static_cast<std::size_t>(Only.Kind));
  constexpr std::array<std::size_t, 4> Widths{2, 4, 8, 16};
  if (Only.Lanes == 1)
    return Name;
  return (Name == "half" || Name == "float" || Name == "double") &&
                 std::ranges::count(Widths, Only.Lanes)
             ? Name + std::to_string(Only.Lanes)
             : "custom";
}

class LaunchWriter {
public:
  LaunchWriter(const Plan &P, Bindings Constants)
      : P(P), Constants(std::move(Constants)), WithIndex(P.Parameters) {
    WithIndex.push_back({.Name = "i", .Values = {0}, .Default = 0});
  }

  Json specification(const std::string &KernelFile) const {
    const Launch &L = P.Launches[0];
    const bool IsOpenCL = L.Dialect == Language::OpenCL;
    std::vector<ExprText> Grid = L.Grid;
    for (std::size_t I = 0; I < L.Threads.size(); ++I)
      Grid.push_back(fmt::format("ceil_div({}, {})", L.Threads[I],
                                 I < L.Block.size() ? L.Block[I] : "1"));
    Json Spec{{"Language", IsOpenCL ? "OpenCL" : "CUDA"},
              {"KernelName", L.Kernel},
              {"KernelFile", KernelFile},
              {"CompilerOptions", L.Code.Flags},
              {"GlobalSizeType", "CUDA"},
              {"GlobalSize", axes(Grid)},
              {"LocalSize", axes(L.Block)},
              {"Arguments", Json::array()}};
    addProblemSize(Spec, L, Grid);
    if (!L.DynamicShared.empty())
      Spec["SharedMemory"] = mostShared(L.DynamicShared);
    const Config Defaults = defaultConfig(P);
    for (const ArgumentShape &Shape :
         shapeOf(L, Defaults, Defaults, Constants).Arguments)
      Spec["Arguments"].push_back(argument(Shape));
    return Spec;
  }

private:
  Json axes(const std::vector<ExprText> &Texts) const {
    Json Object;
    for (std::size_t I = 0; I < Texts.size(); ++I)
      Object[std::string(1, "XYZ"[I])] =
          pythonText(withConstants(Texts[I], Constants), P.Parameters);
    return Object;
  }

  /// Kernel Tuner passes over GlobalSize and LocalSize. It divides ProblemSize
  /// by GridDivX and so on, and takes the block from tunables with certain
  /// names.
  void addProblemSize(Json &Spec, const Launch &L,
                      const std::vector<ExprText> &Grid) const {
    Json Divisors;
    bool IsExact = true;
    for (std::size_t I = 0; I < Grid.size(); ++I) {
      Expr Extent = withConstants(Grid[I], Constants);
      Json &Own = Divisors[fmt::format("GridDiv{}", "XYZ"[I])];
      for (; Extent.op() == Op::CeilDiv; Extent = Expr(Extent.operands()[0]))
        Own.push_back(pythonText(Extent.operands()[1], P.Parameters));
      if (Own.empty())
        Own.push_back("1");
      IsExact &= Extent.names().empty();
      Spec["ProblemSize"].push_back(
          toInteger(evaluate(Extent, defaultConfig(P))));
    }
    if (IsExact)
      Spec.update(Divisors);
    else
      fmt::print(stderr, "warning: Kernel Tuner will not launch this grid; it "
                         "needs a size, or ceil_div of one\n");
    for (std::size_t I = 0; I < L.Block.size(); ++I)
      if (const std::string Name = fmt::format("block_size_{}", "xyz"[I]);
          L.Block[I] != Name && (I == 0 || L.Block[I] != "1"))
        fmt::print(stderr,
                   "note: Kernel Tuner launches this block only if a "
                   "tunable called {} gives it\n",
                   Name);
  }

  /// T1 takes one number for all configurations.
  std::int64_t mostShared(const ExprText &Bytes) const {
    constexpr std::size_t MostListed = 1'000'000;
    const Expr E = withConstants(Bytes, Constants);
    std::vector<Parameter> Used = P.Parameters;
    std::erase_if(Used, [&](const Parameter &Param) {
      return !E.names().contains(Param.Name);
    });
    const Space Relevant(Used, {});
    const auto Points = Relevant.list(MostListed);
    if (!Points)
      fail("shared(...) depends on more than {} combinations", MostListed);
    std::int64_t Most = 0;
    for (const Point &At : *Points)
      Most = std::max(Most, toInteger(evaluate(E, Relevant.config(At))));
    if (!Used.empty())
      fmt::print(stderr,
                 "warning: T1 has one size of shared memory; writing "
                 "the largest, {} bytes\n",
                 Most);
    return Most;
  }

  void addFill(Json &Object, const Argument &Given) const {
    const bool Uniform =
        Given.File.empty() &&
        std::ranges::adjacent_find(Given.Fill, std::not_equal_to()) ==
            Given.Fill.end();
    if (!Uniform)
      fmt::print(stderr,
                 "warning: T1 cannot give the contents of '{}'; writing "
                 "a random fill\n",
                 Given.Name);
    Object["FillType"] = "Random";
    if (!Uniform || Given.Fill.empty())
      return;
    const Expr E = withConstants(Given.Fill[0], Constants);
    if (E.op() == Op::Literal) {
      Object["FillType"] = "Constant";
      Object["FillValue"] = toJson(std::holds_alternative<bool>(E.value())
                                       ? Value(toInteger(E.value()))
                                       : E.value());
    } else if (E.op() == Op::Random) {
      const Expr &Low = E.operands()[0], &High = E.operands()[1];
      if (E.names().empty() && toReal(evaluate(Low, {})) == 0)
        Object["FillValue"] = toJson(evaluate(High, {}));
      else
        fmt::print(
            stderr,
            "warning: T1's random values start at 0, so '{}' loses its range\n",
            Given.Name);
    } else {
      Object["FillType"] = "Generator";
      Object["DataSource"] = pythonText(E, WithIndex);
    }
  }

  Json argument(const ArgumentShape &Shape) const {
    constexpr std::array Memories{"Scalar", "Vector", "Local", "Symbol"};
    constexpr std::array Accesses{"ReadOnly", "ReadWrite", "WriteOnly",
                                  "ReadWrite"};
    const Argument &Given = *Shape.Spec;
    Json Object{
        {"Name", Given.Name},
        {"Type", typeName(*Shape.Type)},
        {"TypeSize", Shape.Type->Size},
        {"MemoryType", Memories.at(static_cast<std::size_t>(Given.How))},
        {"AccessType", Accesses.at(static_cast<std::size_t>(Given.Use))}};
    if (Given.How != Passing::ByValue) {
      // Where a tunable changes the type, the count is in that of the default.
      const Expr Count =
          Given.Types.size() > 1 || Given.Count.empty()
              ? Expr::literal(static_cast<std::int64_t>(Shape.Count))
              : withConstants(Given.Count, Constants);
      Object["Size"] = Count.op() == Op::Literal
                           ? Json(toInteger(Count.value()))
                           : Json(pythonText(Count, P.Parameters));
    }
    if (Given.How != Passing::Local)
      addFill(Object, Given);
    return Object;
  }

  const Plan &P;
  Bindings Constants;
  std::vector<Parameter> WithIndex;
};

} // namespace

Json exportT1(const Plan &P, const Problem &Size, const DeviceInfo *Device,
              const std::string &KernelFile) {
  if (P.Launches.size() > 1 || !P.Launches[0].DriverEntry.empty())
    fail("T1 describes one launch of one kernel, but '{}' {}", P.Name,
         P.Launches.size() > 1 ? "has several" : "has a driver");
  for (const Argument &A : P.Launches[0].Arguments)
    if (A.IsNull || !A.Parent.empty() || !A.SameAs.empty() ||
        !A.Computed.Entry.empty())
      fail("T1 has only plain values and separate buffers, and '{}' is neither",
           A.Name);
  if (!P.CompiledSizes.empty())
    fail("T1 has no sizes that are compiled in, as '{}' is",
         P.CompiledSizes[0].Name);
  Json Spec = LaunchWriter(P, merged(Size, deviceBindings(Device)))
                  .specification(KernelFile);
  // Kernel Tuner requires a device and a search, although T1 does not.
  Spec["Device"] = {{"Name", Device ? Device->Name : "any"}};
  return {{"General", {{"FormatVersion", 1}, {"TimeUnit", "Milliseconds"}}},
          {"ConfigurationSpace", spaceJson(P, spaceOf(P, {Size}, Device))},
          {"Search", {{"Name", "brute_force"}}},
          {"KernelSpecification", Spec}};
}

bool isExportedT1(std::string_view Text) {
  return Text.starts_with(R"({
  "General": {
    "FormatVersion": 1,
    "TimeUnit": "Milliseconds"
  },
  "ConfigurationSpace": {)");
}

} // namespace pragmatune
