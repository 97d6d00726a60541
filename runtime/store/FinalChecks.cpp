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
  return {{"vacuous", Checks.Vacuous},
          {"other_sizes", Verdicts},
          {"had_other_size", Checks.HadOtherSize}};
}

FinalChecks toFinalChecks(const Json &Object) {
  FinalChecks Checks{.Vacuous = Object.at("vacuous"),
                     .HadOtherSize = Object.at("had_other_size")};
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
