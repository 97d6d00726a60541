#include "runtime/check/Blame.h"

#include <algorithm>
#include <boost/dynamic_bitset.hpp>
#include <fmt/core.h>
#include <functional>
#include <set>
#include <span>

namespace pragmatune {
namespace {

using Bits = boost::dynamic_bitset<>;

/// Limits on the work: distinct values tried for one quantity, and traits that
/// are tried in pairs.
constexpr std::size_t MostValues = 32, MostPaired = 600, MostCauses = 3;

/// A property of a configuration, and which of those checked have it.
struct Trait {
  std::string Description, Remedy;
  Bits Failing, Passing;
};

/// An integer for each configuration. Products cannot overflow it.
struct Quantity {
  std::string Text;
  std::vector<__int128> Of;
};

/// Lists traits, the most telling first, since the first takes a tie.
class TraitList {
public:
  /// Rows are the failing configurations, and then the passing ones.
  TraitList(const std::vector<Bindings> &Failing,
            const std::vector<Bindings> &Passing)
      : Failures(Failing.size()) {
    for (const auto *Group : {&Failing, &Passing})
      for (const Bindings &B : *Group)
        Rows.push_back(&B);
  }

  /// A size that is compiled in may be a type.
  bool isInteger(const std::string &Name) const {
    return !Rows.empty() &&
           std::holds_alternative<std::int64_t>(Rows[0]->at(Name));
  }

  Quantity named(const std::string &Name) const {
    Quantity Q{Name};
    for (const Bindings *B : Rows)
      Q.Of.push_back(toInteger(B->at(Name)));
    return Q;
  }

  Quantity constant(int Number) const {
    return {std::to_string(Number), std::vector<__int128>(Rows.size(), Number)};
  }

  void addOddSize(const Quantity &Q) {
    add(Q.Text + " not a power of two",
        fmt::format("({0} & ({0} - 1)) == 0", Q.Text),
        [&](std::size_t I) { return (Q.Of[I] & (Q.Of[I] - 1)) != 0; });
  }

  void addValues(const Parameter &Param) {
    std::vector<Value> Column;
    Column.reserve(Rows.size());
    for (const Bindings *B : Rows)
      Column.push_back(B->at(Param.Name));
    std::set<Value> Seen;
    for (const Value &V : std::span(Column).first(Failures))
      if (Seen.size() < MostValues && Seen.insert(V).second)
        add(fmt::format("{} = {}", Param.Name, toString(V)),
            fmt::format("{} != {}", Param.Name, toString(V)),
            [&](std::size_t I) { return Column[I] == V; });
  }

  void addBounds(const Quantity &Q) {
    const std::set<__int128> Seen(Q.Of.begin(), Q.Of.begin() + Failures);
    std::size_t Index = 0;
    for (const __int128 Bound : Seen) {
      if (++Index; Index > MostValues && Index < Seen.size())
        continue;
      add(fmt::format("{} >= {}", Q.Text, Bound),
          fmt::format("{} < {}", Q.Text, Bound),
          [&](std::size_t I) { return Q.Of[I] >= Bound; });
      add(fmt::format("{} <= {}", Q.Text, Bound),
          fmt::format("{} > {}", Q.Text, Bound),
          [&](std::size_t I) { return Q.Of[I] <= Bound; });
    }
  }

  void addRemainder(const Quantity &Whole, const Quantity &Part) {
    const bool Compound = Part.Text.find(' ') != std::string::npos;
    add(fmt::format("{} not a multiple of {}", Whole.Text, Part.Text),
        fmt::format("{} % {} == 0", Whole.Text,
                    Compound ? "(" + Part.Text + ")" : Part.Text),
        [&](std::size_t I) {
          return Part.Of[I] == 0 || Whole.Of[I] % Part.Of[I] != 0;
        });
  }

  void addOrder(const Quantity &A, const Quantity &B) {
    add(A.Text + " > " + B.Text, A.Text + " <= " + B.Text,
        [&](std::size_t I) { return A.Of[I] > B.Of[I]; });
    add(A.Text + " != " + B.Text, A.Text + " == " + B.Text,
        [&](std::size_t I) { return A.Of[I] != B.Of[I]; });
  }

  std::vector<Trait> Traits;

private:
  template <typename Test>
  void add(std::string Description, std::string Remedy, const Test &Holds) {
    const auto Among = [&](std::size_t First, std::size_t Count) {
      Bits Have(Count);
      for (std::size_t I = 0; I < Count; ++I)
        Have[I] = Holds(First + I);
      return Have;
    };
    Trait T{std::move(Description), std::move(Remedy), Among(0, Failures)};
    if (T.Failing.none())
      return;
    T.Passing = Among(Failures, Rows.size() - Failures);
    if (!T.Passing.all())
      Traits.push_back(std::move(T));
  }

  std::size_t Failures;
  std::vector<const Bindings *> Rows;
};

void listTraits(TraitList &List, const std::vector<Parameter> &Parameters,
                const std::vector<std::string> &SizeNames) {
  std::vector<Quantity> Numbers, Sizes;
  for (const Parameter &Param : Parameters)
    // Arithmetic on a switch would only find coincidences.
    if (std::holds_alternative<std::int64_t>(Param.Default) &&
        !std::ranges::is_permutation(Param.Values, std::array<Value, 2>{0, 1}))
      Numbers.push_back(List.named(Param.Name));
  Sizes.reserve(SizeNames.size());
  for (const std::string &Name : SizeNames)
    if (List.isInteger(Name))
      Sizes.push_back(List.named(Name));
  for (const Quantity &Q : Numbers)
    List.addOddSize(Q);
  for (const Parameter &Param : Parameters)
    List.addValues(Param);
  for (const Quantity &Q : Numbers) {
    List.addBounds(Q);
    List.addRemainder(Q, List.constant(32));
    for (const Quantity &Size : Sizes)
      List.addRemainder(Size, Q);
  }
  for (const Quantity &A : Numbers)
    for (const Quantity &B : Numbers)
      if (&A != &B) {
        List.addOrder(A, B);
        List.addRemainder(A, B);
      }
  for (std::size_t I = 0; I < Numbers.size(); ++I)
    for (const Quantity &B : std::span(Numbers).subspan(I + 1)) {
      Quantity Product{Numbers[I].Text + " * " + B.Text, Numbers[I].Of};
      std::ranges::transform(Product.Of, B.Of, Product.Of.begin(),
                             std::multiplies());
      List.addBounds(Product);
      for (const Quantity &Size : Sizes)
        List.addRemainder(Size, Product);
    }
}

/// The trait, or else the two together, that no passing configuration has and
/// the most of Open have.
Trait widestCause(const std::vector<Trait> &Traits, const Bits &Open) {
  Trait Best{.Failing = Bits(Open.size())};
  std::size_t Most = 0;
  std::vector<std::pair<std::size_t, const Trait *>> Partial;
  for (const Trait &T : Traits) {
    const std::size_t Count = (T.Failing & Open).count();
    if (T.Passing.any()) {
      Partial.emplace_back(Count, &T);
    } else if (Count > Most) {
      Most = Count;
      Best = T;
    }
  }
  std::ranges::stable_sort(Partial, std::greater(),
                           [](const auto &Entry) { return Entry.first; });
  Partial.resize(std::min(Partial.size(), MostPaired));
  for (std::size_t J = 0; J < Partial.size() && Partial[J].first > Most; ++J)
    for (std::size_t I = 0; I < J; ++I) {
      const Trait &A = *Partial[I].second, &B = *Partial[J].second;
      if (A.Passing.intersects(B.Passing))
        continue;
      const Bits Both = A.Failing & B.Failing;
      if (const std::size_t Count = (Both & Open).count(); Count > Most) {
        Most = Count;
        Best = {A.Description + " and " + B.Description,
                A.Remedy + " || " + B.Remedy, Both};
      }
    }
  return Best;
}

} // namespace

std::vector<Blame> findBlame(const std::vector<Parameter> &Parameters,
                             const std::vector<std::string> &Sizes,
                             const std::vector<Bindings> &Failing,
                             const std::vector<Bindings> &Passing) {
  if (Failing.empty() || Passing.empty())
    return {};
  TraitList List(Failing, Passing);
  listTraits(List, Parameters, Sizes);
  std::vector<Blame> Causes;
  Bits Open = ~Bits(Failing.size());
  while (Open.any() && Causes.size() < MostCauses) {
    const Trait Cause = widestCause(List.Traits, Open);
    if (!Cause.Failing.intersects(Open))
      break;
    Causes.push_back({Cause.Description, Cause.Remedy, Cause.Failing.count()});
    Open -= Cause.Failing;
  }
  return Causes;
}

} // namespace pragmatune
