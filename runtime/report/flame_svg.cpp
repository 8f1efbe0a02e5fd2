#include "report/flame_svg.h"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <cstdlib>

#include "base/strings.h"
#include "report/escape.h"
#include "report/flame_boxes.h"
#include "report/short_name.h"
#include "report/summary.h"
#include "report/units.h"
#include "report/whole.h"

namespace nexus::report {
namespace {

constexpr double kWidth = 1200;
constexpr double kMargin = 10;
constexpr double kGraphWidth = kWidth - (2 * kMargin);
constexpr double kHeading = 54;
constexpr double kRow = 18;
constexpr double kNarrowest = 0.3;
constexpr double kCharacterWidth = 6.7;  // of a monospace font at 11px
constexpr uint32_t kRowsAlwaysDrawn = 32;
constexpr size_t kLongestTooltip = 1000;
constexpr char kBlocked[] = "#8dbdf0";
constexpr char kHolder[] = "#8fd3ad";
constexpr char kPlain[] = "#d5d1ca";
constexpr char kMore[] = "#f0907d";
constexpr char kLess[] = "#8dbaec";

constexpr char kOpening[] = R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="%1$.0f" height="%2$.0f" viewBox="0 0 %1$.0f %2$.0f"
 font-family="ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="11" fill="#241c14">
<rect width="100%%" height="100%%" fill="#fcfbf9"/>
<text x="10" y="23" font-size="15" font-weight="bold">%3$s</text>
<text x="10" y="41" fill="#6b655d">%4$s</text>
)";

const char* colour_of(const std::string& name, const profile::Frame* frame) {
  constexpr const char* kOwn[] = {"#f9a875", "#fbb574", "#f79d7c", "#fcc070", "#f8ad88", "#faa465"};
  constexpr const char* kLibrary[] = {"#eedc9a", "#e9d48c", "#f2e0a6", "#e6d79d"};
  if (frame == nullptr || name.starts_with('[') || name == "<unknown>") return kPlain;
  uint32_t hash = 0;  // as in viewer/palette.js
  for (const char c : short_name(name)) hash = (hash * 31) + static_cast<uint8_t>(c);
  return frame->origin == profile::Origin::System ? kLibrary[hash % std::size(kLibrary)]
                                                  : kOwn[hash % std::size(kOwn)];
}

// A name that does not fit loses its namespaces and classes first, and only then its end.
std::string label_for(const std::string& name, double width) {
  const auto room = static_cast<size_t>(std::max(0.0, (width - 6) / kCharacterWidth));
  if (room < 3) return "";
  const std::string label = short_name(name);
  size_t start = 0;
  int depth = 0;
  for (size_t at = 0; at + 2 < label.size() && base::count_characters(label.substr(start)) > room; ++at) {
    if (label[at] == '<' || label[at] == '(') ++depth;
    if (label[at] == '>' || label[at] == ')') --depth;
    if (depth == 0 && label[at] == ':' && label[at + 1] == ':') start = at + 2;
  }
  return base::cut_to(label.substr(start), room);
}

class Drawing {
 public:
  explicit Drawing(const profile::Profile& profile)
      : profile_(profile),
        whole_(whole_of(profile)),
        table_(profile),
        boxes_(flame_boxes(profile, table_, kNarrowest / kGraphWidth)) {
    // One deep sliver should not make the whole picture tall.
    for (const FlameBox& box : boxes_) {
      const bool wide = box.width > boxes_[0].width / 50;
      if (wide || box.depth < kRowsAlwaysDrawn) rows_ = std::max(rows_, box.depth + 1);
    }
    cut_ = std::erase_if(boxes_, [&](const FlameBox& box) { return box.depth >= rows_; }) != 0;
  }

  std::string draw(std::string_view title) {
    svg_ = absl::StrFormat(kOpening, kWidth, kHeading + (rows_ * kRow) + kMargin,
                           xml_text(base::cut_to(title, 120)), xml_text(summary()));
    if (boxes_[0].width > 0) {
      for (const FlameBox& box : boxes_) draw_box(box);
    }
    return svg_ + "</svg>\n";
  }

 private:
  [[nodiscard]] bool is_difference() const { return whole_.negative != 0; }

  [[nodiscard]] std::string summary() const {
    std::string text = describe_total(profile_);
    for (const std::string& part : {describe_difference(profile_), describe_scopes(profile_)}) {
      if (!part.empty()) text += " · " + part;
    }
    if (std::ranges::any_of(boxes_, &FlameBox::inlined)) text += " · italic: inlined";
    if (is_difference()) {
      text += " · red: more · blue: less";
    } else {
      if (boxes_[0].blocked != 0) text += " · blue: blocked";
      if (std::ranges::any_of(boxes_, &FlameBox::is_holder)) text += " · green: a lock's holder or a waker";
    }
    return cut_ ? text + " · deeper rows have nothing above 2% and are left out" : text;
  }

  [[nodiscard]] double scaled(int64_t value) const {
    return kGraphWidth * static_cast<double>(value) / static_cast<double>(boxes_[0].width);
  }

  [[nodiscard]] std::string name_of(const FlameBox& box) const {
    if (box.members != 0) return format_count(box.members) + " narrow boxes";
    return box.frame == nullptr ? "all" : table_.names()[box.frame->name];
  }

  [[nodiscard]] std::string tooltip(const FlameBox& box, const std::string& name) const {
    const std::string& unit = profile_.sample_types[profile_.default_type].unit;
    std::string text = base::cut_to(name, kLongestTooltip) + " (" + format_value(box.value, unit) + ", " +
                       format_share(box.value, whole_.value());
    if (box.blocked != 0) text += ", " + format_value(box.blocked, unit) + " blocked";
    return text + (box.inlined ? ", inlined)" : ")");
  }

  void fill(double x, double y, double width, const char* colour) {
    absl::StrAppendFormat(&svg_, R"(<rect x="%.2f" y="%.0f" width="%.2f" height="17" rx="2" fill="%s"/>)", x,
                          y, width, colour);
  }

  // In a difference, the part of the box that does not cancel out has the colour.
  void paint(const FlameBox& box, const std::string& name, double x, double y, double width) {
    if (is_difference()) {
      fill(x, y, width, kPlain);
      if (box.value != 0)
        fill(x, y, std::min(width, scaled(std::abs(box.value))), box.value > 0 ? kMore : kLess);
      return;
    }
    const bool all_blocked = box.blocked == box.value;
    const char* colour = all_blocked ? kBlocked : colour_of(name, box.frame);
    fill(x, y, width, box.is_holder ? kHolder : colour);
    if (box.blocked != 0 && !all_blocked) {
      absl::StrAppendFormat(&svg_, R"(<rect x="%.2f" y="%.0f" width="%.2f" height="3" fill="#4a90dc"/>)", x,
                            y + 14, std::min(width, scaled(box.blocked)));
    }
  }

  void draw_box(const FlameBox& box) {
    const std::string name = name_of(box);
    const double x = kMargin + scaled(box.start);
    const double y = kHeading + (box.depth * kRow);
    const double width = scaled(box.width) - (scaled(box.width) > 3 ? 0.7 : 0);
    svg_ += "<g><title>" + xml_text(tooltip(box, name)) + "</title>";
    paint(box, name, x, y, width);
    if (const std::string label = label_for(name, width); !label.empty()) {
      absl::StrAppendFormat(&svg_, R"(<text x="%.2f" y="%.0f"%s>%s</text>)", x + 3, y + 12,
                            box.inlined ? R"( font-style="italic")" : "", xml_text(label));
    }
    svg_ += "</g>\n";
  }

  const profile::Profile& profile_;
  Whole whole_;
  profile::FrameTable table_;
  std::vector<FlameBox> boxes_;
  uint32_t rows_ = 0;
  bool cut_ = false;
  std::string svg_;
};

}  // namespace

std::string flame_svg(const profile::Profile& profile, std::string_view title) {
  return Drawing(profile).draw(title);
}

}  // namespace nexus::report
