#include "triage/report/plots.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "support/text.h"
#include "triage/report/markup.h"

namespace warpsmith::triage {
namespace {

constexpr double kWidth = 400;
constexpr double kHeight = 190;

// 1, 2 or 5 times a power of ten, so that at most five of them reach `most`.
double TickFor(double most) {
  const double power = std::pow(10, std::floor(std::log10(std::max(most, 5.0) / 5)));
  for (const double times : {1, 2, 5}) {
    if (5 * times * power >= most) return times * power;
  }
  return 10 * power;
}

std::string Label(double x, double y, const char* anchor, const std::string& text) {
  return absl::StrFormat(R"(<text x="%.1f" y="%.1f" text-anchor="%s">%s</text>)", x, y, anchor,
                         Escaped(text));
}

std::string Figure(const std::string& title, double height, const std::string& shapes) {
  return Cat("<figure><figcaption>", Escaped(title), R"(</figcaption><svg role="img" aria-label=")",
             Escaped(title), R"(" viewBox="0 0 )", kWidth, " ", height, "\">", shapes,
             "</svg></figure>\n");
}

}  // namespace

std::string LinePlot(const std::string& title,
                     const std::vector<std::pair<double, double>>& points) {
  constexpr double kLeft = 44;
  constexpr double kTop = 10;
  constexpr double kBottom = kHeight - 24;
  constexpr double kRight = kWidth - 22;
  double seconds = 1;
  double most = 1;
  for (const auto& [time, value] : points) {
    seconds = std::max(seconds, time);
    most = std::max(most, value);
  }
  const double tick = TickFor(most);
  const int ticks = static_cast<int>(std::ceil(most / tick));
  const auto x = [&](double time) { return kLeft + ((kRight - kLeft) * time / seconds); };
  const auto y = [&](double value) {
    return kBottom - ((kBottom - kTop) * value / (ticks * tick));
  };
  std::string shapes;
  for (int i = 0; i <= ticks; ++i) {
    absl::StrAppendFormat(&shapes, R"(<path class="grid" d="M%g %.1fH%g"/>)", kLeft, y(i * tick),
                          kRight);
    shapes += Label(kLeft - 6, y(i * tick) + 4, "end", Cat(i * tick));
  }
  const auto [unit, name] = seconds > 18'000 ? std::pair(3600, " h")
                            : seconds > 300  ? std::pair(60, " min")
                                             : std::pair(1, " s");
  const double step = TickFor(seconds / unit);
  for (int i = 0; i * step * unit <= seconds; ++i)
    shapes += Label(x(i * step * unit), kHeight - 6, "middle", Cat(i * step, name));
  shapes += R"(<polyline class="line" points=")";
  for (const auto& [time, value] : points)
    absl::StrAppendFormat(&shapes, "%.1f,%.1f ", x(time), y(value));
  return Figure(title, kHeight, shapes + "\"/>");
}

std::string BarPlot(const std::string& title,
                    const std::vector<std::pair<std::string, int64_t>>& bars, int64_t whole) {
  constexpr double kLeft = 100;
  constexpr double kRow = 21;
  std::string shapes;
  double y = 6;
  for (const auto& [name, count] : bars) {
    const double share =
        static_cast<double>(count) / static_cast<double>(std::max<int64_t>(whole, 1));
    const double length = (kWidth - kLeft - 44) * share;
    absl::StrAppendFormat(&shapes, R"(<rect class="bar" x="%g" y="%g" width="%.1f" height="14"/>)",
                          kLeft, y, length);
    Append(shapes, Label(kLeft - 6, y + 11, "end", name),
           Label(kLeft + length + 5, y + 11, "start", absl::StrFormat("%.0f%%", 100 * share)));
    y += kRow;
  }
  return Figure(title, std::max(y, kHeight), shapes);
}

}  // namespace warpsmith::triage
