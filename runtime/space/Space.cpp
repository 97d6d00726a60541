#include "runtime/space/Space.h"

#include "runtime/space/Component.h"

#include <algorithm>
#include <numeric>

namespace pragmatune {

std::size_t PointHash::operator()(const Point &P) const {
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char *>(P.data()), P.size() * sizeof(P[0])});
}

struct Space::Data {
  std::vector<Parameter> Parameters;
  std::vector<Constraint> Constraints;
  std::vector<Rule> Rules;
  std::vector<Component::Axis> Axes;
  std::vector<Component> Components;
  /// A rule that uses no parameter is false.
  bool Impossible = false;
  /// Of a space that was given as points, in ascending order.
  std::optional<std::vector<Point>> Points;

  void bindRules();
  void narrowAxes();
  void findComponents();
  class Odometer;
};

void Space::Data::bindRules() {
  std::vector<Formula::Variable> Variables;
  Variables.reserve(Parameters.size());
  for (const Parameter &Param : Parameters)
    Variables.push_back(
        {Param.Name, Param.Values.empty() ? Param.Default : Param.Values[0]});
  for (const Constraint &C : Constraints) {
    const Expr Condition = Expr::parse(C.Rule.Condition);
    Rule &Added = Rules.emplace_back(
        Rule{C.Rule, Formula(Condition, C.Constants, Variables)});
    const std::set<std::string> Names = Condition.names();
    for (std::size_t I = 0; I < Parameters.size(); ++I)
      if (Names.contains(Parameters[I].Name))
        Added.Uses.push_back(I);
  }
}

void Space::Data::narrowAxes() {
  for (const Parameter &Param : Parameters) {
    Component::Axis A{.Position = Axes.size()};
    for (const Value &V : Param.Values) {
      A.Allowed.push_back(A.Cells.size());
      A.Cells.push_back(toCell(V));
    }
    Axes.push_back(std::move(A));
  }
  std::vector<Cell> Values(Parameters.size());
  for (const Rule &R : Rules) {
    if (R.Uses.empty())
      Impossible |= !R.holds(nullptr);
    if (R.Uses.size() != 1)
      continue;
    Component::Axis &A = Axes[R.Uses[0]];
    std::erase_if(A.Allowed, [&](std::uint32_t Index) {
      Values[A.Position] = A.Cells[Index];
      return !R.holds(Values.data());
    });
  }
}

void Space::Data::findComponents() {
  std::vector<std::size_t> Group(Parameters.size());
  std::iota(Group.begin(), Group.end(), 0);
  for (const Rule &R : Rules)
    for (const std::size_t Position : R.Uses)
      std::ranges::replace(Group, std::size_t(Group[Position]),
                           std::size_t(Group[R.Uses[0]]));
  std::map<std::size_t, std::vector<Component::Axis>> Members;
  std::map<std::size_t, std::vector<const Rule *>> Ties;
  for (const Component::Axis &A : Axes)
    Members[Group[A.Position]].push_back(A);
  for (const Rule &R : Rules)
    if (R.Uses.size() > 1)
      Ties[Group[R.Uses[0]]].push_back(&R);
  for (auto &[Key, Joined] : Members)
    Components.emplace_back(std::move(Joined), Ties[Key], Parameters.size());
}

class Space::Data::Odometer final : public Cursor {
public:
  explicit Odometer(std::shared_ptr<const Data> Owner)
      : Owner(std::move(Owner)) {}

  std::optional<Point> next() override {
    if (Owner->Points)
      return Visited < Owner->Points->size()
                 ? std::optional((*Owner->Points)[Visited++])
                 : std::nullopt;
    Over = Over || !(Visited++ == 0 ? start() : step());
    return Over ? std::nullopt : std::optional(Current);
  }

private:
  bool start() {
    Current.resize(Owner->Parameters.size());
    return !Owner->Impossible &&
           std::ranges::all_of(Owner->Components, [&](const Component &C) {
             return Wheels.emplace_back(C).next(Current);
           });
  }

  bool step() {
    for (std::size_t I = Wheels.size(); I-- > 0;) {
      if (Wheels[I].next(Current))
        return true;
      Wheels[I] = Component::Walk(Owner->Components[I]);
      Wheels[I].next(Current);
    }
    return false;
  }

  std::shared_ptr<const Data> Owner;
  std::vector<Component::Walk> Wheels;
  Point Current;
  std::size_t Visited = 0;
  bool Over = false;
};

Space::Space(std::vector<Parameter> Parameters,
             std::vector<Constraint> Constraints)
    : Shared(std::make_shared<Data>()) {
  Shared->Parameters = std::move(Parameters);
  Shared->Constraints = std::move(Constraints);
  Shared->bindRules();
  Shared->narrowAxes();
  Shared->findComponents();
}

Space Space::ofPoints(std::vector<Parameter> Parameters,
                      std::vector<Point> Points) {
  std::ranges::sort(Points);
  Points.erase(std::unique(Points.begin(), Points.end()), Points.end());
  Space Result(std::move(Parameters), {});
  Result.Shared->Points = std::move(Points);
  return Result;
}

const std::vector<Parameter> &Space::parameters() const {
  return Shared->Parameters;
}

const std::vector<Constraint> &Space::constraints() const {
  return Shared->Constraints;
}

Config Space::config(const Point &P) const {
  Config Values;
  for (std::size_t I = 0; I < P.size(); ++I)
    Values[parameters()[I].Name] = parameters()[I].Values[P[I]];
  return Values;
}

std::optional<Point> Space::point(const Config &Values) const {
  Point P;
  for (const Parameter &Param : parameters()) {
    const auto Given = Values.find(Param.Name);
    if (Given == Values.end() || Param.Values.empty())
      return std::nullopt;
    const auto Found = std::ranges::find(
        Param.Values,
        convertLike(Given->second, Param.Values[0]).value_or(Given->second));
    if (Found == Param.Values.end())
      return std::nullopt;
    P.push_back(Found - Param.Values.begin());
  }
  return P;
}

bool Space::contains(const Point &P) const {
  if (Shared->Points)
    return std::ranges::binary_search(*Shared->Points, P);
  if (P.size() != parameters().size())
    return false;
  std::vector<Cell> Values(P.size());
  for (const Component::Axis &A : Shared->Axes) {
    if (!std::ranges::binary_search(A.Allowed, P[A.Position]))
      return false;
    Values[A.Position] = A.Cells[P[A.Position]];
  }
  return std::ranges::all_of(
      Shared->Rules, [&](const Rule &R) { return R.holds(Values.data()); });
}

const Constraint *Space::firstBroken(const Config &Values) const {
  std::vector<Cell> Cells;
  for (const Parameter &Param : parameters()) {
    const auto Given = Values.find(Param.Name);
    const Value &V = Given == Values.end() ? Param.Default : Given->second;
    Cells.push_back(toCell(convertLike(V, Param.Default).value_or(V)));
  }
  for (std::size_t I = 0; I < Shared->Rules.size(); ++I)
    if (!Shared->Rules[I].holds(Cells.data()))
      return &Shared->Constraints[I];
  return nullptr;
}

long double Space::cartesian() const {
  long double Product = 1;
  for (const Parameter &Param : parameters())
    Product *= Param.Values.size();
  return Product;
}

SpaceSize Space::size(std::uint64_t Effort) const {
  if (Shared->Points)
    return {static_cast<long double>(Shared->Points->size())};
  if (Shared->Impossible)
    return {};
  SpaceSize Total{1};
  for (const Component &C : Shared->Components) {
    const SpaceSize Part = C.size(Effort);
    if (Part.Exact && Part.Count == 0)
      return {};
    Total = {Total.Count * Part.Count, Total.Exact && Part.Exact};
  }
  return Total;
}

std::vector<Constraint> Space::conflict() const {
  if (size().Count > 0)
    return {};
  std::vector<Constraint> Kept = constraints();
  for (std::size_t I = Kept.size(); I-- > 0;) {
    std::vector<Constraint> Others = Kept;
    Others.erase(Others.begin() + I);
    if (Space(parameters(), Others).size().Count == 0)
      Kept = std::move(Others);
  }
  return Kept;
}

std::optional<Point> Space::sample(Random &Rng) const {
  if (const auto &Points = Shared->Points)
    return Points->empty() ? std::nullopt
                           : std::optional((*Points)[Rng() % Points->size()]);
  Point P(parameters().size());
  if (Shared->Impossible ||
      !std::ranges::all_of(Shared->Components, [&](const Component &C) {
        return C.sample(Rng, P);
      }))
    return std::nullopt;
  return P;
}

std::optional<std::vector<Point>> Space::list(std::size_t Limit) const {
  // An estimate may be off, so only one far above the limit settles it.
  if (const SpaceSize Size = size();
      Size.Count > (Size.Exact ? 1.0L : 4.0L) * Limit)
    return std::nullopt;
  std::vector<Point> Points;
  const std::unique_ptr<Cursor> Walk = cursor();
  while (std::optional<Point> P = Walk->next()) {
    if (Points.size() == Limit)
      return std::nullopt;
    Points.push_back(std::move(*P));
  }
  std::ranges::sort(Points);
  return Points;
}

std::unique_ptr<Space::Cursor> Space::cursor() const {
  return std::make_unique<Data::Odometer>(Shared);
}

} // namespace pragmatune
