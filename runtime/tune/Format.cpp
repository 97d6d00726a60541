#include "runtime/tune/Format.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace pragmatune {

std::string formatFigure(double Amount) {
  const double Magnitude = std::abs(Amount);
  if (!(Magnitude >= 1e-4 && Magnitude < 1e9))
    return fmt::format("{:.3g}", Amount);
  const int Decimals = 2 - static_cast<int>(std::floor(std::log10(Magnitude)));
  return fmt::format("{:.{}f}", Amount, std::max(Decimals, 0));
}

std::string formatTime(double Milliseconds) {
  return formatFigure(Milliseconds) + " ms";
}

std::string formatCount(const SpaceSize &Size) {
  return Size.Exact ? fmt::format("{:.0f}", Size.Count)
                    : fmt::format("about {:.2g}", Size.Count);
}

Json countJson(long double Count) {
  return Count < 0x1p64L ? Json(static_cast<std::uint64_t>(Count))
                         : Json(static_cast<double>(Count));
}

std::string formatCounts(const StatusCounts &Counts) {
  std::vector<std::string> Parts;
  for (std::size_t I = 0; I < Counts.size(); ++I)
    if (I == 0 || Counts.at(I) > 0)
      Parts.push_back(fmt::format("{} {}", Counts.at(I), StatusNames.at(I)));
  return fmt::format("{}", fmt::join(Parts, ", "));
}

Json toJson(const StatusCounts &Counts) {
  Json Object;
  for (std::size_t I = 0; I < Counts.size(); ++I)
    Object[std::string(StatusNames.at(I))] = Counts.at(I);
  return Object;
}

void addToJson(Json &Object, const Resources &Usage) {
  if (Usage.Registers)
    Object["registers"] = *Usage.Registers;
  if (Usage.SharedBytes)
    Object["shared_bytes"] = *Usage.SharedBytes;
  if (Usage.SpillBytes)
    Object["spill_bytes"] = *Usage.SpillBytes;
}

std::string gist(const std::string &Message) {
  constexpr std::size_t Longest = 300;
  const std::size_t Mention = Message.find("error");
  const std::size_t Start =
      Mention == std::string::npos ? 0 : Message.rfind('\n', Mention) + 1;
  return Message.substr(Start,
                        std::min(Message.find('\n', Start) - Start, Longest));
}

} // namespace pragmatune
