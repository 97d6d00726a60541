// `pso`: particle swarm optimisation over positions in the lists of values. The
// particles move in turn, each to an open point near where it would land.

#include "runtime/search/AdaptiveStrategy.h"
#include "runtime/search/Strategies.h"

#include <algorithm>
#include <cmath>

namespace pragmatune {
namespace {

class Swarm final : public AdaptiveStrategy {
public:
  explicit Swarm(const SearchContext &Context) : AdaptiveStrategy(Context) {}

private:
  static constexpr std::size_t SwarmSize = 20;
  static constexpr double Inertia = 0.5, OwnPull = 2, SwarmPull = 1.5;

  struct Particle {
    Point Where;
    std::vector<double> Velocity;
    Outcome Best;
  };

  std::optional<Point> propose() override {
    if (takenCount() < SwarmSize || Particles.empty())
      return std::nullopt;
    const std::size_t Turn = Moves++ % Particles.size();
    Particle &Mover = Particles[Turn];
    std::optional<Point> P = openNear(advance(Mover));
    if (P) {
      Mover.Where = *P;
      Owners.emplace(*P, Turn);
    }
    return P;
  }

  Point advance(Particle &Mover) {
    const Point &Leader =
        std::ranges::min_element(Particles, {}, &Particle::Best)->Best.Where;
    Point P = Mover.Where;
    for (std::size_t I = 0; I < P.size(); ++I) {
      const double Here = P[I];
      const double Last = Domain.parameters()[I].Values.size() - 1;
      double &Speed = Mover.Velocity[I];
      Speed *= Inertia;
      Speed += OwnPull * uniform() * (Mover.Best.Where[I] - Here);
      Speed += SwarmPull * uniform() * (Leader[I] - Here);
      P[I] = std::lround(std::clamp(Here + Speed, 0.0, Last));
    }
    return P;
  }

  /// A result that is no particle's starts one, or replaces the worst.
  void learn(const Outcome &Result) override {
    if (const auto Owner = Owners.extract(Result.Where)) {
      Outcome &Best = Particles[Owner.mapped()].Best;
      Best = std::min(Best, Result);
    } else if (Result.Cost < Failed) {
      Particle New{Result.Where, std::vector<double>(Result.Where.size()),
                   Result};
      const auto Worst =
          std::ranges::max_element(Particles, {}, &Particle::Best);
      if (Particles.size() < SwarmSize)
        Particles.push_back(std::move(New));
      else if (Result < Worst->Best)
        *Worst = std::move(New);
    }
  }

  std::vector<Particle> Particles;
  /// The particle that moved to each outstanding point.
  std::unordered_map<Point, std::size_t, PointHash> Owners;
  std::size_t Moves = 0;
};

} // namespace

std::unique_ptr<Strategy> makeSwarm(const SearchContext &Context) {
  return std::make_unique<Swarm>(Context);
}

} // namespace pragmatune
