#include "runtime/search/Sampler.h"
#include "runtime/search/Strategies.h"
#include "runtime/support/Error.h"

namespace pragmatune {
namespace {

bool isValid(const Space &Domain, const Point &P) {
  if (P.size() != Domain.parameters().size())
    return false;
  for (std::size_t I = 0; I < P.size(); ++I)
    if (P[I] >= Domain.parameters()[I].Values.size())
      return false;
  return Domain.contains(P);
}

/// Holds a user's strategy to the contract.
class CheckedStrategy final : public Strategy {
public:
  CheckedStrategy(std::string Name, Space Domain,
                  std::unique_ptr<Strategy> Inner)
      : Name(std::move(Name)), Domain(std::move(Domain)),
        Inner(std::move(Inner)) {}

  std::optional<Point> ask() override {
    // A strategy that walks the space may pass every stored result in a row.
    const std::size_t MaxRepeats = Taken.size() + 10'000;
    for (std::size_t Repeats = 0; Repeats < MaxRepeats; ++Repeats) {
      std::optional<Point> P = Inner->ask();
      if (P && !isValid(Domain, *P))
        fail("the strategy '{}' proposed a point that is not in the space",
             Name);
      if (!P || Taken.insert(*P).second)
        return P;
    }
    return std::nullopt;
  }

  void tell(const Point &P, std::optional<double> Cost) override {
    Taken.insert(P);
    Inner->tell(P, Cost);
  }

  void charge(const Point &P, double Seconds) override {
    Inner->charge(P, Seconds);
  }

  bool adapts() const override { return Inner->adapts(); }

private:
  std::string Name;
  Space Domain;
  std::unique_ptr<Strategy> Inner;
  PointSet Taken;
};

} // namespace

StrategyMaker adaptCustom(std::string Name, StrategyFactory Make) {
  return [Name = std::move(Name),
          Make = std::move(Make)](const SearchContext &Context) {
    const Space &Domain = Context.Domain;
    const auto Order = std::make_shared<Sampler>(Domain, Context.Seed);
    std::unique_ptr<Strategy> Inner = Make({
        .Parameters = Domain.parameters(),
        .Contains = [Domain](const Point &P) { return isValid(Domain, P); },
        .Draw = [Order] { return Order->next(); },
        .Seed = Context.Seed,
        .Budget = Context.Budget,
    });
    if (!Inner)
      fail("the factory of the strategy '{}' returned null", Name);
    return std::make_unique<CheckedStrategy>(Name, Domain, std::move(Inner));
  };
}

} // namespace pragmatune
