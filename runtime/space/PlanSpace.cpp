#include "runtime/space/PlanSpace.h"

#include "runtime/plan/Formula.h"
#include "runtime/plan/Uses.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <sstream>

namespace pragmatune {
namespace {

using SizeLists = std::map<std::string, std::vector<Value>>;

bool isTypeName(const std::string &Text) {
  return Text != "true" && Text != "false" && !Text.empty() &&
         !std::isdigit(static_cast<unsigned char>(Text[0])) &&
         std::ranges::all_of(Text, [](unsigned char C) {
           return std::isalnum(C) || C == '_' || C == ':' || C == ' ';
         });
}

SizeLists parseOverrides(const std::vector<std::string> &Overrides) {
  SizeLists Lists;
  for (const std::string &Override : Overrides) {
    std::istringstream Items(Override);
    std::string Name;
    for (std::string Item; std::getline(Items >> std::ws, Item, ',');) {
      if (const std::size_t Equals = Item.find('='); Equals != Item.npos) {
        Name = Item.substr(0, Equals);
        Item.erase(0, Equals + 1);
      }
      if (Name.empty())
        fail<UsageError>("--problem needs NAME=SIZE, not '{}'", Override);
      try {
        const Value Size = isTypeName(Item) ? Item : evaluate(Item, {});
        Lists[Name].push_back(convertLike(Size, std::int64_t()).value_or(Size));
      } catch (const Error &Failure) {
        fail<UsageError>("--problem {}: {}", Override, Failure.what());
      }
    }
  }
  return Lists;
}

bool namesSize(const std::string &Given, const std::string &Size) {
  return Size == Given || Size.ends_with("::" + Given);
}

std::vector<Problem> declaredProblems(const Plan &P, const DeviceInfo *Device) {
  std::vector<Problem> Problems;
  for (const std::vector<ExprText> &Row : P.Problems) {
    Problem &Sizes = Problems.emplace_back();
    Bindings Known = deviceBindings(Device);
    for (std::size_t I = 0; I < Row.size(); ++I) {
      const Expr Size = Expr::parse(Row[I]);
      if (Device || std::ranges::all_of(Size.names(), [&](const auto &Name) {
            return Known.contains(Name);
          }))
        Known[P.Sizes.at(I)] = Sizes[P.Sizes.at(I)] = evaluate(Size, Known);
    }
  }
  if (Problems.empty())
    Problems.emplace_back();
  return Problems;
}

/// The layouts of the arguments are known only for the declared types, and for
/// the declared values of a compiled size that they follow.
void checkGivenSize(const Plan &P, const std::string &Name, const Value &V) {
  const std::vector<Problem> Declared = declaredProblems(P, nullptr);
  const auto Example = Declared[0].find(Name);
  const bool TakesTypes = Example != Declared[0].end() &&
                          std::holds_alternative<std::string>(Example->second);
  if (!TakesTypes && std::holds_alternative<std::string>(V))
    fail<UsageError>("--problem: '{}' takes numbers, not '{}'", Name,
                     toString(V));
  bool ShapesTypes = TakesTypes;
  for (const Launch &L : P.Launches)
    for (const Argument &A : L.Arguments)
      for (const ElementType &Type : A.Types)
        ShapesTypes |= namesIn(Type.When).contains(Name);
  if (ShapesTypes && std::ranges::none_of(Declared, [&](const Problem &Size) {
        return Size.at(Name) == V;
      }))
    fail<UsageError>("--problem: '{}' decides types, so add {} to its "
                     "problem(...) clause first",
                     Name, toString(V));
}

/// A name with one value has it in every problem; longer lists go side by side.
std::vector<Problem> givenProblems(const Plan &P, const SizeLists &Lists) {
  std::vector<Problem> Rows(1);
  for (const auto &[Name, Values] : Lists)
    for (const std::string &Size : P.Sizes) {
      if (!namesSize(Name, Size))
        continue;
      for (const Value &V : Values)
        checkGivenSize(P, Size, V);
      if (Rows.size() == 1)
        Rows.resize(Values.size(), Problem(Rows[0]));
      if (Values.size() != 1 && Values.size() != Rows.size())
        fail<UsageError>(
            "--problem: '{}' has {} values where another size has {}", Name,
            Values.size(), Rows.size());
      for (std::size_t I = 0; I < Rows.size(); ++I)
        Rows[I][Size] = Values[I % Values.size()];
    }
  return Rows;
}

std::vector<Restriction> deviceLimits(const Launch &L,
                                      const DeviceInfo &Device) {
  std::vector<Restriction> Limits;
  const auto Add = [&](const std::string &Amount, std::int64_t Most,
                       std::string_view What) {
    if (!Amount.empty() && Most > 0)
      Limits.push_back({fmt::format("{} <= {}", Amount, Most),
                        fmt::format("at most {} {}", Most, What),
                        "device limit", Device.Id});
  };
  const auto Join = [](std::string &Whole, char Operator,
                       const ExprText &Part) {
    if (!Part.empty())
      Whole +=
          (Whole.empty() ? "(" : fmt::format(" {} (", Operator)) + Part + ")";
  };
  std::string Threads, Shared;
  for (std::size_t Axis = 0; Axis < L.Block.size(); ++Axis) {
    Join(Threads, '*', L.Block[Axis]);
    if (Device.MaxBlock.at(Axis) < Device.MaxThreadsPerBlock)
      Add("(" + L.Block[Axis] + ")", Device.MaxBlock[Axis],
          fmt::format("threads along {}", "xyz"[Axis]));
  }
  Add(Threads, Device.MaxThreadsPerBlock, "threads per block");
  Join(Shared, '+', L.StaticShared);
  // CUDA gives a block more only as dynamic memory.
  if (L.Dialect != Language::OpenCL &&
      (Device.Architecture.starts_with("sm_") || Device.Name == "cpu"))
    Add(Shared, MostSharedWithoutOptIn, "bytes of static shared memory");
  Join(Shared, '+', L.DynamicShared);
  for (const Argument &A : L.Arguments)
    if (A.How == Passing::Local && !A.Count.empty())
      Join(Shared, '+',
           fmt::format("({}) * {}", A.Count,
                       std::ranges::min(A.Types, {}, &ElementType::Size).Size));
  Add(Shared, Device.SharedMemoryPerBlock, "bytes of shared memory per block");
  return Limits;
}

/// Returns whether E may be 0 although its names are positive.
bool mayBeZero(const Expr &E) {
  constexpr std::array Positive{Op::Add,     Op::Multiply, Op::CeilDiv,
                                Op::RoundUp, Op::Min,      Op::Max};
  return !E.operands().empty() &&
         (!std::ranges::count(Positive, E.op()) ||
          std::ranges::any_of(E.operands(), mayBeZero));
}

/// R with the constants that it uses, or nothing where one needs a device.
std::optional<Constraint> bindRestriction(const Plan &P, const Restriction &R,
                                          const Bindings &Known) {
  Constraint Bound{R};
  for (const std::string &Name : Expr::parse(R.Condition).names()) {
    if (std::ranges::count(P.Parameters, Name, &Parameter::Name))
      continue;
    if (const auto Found = Known.find(Name); Found != Known.end())
      Bound.Constants.insert(*Found);
    else if (Name.starts_with("device.") || std::ranges::count(P.Sizes, Name))
      return std::nullopt;
  }
  return Bound;
}

} // namespace

Bindings deviceBindings(const DeviceInfo *Device) {
  if (!Device)
    return {};
  return {{"device.warp_size", Device->WarpSize},
          {"device.compute_units", Device->ComputeUnits},
          {"device.max_threads_per_block", Device->MaxThreadsPerBlock},
          {"device.shared_memory_per_block", Device->SharedMemoryPerBlock},
          {"device.is_cpu", Device->IsCpu}};
}

void checkProblemOverrides(const std::vector<Plan> &Plans,
                           const std::vector<std::string> &Overrides) {
  std::vector<std::string> Sizes;
  for (const Plan &P : Plans)
    Sizes.insert(Sizes.end(), P.Sizes.begin(), P.Sizes.end());
  for (const auto &List : parseOverrides(Overrides))
    if (std::ranges::none_of(Sizes, [&](const auto &Size) {
          return namesSize(List.first, Size);
        }))
      fail<UsageError>("--problem: no problem(...) clause declares '{}'{}",
                       List.first, didYouMean(List.first, Sizes));
}

std::vector<Problem> problemsOf(const Plan &P, const DeviceInfo *Device,
                                const std::vector<std::string> &Overrides) {
  std::vector<Problem> Problems;
  for (const Problem &Given : givenProblems(P, parseOverrides(Overrides)))
    for (const Problem &Declared : declaredProblems(P, Device)) {
      Problem Merged = Given;
      Merged.insert(Declared.begin(), Declared.end());
      if (!std::ranges::count(Problems, Merged))
        Problems.push_back(std::move(Merged));
    }
  return Problems;
}

Space spaceOf(const Plan &P, const std::vector<Problem> &Problems,
              const DeviceInfo *Device, const ValueLists &Pinned) {
  std::vector<Restriction> Rules = P.Restrictions;
  if (Device)
    for (const Launch &L : P.Launches)
      std::ranges::move(deviceLimits(L, *Device), std::back_inserter(Rules));
  for (const Launch &L : P.Launches)
    // A driver may launch with other sizes.
    for (const ExprText &Blocks : L.Grid.empty() ? L.Threads : L.Grid)
      if (L.DriverEntry.empty() && followsTunable(P, Blocks) &&
          mayBeZero(Expr::parse(Blocks))) {
        const std::string Rule =
            Expr::apply(Op::Greater,
                        {Expr::parse(Blocks), Expr::literal(std::int64_t{0})})
                .str();
        Rules.push_back({Rule, Rule, std::string(EmptyGridOrigin), L.Kernel});
      }

  std::vector<Constraint> Constraints;
  for (const Restriction &R : Rules) {
    std::set<Bindings> Seen;
    for (Bindings Known :
         Problems.empty() ? std::vector<Problem>(1) : Problems) {
      Known.merge(deviceBindings(Device));
      std::optional<Constraint> Bound = bindRestriction(P, R, Known);
      if (Bound && Seen.insert(Bound->Constants).second)
        Constraints.push_back(std::move(*Bound));
    }
  }

  std::vector<Parameter> Parameters = P.Parameters;
  for (Parameter &Param : Parameters)
    if (const auto Pin = Pinned.find(Param.Name); Pin != Pinned.end())
      Param.Values = Pin->second;
  return {std::move(Parameters), std::move(Constraints)};
}

std::string spaceText(const Space &Domain) {
  std::string Text;
  for (const Parameter &Param : Domain.parameters()) {
    Text += "\n" + Param.Name;
    for (const Value &V : Param.Values)
      Text += " " + toString(V);
  }
  for (const Constraint &C : Domain.constraints())
    Text += "\n" + C.Rule.Condition;
  return Text;
}

std::string describe(const Constraint &C) {
  const Restriction &R = C.Rule;
  return fmt::format("'{}' ({}{}{}){}", R.Text.empty() ? R.Condition : R.Text,
                     R.Origin, R.Location.empty() ? "" : ", ", R.Location,
                     C.Constants.empty() ? ""
                                         : " with " + toString(C.Constants));
}

void requireNonEmpty(const Space &Domain, std::string_view Kernel) {
  if (Random Rng(0); Domain.sample(Rng) || Domain.size().Count > 0)
    return;
  std::string Causes;
  for (const Constraint &C : Domain.conflict())
    Causes += "\n  " + describe(C);
  fail("the space of '{}' is empty: no configuration satisfies{}", Kernel,
       Causes);
}

} // namespace pragmatune
