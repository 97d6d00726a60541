#include "runtime/search/Sampler.h"

#include <algorithm>

namespace pragmatune {

/// So many repeats in a row mean that most of the space has been drawn.
constexpr int MaxRepeats = 32;
constexpr std::size_t BatchSize = 1 << 16;

std::optional<Point> Sampler::next() {
  for (int Try = 0; !Rest && Try < MaxRepeats; ++Try) {
    std::optional<Point> P = Domain.sample(Rng);
    if (!P)
      break;
    if (Drawn.insert(*P).second)
      return P;
  }
  if (Batch.empty())
    refill();
  if (Batch.empty())
    return std::nullopt;
  Point P = std::move(Batch.back());
  Batch.pop_back();
  return P;
}

void Sampler::refill() {
  if (!Rest)
    Rest = Domain.cursor();
  // Where sampling found nothing, points may be costly to find: start small.
  const std::size_t Wanted = std::min(BatchSize, Drawn.size() + 1);
  while (Batch.size() < Wanted) {
    std::optional<Point> P = Rest->next();
    if (!P)
      break;
    if (Drawn.insert(*P).second)
      Batch.push_back(std::move(*P));
  }
  std::ranges::shuffle(Batch, Rng);
}

} // namespace pragmatune
