// `exhaustive` and `random`. Each follows an order that results do not change,
// so a resumed run measures what an unbroken one would have.

#include "runtime/search/Sampler.h"
#include "runtime/search/Strategies.h"

namespace pragmatune {
namespace {

template <typename Order> class Blind final : public Strategy {
public:
  explicit Blind(std::unique_ptr<Order> Points) : Points(std::move(Points)) {}

  std::optional<Point> ask() override {
    std::optional<Point> P = Points->next();
    while (P && Told.contains(*P))
      P = Points->next();
    return P;
  }

  void tell(const Point &P, std::optional<double>) override { Told.insert(P); }

  bool adapts() const override { return false; }

private:
  std::unique_ptr<Order> Points;
  PointSet Told;
};

} // namespace

std::unique_ptr<Strategy> makeExhaustive(const SearchContext &Context) {
  return std::make_unique<Blind<Space::Cursor>>(Context.Domain.cursor());
}

std::unique_ptr<Strategy> makeRandom(const SearchContext &Context) {
  return std::make_unique<Blind<Sampler>>(
      std::make_unique<Sampler>(Context.Domain, Context.Seed));
}

} // namespace pragmatune
