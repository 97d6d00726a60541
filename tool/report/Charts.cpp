#include "tool/report/Charts.h"

#include "runtime/tune/Format.h"

#include <algorithm>
#include <cmath>

namespace pragmatune {
namespace {

constexpr double Width = 480;

/// Positions in it run from 0 to 1, rightwards and upwards.
class Canvas {
public:
  Canvas(double Left, double Height, std::string_view XAxis,
         std::string_view YAxis)
      : Left(Left), Bottom(Height - 42) {
    Text = fmt::format(
        R"(<svg viewBox="0 0 {} {}" role="img" aria-label="{}{}{}">)", Width,
        Height, escapeHtml(YAxis), YAxis.empty() ? "" : " by ",
        escapeHtml(XAxis));
    label(x(0.5), Height - 6, "axis mid", XAxis, 70);
    if (!YAxis.empty())
      Text += fmt::format(
          R"svg(<text class="axis mid" transform="translate(13 {:.1f}) rotate(-90)">{}</text>)svg",
          y(0.5), escapeHtml(YAxis));
  }

  double x(double At) const { return Left + At * (Width - 16 - Left); }
  double y(double At) const { return Bottom - At * (Bottom - 22); }

  void label(double X, double Y, std::string_view Class, std::string_view Words,
             std::size_t Longest = 26) {
    Text += fmt::format(R"(<text class="{}" x="{:.1f}" y="{:.1f}">{}</text>)",
                        Class, X, Y, escapeHtml(Words, Longest));
  }

  void line(std::string_view Class, double X0, double Y0, double X1,
            double Y1) {
    Text +=
        fmt::format(R"(<path class="{}" d="M{:.1f} {:.1f}L{:.1f} {:.1f}"/>)",
                    Class, x(X0), y(Y0), x(X1), y(Y1));
  }

  void box(double X0, double Y0, double X1, double Y1) {
    Text += fmt::format(
        R"(<rect class="first" x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}"/>)",
        x(X0), y(Y1), x(X1) - x(X0), y(Y0) - y(Y1));
  }

  /// The series differ in shape as well as in colour.
  void dot(bool Second, double X, double Y) {
    Text +=
        Second ? fmt::format(
                     R"(<path class="second" d="M{:.1f} {:.1f}l4.5 8h-9z"/>)",
                     X, Y - 5)
               : fmt::format(
                     R"(<circle class="first" cx="{:.1f}" cy="{:.1f}" r="4"/>)",
                     X, Y);
  }

  void xTick(double At, std::string_view Words, std::size_t Longest = 26) {
    label(x(At), Bottom + 16, "mid", Words, Longest);
  }

  void yTick(double At, std::string_view Words) {
    line("grid", 0, At, 1, At);
    label(Left - 6, y(At) + 4, "end", Words);
  }

  void shareTicks(const TwoSeries &Shares) {
    for (int Percent = 0; Percent <= 100; Percent += 25)
      yTick(Percent / 100.0, std::to_string(Percent));
    for (const bool Second : {false, true}) {
      dot(Second, x(Second ? 0.4 : 0.02), 8);
      label(x(Second ? 0.4 : 0.02) + 9, 12, "",
            Second ? Shares.SecondName : Shares.FirstName, 40);
    }
  }

  std::string finish() const { return Text + "</svg>"; }

  std::string Text;

private:
  double Left, Bottom;
};

constexpr std::string_view SpeedAxis = "Speed (% of the best)";

/// Round numbers from 0, the last of which is at least Most.
std::vector<double> ticksTo(double Most) {
  const double Power = std::pow(10, std::floor(std::log10(Most / 5)));
  double Step = 10 * Power;
  for (const double Multiple : {5, 2, 1})
    if (Multiple * Power * 5 >= Most)
      Step = Multiple * Power;
  std::vector<double> Ticks{0};
  while (Ticks.back() < Most * (1 - 1e-9))
    Ticks.push_back(Ticks.size() * Step);
  return Ticks;
}

/// One hue, from light to dark, which any eye can order.
std::string shadedCell(const std::optional<double> &Share) {
  if (!Share || *Share == 0)
    return Share ? "<td class=none>fails" : "<td class=none>–";
  return fmt::format("<td class=s{}>{:.0f}",
                     std::min(static_cast<int>(*Share * 10), 9), *Share * 100);
}

} // namespace

std::string escapeHtml(std::string_view Text, std::size_t Longest) {
  while (Longest > 0 && Longest < Text.size() && (Text[Longest] & 0xc0) == 0x80)
    --Longest;
  std::string Escaped;
  for (const char C : Text.substr(0, Longest))
    if (C == '&' || C == '<' || C == '>' || C == '"' || C == '\'')
      Escaped += fmt::format("&#{};", static_cast<int>(C));
    else
      Escaped += C ? C : ' ';
  return Longest < Text.size() ? Escaped + "…" : Escaped;
}

std::string barChart(const Labelled &Bars, std::string_view Axis, double Most) {
  std::size_t Longest = 0;
  for (const auto &[Name, Amount] : Bars) {
    Most = std::max({Most, Amount, 1e-9});
    Longest = std::max(Longest, std::min<std::size_t>(Name.size(), 27));
  }
  const std::vector<double> Ticks = ticksTo(Most);
  Canvas C(14 + 7.0 * Longest, 64 + 22.0 * Bars.size(), Axis, "");
  // The rest is room for the longest bar's figure.
  const double Scale = 0.88 / Ticks.back(), Row = 1.0 / Bars.size();
  for (const double Tick : Ticks) {
    C.line("grid", Tick * Scale, 0, Tick * Scale, 1);
    C.xTick(Tick * Scale, fmt::format("{:.7g}", Tick));
  }
  for (std::size_t I = 0; I < Bars.size(); ++I) {
    const auto &[Name, Amount] = Bars[I];
    const double Middle = 1 - (I + 0.5) * Row;
    C.box(0, Middle - 0.35 * Row, Amount * Scale, Middle + 0.35 * Row);
    C.label(C.x(0) - 6, C.y(Middle) + 4, "end", Name);
    C.label(C.x(Amount * Scale) + 4, C.y(Middle) + 4, "",
            Amount == std::floor(Amount) ? fmt::format("{:.7g}", Amount)
            : Amount < 0.01              ? "< 0.01"
                                         : formatFigure(Amount));
  }
  return C.finish();
}

std::string histogram(std::span<const std::size_t> Counts,
                      const Labelled &Marks) {
  Canvas C(66, 240, SpeedAxis, "Configurations");
  const std::vector<double> Ticks =
      ticksTo(std::max<double>(std::ranges::max(Counts), 5));
  for (const double Tick : Ticks)
    C.yTick(Tick / Ticks.back(), fmt::format("{:.7g}", Tick));
  for (int Percent = 0; Percent <= 100; Percent += 20)
    C.xTick(Percent / 100.0, std::to_string(Percent));
  for (std::size_t I = 0; I < Counts.size(); ++I)
    C.box((I + 0.05) / Counts.size(), 0, (I + 0.95) / Counts.size(),
          Counts[I] / Ticks.back());
  for (std::size_t I = 0; I < Marks.size(); ++I) {
    const double At = Marks[I].second;
    C.line("mark", At, 0, At, 1);
    // Labels point away from each other, and one with no room goes higher.
    const bool ToLeft =
        Marks.size() == 1
            ? At > 0.5
            : At < Marks[1 - I].second || (At == Marks[1 - I].second && I == 0);
    if (At > 0.88 && !ToLeft)
      C.label(C.x(1), 8, "end", Marks[I].first);
    else
      C.label(C.x(At) + (ToLeft ? -3 : 3), 19, ToLeft ? "end" : "",
              Marks[I].first);
  }
  return C.finish();
}

std::string pointsByCategory(const std::vector<std::string> &Categories,
                             std::string_view Axis, const TwoSeries &Shares) {
  constexpr std::size_t Characters = 54, MostEach = 12;
  Canvas C(48, 210, Axis, SpeedAxis);
  C.shareTicks(Shares);
  const std::size_t Count = Categories.size();
  const std::size_t Longest = std::min(
      std::ranges::max(Categories, {}, &std::string::size).size(), MostEach);
  const std::size_t Stride = 1 + Count * (Longest + 1) / Characters;
  for (std::size_t I = 0; I < Count; ++I) {
    const double At = (I + 0.5) / Count;
    if (I % Stride == 0)
      C.xTick(At, Categories[I], MostEach);
    if (Shares.First[I] == 0)
      continue;
    C.line("grid", At, Shares.Second[I], At, Shares.First[I]);
    C.dot(true, C.x(At), C.y(Shares.Second[I]));
    C.dot(false, C.x(At), C.y(Shares.First[I]));
  }
  return C.finish();
}

std::string linesByCount(const std::vector<double> &Counts,
                         std::string_view Axis, const TwoSeries &Shares) {
  Canvas C(48, 240, Axis, "Best speed so far (%)");
  C.shareTicks(Shares);
  const auto Position = [&](double Count) {
    return std::log(Count) / std::log(std::max(Counts.back(), 2.0));
  };
  for (std::size_t Power = 1; Power <= Counts.back(); Power *= 10)
    for (const std::size_t Tick : {Power, 3 * Power})
      if (Tick <= Counts.back() && (Tick == Power || Counts.back() < 1000))
        C.xTick(Position(Tick), std::to_string(Tick));
  for (const bool Second : {true, false}) {
    C.Text += fmt::format(R"(<polyline class="{}" points=")",
                          Second ? "second" : "first");
    for (std::size_t I = 0; I < Counts.size(); ++I)
      C.Text += fmt::format("{:.1f},{:.1f} ", C.x(Position(Counts[I])),
                            C.y((Second ? Shares.Second : Shares.First)[I]));
    C.Text += "\"/>";
  }
  return C.finish();
}

std::string frontChart(const Spots &Front, const Spots &Others) {
  // Far slower ones would squeeze the front into a corner.
  const std::vector<double> Across =
                                ticksTo(std::max(2 * Front.back().first, 1e-9)),
                            Up = ticksTo(std::max(2 * Front[0].second, 1e-9));
  Canvas C(66, 260, "Time (ms)", "Energy (J)");
  for (const double Tick : Across)
    C.xTick(Tick / Across.back(), fmt::format("{:.4g}", Tick));
  for (const double Tick : Up)
    C.yTick(Tick / Up.back(), fmt::format("{:.4g}", Tick));
  for (const bool Second : {true, false}) {
    C.dot(Second, C.x(Second ? 0.4 : 0.02), 8);
    C.label(C.x(Second ? 0.4 : 0.02) + 9, 12, "",
            Second ? "beaten in both" : "on the front");
    for (const auto &[Ms, Joules] : Second ? Others : Front)
      if (Ms <= Across.back() && Joules <= Up.back())
        C.dot(Second, C.x(Ms / Across.back()), C.y(Joules / Up.back()));
  }
  for (std::size_t I = 1; I < Front.size(); ++I)
    C.line("mark", Front[I - 1].first / Across.back(),
           Front[I - 1].second / Up.back(), Front[I].first / Across.back(),
           Front[I].second / Up.back());
  return C.finish();
}

std::string heatMap(const HeatMap &Map) {
  constexpr std::size_t Longest = 100;
  std::string Text =
      fmt::format("<div class=scroll><table "
                  "class=heat><caption>{}</caption><tr><th rowspan=2 "
                  "class=axis>{}<th class=axis colspan={}>{}<tr>",
                  escapeHtml(Map.Legend), escapeHtml(Map.RowAxis, Longest),
                  Map.Columns.size(), escapeHtml(Map.ColumnAxis, Longest));
  for (const std::string &Column : Map.Columns)
    Text += "<th scope=col>" + escapeHtml(Column, Longest);
  for (std::size_t I = 0; I < Map.Rows.size(); ++I) {
    Text += "<tr><th scope=row>" + escapeHtml(Map.Rows[I], Longest);
    for (std::size_t J = 0; J < Map.Columns.size(); ++J)
      Text += shadedCell(Map.Cells[I][J]);
  }
  return Text + "</table></div>";
}

} // namespace pragmatune
