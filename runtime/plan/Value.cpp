#include "runtime/plan/Value.h"

#include "runtime/support/Error.h"

#include <algorithm>

#include <charconv>
#include <cmath>

namespace pragmatune {
namespace {

template <typename Number>
std::optional<Number> parseWhole(std::string_view Text) {
  Number Result{};
  const char *End = Text.data() + Text.size();
  const auto [Stop, Failure] =
      std::from_chars(Text.data(), Text.data() + Text.size(), Result);
  if (Failure != std::errc() || Stop != End)
    return std::nullopt;
  return Result;
}

} // namespace

std::string toString(const Value &V) {
  std::string Text =
      std::visit([](const auto &X) { return fmt::format("{}", X); }, V);
  if (std::holds_alternative<double>(V) &&
      Text.find_first_not_of("-0123456789") == std::string::npos)
    Text += ".0";
  return Text;
}

std::string toString(const Bindings &Values) {
  std::string Text;
  for (const auto &[Name, V] : Values)
    Text += fmt::format("{}{}={}", Text.empty() ? "" : " ", Name, toString(V));
  return Text;
}

bool compatible(const Bindings &A, const Bindings &B) {
  return std::ranges::all_of(A, [&](const auto &Entry) {
    const auto Other = B.find(Entry.first);
    return Other == B.end() || Other->second == Entry.second;
  });
}

bool fitsInteger(double Real) { return Real >= -0x1p63 && Real < 0x1p63; }

double toReal(const Value &V) {
  if (const auto *Real = std::get_if<double>(&V))
    return *Real;
  return static_cast<double>(toInteger(V));
}

std::int64_t toInteger(const Value &V) {
  if (const auto *Type = std::get_if<std::string>(&V))
    fail("'{}' is a type, not a number", *Type);
  if (const auto *Real = std::get_if<double>(&V)) {
    if (!fitsInteger(*Real))
      fail("{} does not fit in a 64-bit integer", *Real);
    return static_cast<std::int64_t>(*Real);
  }
  if (const auto *Flag = std::get_if<bool>(&V))
    return *Flag;
  return std::get<std::int64_t>(V);
}

std::optional<Value> convertLike(const Value &V, const Value &Like) {
  if (V.index() == Like.index())
    return V;
  if (std::holds_alternative<std::string>(V) ||
      std::holds_alternative<std::string>(Like))
    return std::nullopt;
  const double Real = toReal(V);
  if (std::holds_alternative<double>(Like))
    return Real;
  if (!fitsInteger(Real) || Real != std::trunc(Real))
    return std::nullopt;
  if (std::holds_alternative<std::int64_t>(Like))
    return toInteger(V);
  if (Real != 0 && Real != 1)
    return std::nullopt;
  return Real == 1;
}

Value parseValue(std::string_view Text) {
  if (Text == "true" || Text == "false")
    return Text == "true";
  if (const auto Integer = parseWhole<std::int64_t>(Text))
    return *Integer;
  const auto Real = parseWhole<double>(
      Text.ends_with('f') ? Text.substr(0, Text.size() - 1) : Text);
  if (Real && std::isfinite(*Real))
    return *Real;
  return std::string(Text);
}

} // namespace pragmatune
