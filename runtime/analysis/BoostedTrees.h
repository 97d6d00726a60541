// Regression by gradient-boosted trees, on features with few levels.

#ifndef PRAGMATUNE_RUNTIME_ANALYSIS_BOOSTEDTREES_H
#define PRAGMATUNE_RUNTIME_ANALYSIS_BOOSTEDTREES_H

#include <cstdint>
#include <span>
#include <vector>

namespace pragmatune {

class BoostedTrees {
public:
  static constexpr std::size_t Levels = 64;
  struct Example {
    /// Each is below Levels.
    std::vector<std::uint8_t> Features;
    double Target = 0;
  };

  /// Needs at least one example.
  explicit BoostedTrees(std::vector<Example> Examples);

  double predict(std::span<const std::uint8_t> Features) const;

private:
  struct Node {
    /// Of the one for features up to Threshold; the other follows it. 0 in a
    /// leaf.
    std::uint32_t Child = 0;
    std::uint32_t Feature = 0, Threshold = 0;
    double Value = 0;
  };

  /// Fits the targets, and leaves in them what it has not explained.
  void grow(std::size_t At, std::span<Example *> Examples, int Depth);

  double Mean = 0;
  std::vector<Node> Nodes;
  std::vector<std::size_t> Roots;
};

} // namespace pragmatune

#endif
