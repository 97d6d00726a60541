#ifndef PRAGMATUNE_RUNTIME_SEARCH_MODEL_PORTFOLIO_H
#define PRAGMATUNE_RUNTIME_SEARCH_MODEL_PORTFOLIO_H

#include <span>
#include <vector>

namespace pragmatune {

/// Acquisition functions that take turns, and are dropped by their results. The
/// functions are numbers here, and one always stays.
class Portfolio {
public:
  /// A result's weight falls by Discount with each later one of its function.
  Portfolio(const std::vector<int> &Functions, double Discount);

  std::vector<int> active() const;
  int nextTurn();
  /// Ignores a function that was dropped.
  void record(int Function, double Cost);

  /// `multi`: these functions nominated the same point. Those that have done so
  /// five times compete, and only the best stays.
  void agree(std::span<const int> Functions);
  /// `advanced-multi`, after each round. A function that is over 10% worse than
  /// the mean five times is dropped, and one that is as much better five times
  /// becomes the only one.
  void judge();

private:
  struct Member {
    int Function;
    double Sum = 0, Weight = 0;
    int Agreed = 0, Worse = 0, Better = 0;

    double score() const;
  };

  std::vector<Member> Members;
  double Discount;
  std::size_t Turns = 0;
};

} // namespace pragmatune

#endif
