#include "runtime/search/model/Portfolio.h"

#include <algorithm>
#include <cmath>

namespace pragmatune {

constexpr int Strikes = 5;
constexpr double Margin = 0.1;

double Portfolio::Member::score() const {
  return Weight > 0 ? Sum / Weight : HUGE_VAL;
}

Portfolio::Portfolio(const std::vector<int> &Functions, double Discount)
    : Discount(Discount) {
  for (const int Function : Functions)
    Members.push_back({Function});
}

std::vector<int> Portfolio::active() const {
  std::vector<int> Functions;
  Functions.reserve(Members.size());
  for (const Member &M : Members)
    Functions.push_back(M.Function);
  return Functions;
}

int Portfolio::nextTurn() { return Members[Turns++ % Members.size()].Function; }

void Portfolio::record(int Function, double Cost) {
  for (Member &M : Members)
    if (M.Function == Function) {
      M.Sum = M.Sum * Discount + Cost;
      M.Weight = M.Weight * Discount + 1;
    }
}

void Portfolio::agree(std::span<const int> Functions) {
  std::vector<Member> Rivals;
  for (Member &M : Members)
    if (std::ranges::count(Functions, M.Function) && ++M.Agreed >= Strikes)
      Rivals.push_back(M);
  if (Rivals.size() < 2)
    return;
  const int Winner = std::ranges::min(Rivals, {}, &Member::score).Function;
  std::erase_if(Members, [&](const Member &M) {
    return M.Function != Winner &&
           std::ranges::count(Rivals, M.Function, &Member::Function);
  });
  for (Member &M : Members)
    M.Agreed = 0;
}

void Portfolio::judge() {
  double Mean = 0;
  for (const Member &M : Members)
    Mean += M.score() / Members.size();
  if (Members.size() < 2 || !std::isfinite(Mean))
    return;
  for (Member &M : Members) {
    M.Worse += M.score() > Mean + Margin * std::abs(Mean);
    M.Better += M.score() < Mean - Margin * std::abs(Mean);
  }
  const auto Loser = std::ranges::max_element(Members, {}, &Member::Worse);
  const Member Leader = std::ranges::max(Members, {}, &Member::Better);
  if (Loser->Worse >= Strikes) {
    Members.erase(Loser);
    for (Member &M : Members)
      M.Worse = M.Better = 0;
  } else if (Leader.Better >= Strikes) {
    Members = {Leader};
  }
}

} // namespace pragmatune
