#include "tool/ValueList.h"

#include <bit>
#include <fmt/format.h>

namespace pragmatune {

std::string valueList(const std::vector<Value> &Values) {
  constexpr std::size_t ShortestRun = 4;
  const auto At = [&](std::size_t I) -> __int128 {
    return toInteger(Values[I]);
  };
  const auto RunFrom = [&](std::size_t First, auto Follows) {
    std::size_t End = First + 1;
    while (End < Values.size() &&
           std::holds_alternative<std::int64_t>(Values[End]) && Follows(End))
      ++End;
    return End - First;
  };
  std::vector<std::string> Parts;
  for (std::size_t I = 0; I < Values.size();) {
    const std::size_t Doubling = RunFrom(I, [&](std::size_t J) {
      return At(I) > 0 && std::has_single_bit<std::uint64_t>(At(I)) &&
             At(J) == 2 * At(J - 1);
    });
    const std::size_t Even = RunFrom(I, [&](std::size_t J) {
      return At(J) > At(I) && At(J) - At(J - 1) == At(I + 1) - At(I);
    });
    if (Even >= ShortestRun) {
      const __int128 Step = At(I + 1) - At(I);
      Parts.push_back(
          fmt::format("{} to {}{}", At(I), At(I + Even - 1),
                      Step == 1 ? "" : fmt::format(" by {}", Step)));
      I += Even;
    } else if (Doubling >= ShortestRun) {
      Parts.push_back(fmt::format("pow2({}, {})", At(I), At(I + Doubling - 1)));
      I += Doubling;
    } else {
      Parts.push_back(toString(Values[I++]));
    }
  }
  return fmt::to_string(fmt::join(Parts, ", "));
}

} // namespace pragmatune
