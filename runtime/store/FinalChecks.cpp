#include "runtime/store/FinalChecks.h"

#include "runtime/support/Error.h"

#include <nlohmann/json.hpp>

#include <fmt/format.h>

namespace pragmatune {

std::string describe(const SizeFailure &Failure) {
  return fmt::format("{} at {}: {}\n  If the program's sizes allow it, "
                     "restrict({}) admits it.",
                     toString(Failure.Outcome), toString(Failure.Size),
                     Failure.Message.substr(0, Failure.Message.find('\n')),
                     Failure.Restriction);
}

bool FinalChecks::hasRace(const Config &Values) const {
  const auto Found = Races.find(Values);
  return Found != Races.end() && Found->second.isFault();
}

bool FinalChecks::failsAtOtherSizes(const Config &Values) const {
  const auto Found = AtOtherSizes.find(Values);
  return Found != AtOtherSizes.end() && Found->second;
}

Json toJson(const FinalChecks &Checks) {
  Json Verdicts = Json::array();
  for (const auto &[Values, Failure] : Checks.AtOtherSizes) {
    Json Verdict{{"config", toJson(Values)}};
    if (Failure)
      Verdict["failure"] = {{"problem", toJson(Failure->Size)},
                            {"status", toString(Failure->Outcome)},
                            {"message", Failure->Message},
                            {"restrict", Failure->Restriction}};
    Verdicts.push_back(std::move(Verdict));
  }
  Json Usage = Json::array();
  for (const auto &[Values, Used] : Checks.ShippedUsage)
    Usage.push_back({{"config", toJson(Values)},
                     {"registers", Used.Registers.value_or(0)},
                     {"shared_bytes", Used.SharedBytes.value_or(0)},
                     {"spill_bytes", Used.SpillBytes.value_or(0)}});
  Json Races = Json::array();
  for (const auto &[Values, Verdict] : Checks.Races)
    Races.push_back({{"config", toJson(Values)},
                     {"checker", Verdict.Checker},
                     {"message", Verdict.Message}});
  return {
      {"vacuous", Checks.Vacuous},   {"races", Races},
      {"compiler", Checks.Compiler}, {"shipped_usage", Usage},
      {"other_sizes", Verdicts},     {"had_other_size", Checks.HadOtherSize}};
}

FinalChecks toFinalChecks(const Json &Object) {
  FinalChecks Checks{.Vacuous = Object.at("vacuous"),
                     .HadOtherSize = Object.at("had_other_size"),
                     .Compiler = Object.value("compiler", "")};
  for (const Json &Used : Object.value("shipped_usage", Json::array()))
    Checks.ShippedUsage[toBindings(Used.at("config"))] = {
        Used.at("registers").get<std::int64_t>(),
        Used.at("shared_bytes").get<std::int64_t>(),
        Used.at("spill_bytes").get<std::int64_t>()};
  for (const Json &Verdict : Object.value("races", Json::array()))
    Checks.Races[toBindings(Verdict.at("config"))] = {Verdict.at("checker"),
                                                      Verdict.at("message")};
  for (const Json &Verdict : Object.at("other_sizes")) {
    auto &Failure = Checks.AtOtherSizes[toBindings(Verdict.at("config"))];
    if (!Verdict.contains("failure"))
      continue;
    const Json &Given = Verdict.at("failure");
    const std::optional<Status> Outcome =
        toStatus(Given.at("status").get<std::string>());
    if (!Outcome)
      fail("a failure has an unknown status");
    Failure = {toBindings(Given.at("problem")), *Outcome, Given.at("message"),
               Given.at("restrict")};
  }
  return Checks;
}

} // namespace pragmatune
