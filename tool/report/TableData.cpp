#include "tool/report/TableData.h"

#include "runtime/support/Text.h"
#include "runtime/tune/Format.h"

#include <span>

namespace pragmatune {

static std::string dump(const Json &J) {
  return replaceAll(J.dump(-1, ' ', false, Json::error_handler_t::replace), "<",
                    "\\u003c");
}

std::string tableData(const RankedRecording &S, std::size_t MostBytes) {
  constexpr std::size_t LongestName = 200, MostColumns = 100;
  const Recording &Data = S.Data;
  const std::span Shown =
      std::span(S.Varied).first(std::min(S.Varied.size(), MostColumns));
  Json Names = Json::array();
  for (const std::size_t I : Shown)
    Names.push_back(Data.Parameters[I].Name.substr(0, LongestName));

  std::string Rows;
  const auto Add = [&](std::size_t Row) {
    Json Cells = Json::array();
    for (const std::size_t I : Shown) {
      const Value &V = Data.Parameters[I].Values[Data.Points[Row][I]];
      Cells.push_back(std::holds_alternative<std::string>(V)
                          ? Json(toString(V).substr(0, LongestName))
                          : toJson(V));
    }
    const Measurement &M = Data.Results[Row];
    if (M.ok())
      Cells.push_back(std::stod(fmt::format("{:.5g}", S.timeOf(Row))));
    else
      Cells.insert(Cells.end(),
                   {nullptr, toString(M.Outcome), gist(M.Message)});
    Rows += (Rows.empty() ? "" : ",") + dump(Cells);
  };
  std::size_t Next = 0;
  const auto AddFailures = [&](std::size_t Bytes) {
    for (; Next < Data.Results.size() && Rows.size() < Bytes; ++Next)
      if (!Data.Results[Next].ok())
        Add(Next);
  };
  AddFailures(MostBytes / 4);
  for (std::size_t I = 0; I < S.Ranked.size() && Rows.size() < MostBytes; ++I)
    Add(S.Ranked[I]);
  AddFailures(MostBytes);
  return fmt::format(R"({{"names":{},"total":{},"fastest":{},"rows":[{}]}})",
                     dump(Names), Data.Results.size(), S.fastestMs(), Rows);
}

} // namespace pragmatune
