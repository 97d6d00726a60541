#include "runtime/check/Blame.h"

#include <algorithm>
#include <boost/dynamic_bitset.hpp>
#include <fmt/core.h>
#include <functional>
#include <set>

namespace pragmatune {
namespace {

using Bits = boost::dynamic_bitset<>;
using Test = std::function<bool(const Bindings &)>;

/// Limits on the work: distinct values tried for one quantity, and traits that
/// are tried in pairs.
constexpr std::size_t MostValues = 32, MostPaired = 600, MostCauses = 3;

/// A property of a configuration, and which of those checked have it.
struct Trait {
  std::string Description, Remedy;
  Bits Failing, Passing;
};

/// An integer that follows from a configuration. Products cannot overflow it.
struct Quantity {
  std::string Text;
  std::function<__int128(const Bindings &)> Of;
};

Quantity named(const std::string &Name) {
  return {Name, [Name](const Bindings &B) { return toInteger(B.at(Name)); }};
}

/// Lists traits, the most telling first, since the first takes a tie.
class Catalogue {
public:
  Catalogue(const std::vector<Bindings> &Failing,
            const std::vector<Bindings> &Passing)
      : Failing(Failing), Passing(Passing) {}

  void addOddSize(const Quantity &Q) {
    add(Q.Text + " not a power of two",
        fmt::format("({0} & ({0} - 1)) == 0", Q.Text),
        [&](const Bindings &B) { return (Q.Of(B) & (Q.Of(B) - 1)) != 0; });
  }

  void addValues(const Parameter &Param) {
    std::set<Value> Seen;
    for (const Bindings &B : Failing)
      if (const Value &V = B.at(Param.Name);
          Seen.size() < MostValues && Seen.insert(V).second)
        add(fmt::format("{} = {}", Param.Name, toString(V)),
            fmt::format("{} != {}", Param.Name, toString(V)),
            [&](const Bindings &Other) { return Other.at(Param.Name) == V; });
  }

  void addBounds(const Quantity &Q) {
    std::set<__int128> Seen;
    for (const Bindings &B : Failing)
      Seen.insert(Q.Of(B));
    std::size_t Index = 0;
    for (const __int128 Bound : Seen) {
      if (++Index; Index > MostValues && Index < Seen.size())
        continue;
      add(fmt::format("{} >= {}", Q.Text, Bound),
          fmt::format("{} < {}", Q.Text, Bound),
          [&](const Bindings &B) { return Q.Of(B) >= Bound; });
      add(fmt::format("{} <= {}", Q.Text, Bound),
          fmt::format("{} > {}", Q.Text, Bound),
          [&](const Bindings &B) { return Q.Of(B) <= Bound; });
    }
  }

  void addRemainder(const Quantity &Whole, const Quantity &Part) {
    const bool Compound = Part.Text.find(' ') != std::string::npos;
    add(fmt::format("{} not a multiple of {}", Whole.Text, Part.Text),
        fmt::format("{} % {} == 0", Whole.Text,
                    Compound ? "(" + Part.Text + ")" : Part.Text),
        [&](const Bindings &B) {
          return Part.Of(B) == 0 || Whole.Of(B) % Part.Of(B) != 0;
        });
  }

  void addOrder(const Quantity &A, const Quantity &B) {
    add(A.Text + " > " + B.Text, A.Text + " <= " + B.Text,
        [&](const Bindings &Values) { return A.Of(Values) > B.Of(Values); });
    add(A.Text + " != " + B.Text, A.Text + " == " + B.Text,
        [&](const Bindings &Values) { return A.Of(Values) != B.Of(Values); });
  }

  std::vector<Trait> Traits;

private:
  void add(std::string Description, std::string Remedy, const Test &Holds) {
    Trait T{std::move(Description), std::move(Remedy)};
    for (const Bindings &B : Failing)
      T.Failing.push_back(Holds(B));
    if (T.Failing.none())
      return;
    for (const Bindings &B : Passing)
      T.Passing.push_back(Holds(B));
    if (!T.Passing.all())
      Traits.push_back(std::move(T));
  }

  const std::vector<Bindings> &Failing, &Passing;
};

void listTraits(Catalogue &List, const std::vector<Parameter> &Parameters,
                const std::vector<std::string> &Sizes) {
  std::vector<Quantity> Numbers, Products;
  for (const Parameter &Param : Parameters)
    if (std::holds_alternative<std::int64_t>(Param.Default))
      Numbers.push_back(named(Param.Name));
  for (const Quantity &Q : Numbers)
    List.addOddSize(Q);
  for (const Parameter &Param : Parameters)
    List.addValues(Param);
  for (const Quantity &Q : Numbers) {
    List.addBounds(Q);
    List.addRemainder(Q, {"32", [](const Bindings &) { return 32; }});
    for (const std::string &Size : Sizes)
      List.addRemainder(named(Size), Q);
  }
  for (const Quantity &A : Numbers)
    for (const Quantity &B : Numbers) {
      if (&A != &B) {
        List.addOrder(A, B);
        List.addRemainder(A, B);
      }
      if (&A < &B)
        Products.push_back({A.Text + " * " + B.Text, [&](const Bindings &V) {
                              return A.Of(V) * B.Of(V);
                            }});
    }
  for (const Quantity &Q : Products) {
    List.addBounds(Q);
    for (const std::string &Size : Sizes)
      List.addRemainder(named(Size), Q);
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
  Catalogue List(Failing, Passing);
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
