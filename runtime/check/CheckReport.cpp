#include "runtime/check/CheckReport.h"

#include "runtime/plan/Variant.h"
#include "runtime/support/Text.h"
#include "runtime/tune/Format.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace pragmatune {
namespace {

std::string resourceTable(const CheckResult &R) {
  std::vector<std::vector<std::string>> Rows(1);
  for (const Parameter &Param : R.Kernels->Parameters)
    Rows[0].push_back(Param.Name);
  Rows[0].insert(Rows[0].end(), {"registers", "shared bytes", "spill bytes",
                                 "dynamic shared", "occupancy", "status"});
  for (const CheckedVariant &V : R.Variants) {
    std::vector<std::string> &Row = Rows.emplace_back();
    for (const Parameter &Param : R.Kernels->Parameters)
      Row.push_back(toString(V.Values.at(Param.Name)));
    const Resources &Usage = V.Result.Usage;
    for (const auto &Amount :
         {Usage.Registers, Usage.SharedBytes, Usage.SpillBytes})
      Row.push_back(Amount ? std::to_string(*Amount) : "-");
    Row.push_back(std::to_string(V.DynamicShared));
    Row.push_back(V.Occupancy ? fmt::format("{:.0f}%", 100 * *V.Occupancy)
                              : "-");
    Row.emplace_back(toString(V.Result.Outcome));
  }
  return formatTable(Rows, "r");
}

void printFailures(const CheckResult &R, const Reproducer &Command) {
  std::size_t Failures = 0;
  for (const CheckedVariant &V : R.Variants) {
    if (V.Result.ok())
      continue;
    // The whole of a compiler's log is worth reading once.
    const std::string &Message = V.Result.Message;
    fmt::print(
        "{}: {}{}\n    {}\n    {}\n", toString(V.Result.Outcome),
        describe(R.Kernels->Parameters, V.Values),
        R.SeveralSizes ? " at " + toString(V.Size) : "",
        Failures++ > 0
            ? gist(Message)
            : replaceAll(Message.substr(0, Message.find_last_not_of('\n') + 1),
                         "\n", "\n    "),
        Command(R, V));
  }
  for (const Blame &Cause : R.Causes)
    fmt::print(
        "Of the failures, {} have {}. To exclude them:\n    #pragma tune "
        "restrict({})\n",
        Cause.Failures == Failures ? "all" : std::to_string(Cause.Failures),
        Cause.Description, Cause.Remedy);
}

Json variantJson(const CheckResult &R, const CheckedVariant &V) {
  return {{"config", toJson(R.Kernels->Parameters, V.Values)},
          {"problem", toJson(V.Size)},
          {"status", toString(V.Result.Outcome)}};
}

} // namespace

void printChecks(const std::vector<CheckResult> &Results,
                 const Reproducer &Command, bool WithResources) {
  for (const CheckResult &R : Results) {
    if (WithResources)
      fmt::print("{}", resourceTable(R));
    printFailures(R, Command);
    fmt::print("{} on {}: {} ({})\n", R.Kernels->Name, R.Device,
               formatCounts(R.Counts), R.Coverage);
  }
}

void printChecksAsJson(const std::vector<CheckResult> &Results,
                       const Reproducer &Command, bool WithResources) {
  Json All = Json::array();
  for (const CheckResult &R : Results) {
    Json Failures = Json::array(), Causes = Json::array(),
         Variants = Json::array();
    for (const CheckedVariant &V : R.Variants) {
      Json Entry = variantJson(R, V);
      addToJson(Entry, V.Result.Usage);
      if (WithResources)
        Entry["dynamic_shared_bytes"] = V.DynamicShared;
      if (WithResources && V.Occupancy)
        Entry["occupancy"] = *V.Occupancy;
      if (WithResources)
        Variants.push_back(Entry);
      if (V.Result.ok())
        continue;
      Entry["message"] = V.Result.Message;
      Entry["command"] = Command(R, V);
      Failures.push_back(std::move(Entry));
    }
    for (const Blame &Cause : R.Causes)
      Causes.push_back({{"description", Cause.Description},
                        {"restrict", Cause.Remedy},
                        {"failures", Cause.Failures}});
    All.push_back({{"kernel", R.Kernels->Name},
                   {"device", R.Device},
                   {"counts", toJson(R.Counts)},
                   {"failures", Failures},
                   {"causes", Causes}});
    if (WithResources)
      All.back()["variants"] = std::move(Variants);
  }
  printJson({{"results", All}});
}

} // namespace pragmatune
