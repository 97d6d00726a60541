#include "tool/harness/PlanWriter.h"

#include "runtime/plan/Value.h"
#include "runtime/support/Text.h"

#include <fmt/format.h>

namespace pragmatune {
namespace {

using Strings = std::vector<std::string>;

/// On one line if that is short, and otherwise one part to a line, or as many
/// short ones as fit.
std::string braced(const Strings &Parts) {
  constexpr std::size_t Width = 64, Short = 12;
  std::string Line = fmt::format("{{{}}}", fmt::join(Parts, ", "));
  if (Line.size() <= Width && Line.find('\n') == std::string::npos)
    return Line;
  std::string Block = "{";
  std::size_t Column = Width;
  for (const std::string &Part : Parts) {
    const bool Packs = Part.size() < Short && !Part.starts_with('.');
    const bool Joins = Packs && Column + Part.size() < Width;
    Block += (Joins ? " " : "\n  ") + replaceAll(Part, "\n", "\n  ") + ",";
    Column = !Packs ? Width : (Joins ? Column : 0) + Part.size() + 2;
  }
  return Block + "\n}";
}

/// Leaves out the members whose text is empty.
std::string record(
    std::initializer_list<std::pair<std::string_view, std::string>> Members) {
  Strings Parts;
  for (const auto &[Name, Text] : Members)
    if (!Text.empty())
      Parts.push_back(fmt::format(".{} = {}", Name, Text));
  return Parts.empty() ? "" : braced(Parts);
}

std::string flag(bool Set) { return Set ? "true" : ""; }

template <typename Enum>
std::string enumerator(std::string_view Type, Enum E, const Strings &Names) {
  return fmt::format("{}::{}", Type, Names.at(static_cast<std::size_t>(E)));
}

class Writer {
public:
  explicit Writer(const PlanHooks &Hooks) : Hooks(Hooks) {}

  std::string of(const Plan &P) const {
    return record({{"Name", of(P.Name)},
                   {"Fingerprint", of(P.Fingerprint)},
                   {"Files", of(P.Files)},
                   {"Parameters", of(P.Parameters)},
                   {"Restrictions", of(P.Restrictions)},
                   {"Sizes", of(P.Sizes)},
                   {"Problems", of(P.Problems)},
                   {"Launches", of(P.Launches)},
                   {"Metrics", of(P.Metrics)},
                   {"Objective", of(P.Objective)},
                   {"Maximize", flag(P.Maximize)},
                   {"Definitions", of(P.Definitions)},
                   {"InputDigests", of(P.InputDigests)},
                   {"CompiledSizes", of(P.CompiledSizes)}});
  }

private:
  template <typename T> std::string of(const std::vector<T> &Items) const {
    Strings Parts;
    for (const T &Item : Items) {
      const std::string Text = of(Item);
      Parts.push_back(Text.empty() ? "{}" : Text);
    }
    return Items.empty() ? "" : braced(Parts);
  }

  /// `{{"a", "b"}}` would be one string, made from two iterators.
  std::string of(const std::vector<Strings> &Rows) const {
    Strings Parts;
    for (const Strings &Row : Rows)
      Parts.push_back("std::vector<ExprText>" + (Row.empty() ? "{}" : of(Row)));
    return Rows.empty() ? "" : braced(Parts);
  }

  static std::string of(const std::string &Text) {
    return Text.empty() ? "" : stringLiteral(Text);
  }

  static std::string of(const Value &V) {
    if (V == Value(INT64_MIN))
      return "INT64_MIN";
    const auto *Type = std::get_if<std::string>(&V);
    return Type ? stringLiteral(*Type) : toString(V);
  }

  std::string of(const Parameter &P) const {
    return record({{"Name", of(P.Name)},
                   {"QualifiedName", of(P.QualifiedName)},
                   {"Values", of(P.Values)},
                   {"Default", of(P.Default)},
                   {"BoolAsNumber", flag(P.BoolAsNumber)},
                   {"Unwritable", flag(P.Unwritable)}});
  }

  static std::string of(const Restriction &R) {
    return record({{"Condition", of(R.Condition)},
                   {"Text", of(R.Text)},
                   {"Origin", of(R.Origin)},
                   {"Location", of(R.Location)}});
  }

  static std::string of(const Metric &M) {
    return record({{"Name", of(M.Name)}, {"Formula", of(M.Formula)}});
  }

  std::string of(const Source &S) const {
    return record({{"Name", of(S.Name)},
                   {"Text", S.Text.empty() ? "" : Hooks.Text(S)},
                   {"Flags", of(S.Flags)},
                   {"LibraryNames", of(S.LibraryNames)},
                   {"SynchronizesGrid", of(S.SynchronizesGrid)}});
  }

  static std::string of(const Field &F) {
    return record(
        {{"Name", of(F.Name)},
         {"Kind", enumerator("Scalar", F.Kind,
                             {"Bool", "Int8", "UInt8", "Int16", "UInt16",
                              "Int32", "UInt32", "Int64", "UInt64", "Half",
                              "BFloat16", "Float", "Double"})},
         {"Offset", F.Offset == 0 ? "" : std::to_string(F.Offset)},
         {"Lanes", F.Lanes == 1 ? "" : std::to_string(F.Lanes)}});
  }

  std::string of(const ElementType &T) const {
    return record({{"Name", of(T.Name)},
                   {"Size", std::to_string(T.Size)},
                   {"Fields", of(T.Fields)},
                   {"When", of(T.When)}});
  }

  std::string of(const Argument &A) const {
    return record(
        {{"Name", of(A.Name)},
         {"How", enumerator("Passing", A.How,
                            {"ByValue", "Buffer", "Local", "Symbol", "Texture",
                             "Surface", "Sampler"})},
         {"Use", enumerator("Role", A.Use, {"In", "InOut", "Out", "Scratch"})},
         {"Types", of(A.Types)},
         {"Count", of(A.Count)},
         {"Fill", of(A.Fill)},
         {"File", A.File.empty() ? "" : Hooks.DataFile(A.File)},
         {"ShapesLaunch", flag(A.ShapesLaunch)},
         {"SameAs", of(A.SameAs)},
         {"GetsResults", flag(A.GetsResults)},
         {"IsNull", flag(A.IsNull)},
         {"Parent", of(A.Parent)},
         {"Offset", A.Offset == 0 ? "" : std::to_string(A.Offset)},
         {"Computed", record({{"Entry", of(A.Computed.Entry)},
                              {"Code", of(A.Computed.Code)},
                              {"Operands", of(A.Computed.Operands)}})},
         {"ExpectedFill", of(A.ExpectedFill)},
         {"ExpectedFile",
          A.ExpectedFile.empty() ? "" : Hooks.DataFile(A.ExpectedFile)}});
  }

  static std::string of(const CompiledSize &Size) {
    return record({{"Name", of(Size.Name)}, {"InSource", of(Size.InSource)}});
  }

  std::string of(const Reference &Answer) const {
    return record({{"Entry", of(Answer.Entry)},
                   {"OnHost", flag(Answer.OnHost)},
                   {"Code", of(Answer.Code)},
                   {"Arguments", of(Answer.Arguments)},
                   {"Block", of(Answer.Block)},
                   {"Grid", of(Answer.Grid)},
                   {"Threads", of(Answer.Threads)},
                   {"DynamicShared", of(Answer.DynamicShared)}});
  }

  std::string of(const InputFile &F) const {
    return record({{"Name", of(F.Name)}, {"Path", Hooks.DataFile(F.Path)}});
  }

  std::string of(const FileDigest &F) const {
    return record({{"Path", Hooks.DataFile(F.Path)}, {"Digest", of(F.Digest)}});
  }

  std::string of(const Launch &L) const {
    return record({{"Kernel", of(L.Kernel)},
                   {"Entry", of(L.Entry)},
                   {"Dialect", enumerator("Language", L.Dialect,
                                          {"OpenCL", "CUDA", "HIP"})},
                   {"Code", of(L.Code)},
                   {"Block", of(L.Block)},
                   {"Grid", of(L.Grid)},
                   {"Threads", of(L.Threads)},
                   {"DynamicShared", of(L.DynamicShared)},
                   {"StaticShared", of(L.StaticShared)},
                   {"Arguments", of(L.Arguments)},
                   {"Answer", of(L.Answer)},
                   {"RelativeTolerance", of(L.RelativeTolerance)},
                   {"AbsoluteTolerance", of(L.AbsoluteTolerance)},
                   {"Flops", of(L.Flops)},
                   {"Bytes", of(L.Bytes)},
                   {"DriverEntry", of(L.DriverEntry)},
                   {"DriverCode", of(L.DriverCode)},
                   {"DriverFiles", of(L.DriverFiles)},
                   {"ClusterBlocks", of(L.ClusterBlocks)}});
  }

  const PlanHooks &Hooks;
};

} // namespace

std::string writePlan(const Plan &P, const PlanHooks &Hooks) {
  return replaceAll(Writer(Hooks).of(P), "\n", "\n  ");
}

} // namespace pragmatune
