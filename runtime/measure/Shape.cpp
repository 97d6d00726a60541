#include "runtime/measure/Shape.h"

#include "runtime/measure/Elements.h"
#include "runtime/plan/Formula.h"
#include "runtime/plan/Variant.h"

#include <algorithm>

namespace pragmatune {

namespace {

/// Past any device's memory, and far from overflowing a size.
constexpr std::int64_t MostBytes = std::int64_t{1} << 56;

std::int64_t amount(const ExprText &Text, const Bindings &Names,
                    std::string_view What, std::int64_t Least) {
  std::int64_t Amount = 0;
  try {
    Amount = toInteger(evaluate(Text, Names));
  } catch (const Error &Failure) {
    fail("{}: {}", What, Failure.what());
  }
  if (Amount < Least || Amount > MostBytes)
    fail("{} is {}, from '{}'", What, Amount, Text);
  return Amount;
}

std::size_t divideUp(std::size_t A, std::size_t B) { return (A + B - 1) / B; }

} // namespace

ArgumentShape argumentShape(const Argument &A, const Bindings &Names,
                            const Config &Defaults, const Bindings &Constants) {
  ArgumentShape Shape{&A, &typeIn(A, Names)};
  Shape.BaseType = A.Types.size() == 1
                       ? Shape.Type
                       : &typeIn(A, merged(Defaults, Constants));
  for (const ExprText &Fill :
       A.Computed.Entry.empty() ? A.Fill : A.Computed.Operands)
    for (const std::string &Name : Expr::parse(Fill).names())
      if (const auto Found = Names.find(Name); Found != Names.end())
        Shape.FillNames.insert(*Found);
  if (A.Count.empty())
    return Shape;

  Shape.Count = Shape.BaseCount =
      amount(A.Count, Names, fmt::format("the size of '{}'", A.Name), 0);
  if (Shape.Count >
      MostBytes /
          std::max({Shape.Type->Size, Shape.BaseType->Size, std::size_t{1}}))
    fail("'{}' has {} elements, which is more than any device's memory holds",
         A.Name, Shape.Count);
  if (Shape.Type == Shape.BaseType || A.How == Passing::Local ||
      Shape.Type->Fields.empty())
    return Shape;
  const std::size_t Lanes = laneCount(*Shape.Type),
                    BaseLanes = laneCount(*Shape.BaseType);
  if (std::ranges::any_of(Expr::parse(A.Count).names(), [&](const auto &Name) {
        return Defaults.contains(Name);
      }))
    Shape.BaseCount = divideUp(Shape.Count * Lanes, BaseLanes);
  else
    Shape.Count = divideUp(Shape.BaseCount * BaseLanes, Lanes);
  return Shape;
}

std::size_t indexOf(const LaunchShape &Shape, const std::string &Name) {
  for (std::size_t I = 0; I < Shape.Arguments.size(); ++I)
    if (Shape.Arguments[I].Spec->Name == Name)
      return I;
  fail("the launch has no argument '{}'", Name);
}

std::size_t ownerOf(const LaunchShape &Shape, std::size_t Index) {
  const Argument &A = *Shape.Arguments[Index].Spec;
  if (A.SameAs.empty())
    return Index;
  for (std::size_t I = 0; I < Index && A.How == Passing::Buffer; ++I)
    if (const Argument &Earlier = *Shape.Arguments[I].Spec;
        Earlier.Name == A.SameAs && Earlier.How == Passing::Buffer)
      return ownerOf(Shape, I);
  fail("'{}' is to be the same buffer as '{}', which is no earlier buffer",
       A.Name, A.SameAs);
}

std::vector<ArgumentShape> usersOf(const LaunchShape &Shape,
                                   std::size_t Index) {
  std::vector<ArgumentShape> Users{Shape.Arguments[Index]};
  for (std::size_t I = Index + 1; I < Shape.Arguments.size(); ++I)
    if (ownerOf(Shape, I) == Index)
      Users.push_back(Shape.Arguments[I]);
  return Users;
}

const ElementType &typeIn(const Argument &A, const Bindings &Names) {
  for (const ElementType &Type : A.Types)
    if (Type.When.empty() || toReal(evaluate(Type.When, Names)) != 0)
      return Type;
  fail("'{}' has no known type in this configuration", A.Name);
}

double argumentBytes(const Plan &P, const Bindings &Constants) {
  const Config Defaults = defaultConfig(P);
  double Bytes = 0;
  for (const Launch &L : P.Launches)
    for (const ArgumentShape &A :
         shapeOf(L, Defaults, Defaults, Constants).Arguments)
      Bytes += static_cast<double>(A.bytes());
  return Bytes;
}

Bindings merged(Bindings Values, const Bindings &Constants) {
  Values.insert(Constants.begin(), Constants.end());
  return Values;
}

Geometry geometryOf(const Launch &L, const Bindings &Names) {
  Geometry Shape;
  Shape.Dimensions = std::max(
      {L.Block.size(), L.Grid.size(), L.Threads.size(), std::size_t{1}});
  for (std::size_t Axis = 0; Axis < L.Block.size(); ++Axis)
    Shape.Block.at(Axis) =
        amount(L.Block[Axis], Names, "a dimension of the block", 1);
  for (std::size_t Axis = 0; Axis < L.Grid.size(); ++Axis)
    Shape.Grid.at(Axis) =
        amount(L.Grid[Axis], Names, "a dimension of the grid", 1);
  for (std::size_t Axis = 0; Axis < L.Threads.size(); ++Axis)
    Shape.Grid.at(Axis) =
        divideUp(amount(L.Threads[Axis], Names, "the number of threads", 1),
                 Shape.Block.at(Axis));
  if (!L.DynamicShared.empty())
    Shape.DynamicShared =
        amount(L.DynamicShared, Names, "the size of shared memory", 0);
  return Shape;
}

LaunchShape shapeOf(const Launch &L, const Config &Values,
                    const Config &Defaults, const Bindings &Constants) {
  const Bindings Names = merged(Values, Constants);
  LaunchShape Shape{geometryOf(L, Names)};
  for (const Argument &A : L.Arguments)
    Shape.Arguments.push_back(argumentShape(A, Names, Defaults, Constants));
  return Shape;
}

} // namespace pragmatune
