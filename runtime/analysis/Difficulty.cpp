#include "runtime/analysis/Difficulty.h"

#include <algorithm>
#include <cmath>

namespace pragmatune {
namespace {

/// The Cartesian product, in which neighbours differ by one step in one list.
/// An edge leads to each neighbour that is no slower.
class FlowGraph {
public:
  FlowGraph(const RankedRecording &S, std::vector<std::size_t> Lengths,
            std::size_t Nodes)
      : Lengths(std::move(Lengths)), Times(Nodes, INFINITY) {
    for (const std::size_t Row : S.Ranked) {
      const Point &P = S.Data.Points[Row];
      std::size_t Node = 0;
      bool Inside = true;
      for (std::size_t I = P.size(); I-- > 0;) {
        Node = Node * this->Lengths[I] + P[I];
        Inside &= P[I] < this->Lengths[I];
      }
      if (Inside)
        Times[Node] = S.timeOf(Row);
    }
    std::erase(this->Lengths, 1);
  }

  /// Visit gets each node with the ends of its edges.
  template <typename Visitor> void forEachNode(Visitor Visit) const {
    std::vector<std::size_t> Position(Lengths.size()), Ends;
    for (std::size_t Node = 0; Node < Times.size(); ++Node) {
      Ends.clear();
      for (std::size_t I = 0, Stride = 1; I < Lengths.size();
           Stride *= Lengths[I++]) {
        if (Position[I] > 0 && Times[Node - Stride] <= Times[Node])
          Ends.push_back(Node - Stride);
        if (Position[I] + 1 < Lengths[I] && Times[Node + Stride] <= Times[Node])
          Ends.push_back(Node + Stride);
      }
      Visit(Node, Ends);
      for (std::size_t I = 0;
           I < Lengths.size() && ++Position[I] == Lengths[I];)
        Position[I++] = 0;
    }
  }

  /// The published figures rest on this damping and this rule for stopping.
  std::vector<double> pageRank() const {
    constexpr double Damping = 0.85, TolerancePerNode = 1e-6;
    const double Nodes = Times.size();
    std::vector<double> Rank(Times.size(), 1 / Nodes), Next;
    double Change = 0;
    do {
      Next.assign(Times.size(), 0);
      double Dangling = 0;
      forEachNode([&](std::size_t Node, const std::vector<std::size_t> &Ends) {
        Dangling += Ends.empty() ? Rank[Node] : 0;
        for (const std::size_t End : Ends)
          Next[End] += Rank[Node] / Ends.size();
      });
      Change = 0;
      for (std::size_t Node = 0; Node < Times.size(); ++Node) {
        Next[Node] =
            Damping * Next[Node] + (Damping * Dangling + 1 - Damping) / Nodes;
        Change += std::abs(Next[Node] - Rank[Node]);
      }
      Rank.swap(Next);
    } while (Change >= Nodes * TolerancePerNode);
    return Rank;
  }

  double timeOf(std::size_t Node) const { return Times[Node]; }

private:
  std::vector<std::size_t> Lengths;
  std::vector<double> Times;
};

/// The fewest of Total things that, drawn at random, hold one of a given few
/// at least half of the time. The two counts can swap roles.
std::size_t medianDraws(std::size_t Total, std::size_t Given) {
  std::size_t Draws = 0;
  for (double Miss = 1; Miss > 0.5; ++Draws)
    Miss *= 1 - static_cast<double>(Given) / (Total - Draws);
  return Draws;
}

} // namespace

std::optional<Landscape> surveyLandscape(const RankedRecording &S) {
  std::vector<std::size_t> Lengths;
  double Nodes = 1;
  // A default that is not among the values is no part of the space.
  for (const Parameter &Param :
       S.Data.Notes.Valid ? S.Data.Notes.Parameters : S.Data.Parameters)
    Nodes *= Lengths.emplace_back(Param.Values.size());
  if (Nodes > MostLandscapeNodes)
    return std::nullopt;
  const FlowGraph Graph(S, std::move(Lengths), Nodes);
  const std::vector<double> Rank = Graph.pageRank();
  std::vector<std::size_t> Minima;
  double Optimum = INFINITY, Total = 0;
  Graph.forEachNode([&](std::size_t Node,
                        const std::vector<std::size_t> &Ends) {
    const double Time = Graph.timeOf(Node);
    if (std::isfinite(Time) && std::ranges::none_of(Ends, [&](std::size_t End) {
          return Graph.timeOf(End) < Time;
        })) {
      Minima.push_back(Node);
      Optimum = std::min(Optimum, Time);
      Total += Rank[Node];
    }
  });
  Landscape Found{Minima.size()};
  for (std::size_t I = 0; I < CentralityMargins.size() && Total > 0; ++I) {
    double Within = 0;
    for (const std::size_t Node : Minima)
      if (Graph.timeOf(Node) <= Optimum * (1 + CentralityMargins.at(I) / 100.0))
        Within += Rank[Node];
    Found.Centrality.at(I) = Within / Total;
  }
  return Found;
}

Convergence traceConvergence(const RankedRecording &S) {
  constexpr double Near = 1.1, StepGrowth = 1.12;
  const std::size_t Total = S.Data.Results.size();
  Convergence Trace;
  double BestMs = INFINITY;
  for (std::size_t Tried = 1, NextStep = 1; Tried <= Total; ++Tried) {
    if (S.Data.Results[Tried - 1].ok())
      BestMs = std::min(BestMs, S.timeOf(Tried - 1));
    if (!Trace.RunNeeds && BestMs <= Near * S.fastestMs())
      Trace.RunNeeds = Tried;
    if (Tried < NextStep && Tried < Total)
      continue;
    NextStep = std::max<std::size_t>(Tried + 1, Tried * StepGrowth);
    const std::size_t Place = medianDraws(Total, Tried) - 1;
    Trace.Steps.push_back({Tried, S.fastestMs() / BestMs,
                           Place < S.Ranked.size()
                               ? S.fastestMs() / S.timeOf(S.Ranked[Place])
                               : 0});
  }
  Trace.RandomNeeds =
      medianDraws(Total, std::ranges::count_if(S.Ranked, [&](std::size_t Row) {
                    return S.timeOf(Row) <= Near * S.fastestMs();
                  }));
  return Trace;
}

} // namespace pragmatune
