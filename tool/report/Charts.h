// Plots as SVG and HTML. They take plain text, and page.css gives the colours.

#ifndef PRAGMATUNE_TOOL_REPORT_CHARTS_H
#define PRAGMATUNE_TOOL_REPORT_CHARTS_H

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace pragmatune {

/// Text for an element or a quoted attribute, cut to Longest bytes.
std::string escapeHtml(std::string_view Text, std::size_t Longest = 2000);

using Labelled = std::vector<std::pair<std::string, double>>;

/// One horizontal bar for each, up to Most or else the largest.
std::string barChart(const Labelled &Bars, std::string_view Axis,
                     double Most = 0);

/// Counts are of equal parts of 0 to 100%. One or two Marks stand at shares.
std::string histogram(std::span<const std::size_t> Counts,
                      const Labelled &Marks);

/// Two series of shares of the best speed. A share of 0 is left out.
struct TwoSeries {
  std::string FirstName, SecondName;
  std::vector<double> First, Second;
};
std::string pointsByCategory(const std::vector<std::string> &Categories,
                             std::string_view Axis, const TwoSeries &Shares);
std::string linesByCount(const std::vector<double> &Counts,
                         std::string_view Axis, const TwoSeries &Shares);

/// Milliseconds against joules. Front is joined by a line.
using Spots = std::vector<std::pair<double, double>>;
std::string frontChart(const Spots &Front, const Spots &Others);

struct HeatMap {
  std::string RowAxis, ColumnAxis, Legend;
  std::vector<std::string> Rows, Columns;
  /// Shares. 0 is a failure, and nothing is unknown.
  std::vector<std::vector<std::optional<double>>> Cells;
};
std::string heatMap(const HeatMap &Map);

} // namespace pragmatune

#endif
