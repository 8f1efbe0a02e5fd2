#include <cmath>

#include "base/strings.h"
#include "report/diff_table.h"
#include "report/escape.h"
#include "report/measures.h"

namespace nexus::report {
namespace {

class DiffJson {
 public:
  DiffJson(const Comparison& comparison, const DiffOptions& options)
      : comparison_(comparison), options_(options), frames_(comparison.stacks) {}

  void write(llvm::json::OStream& json, const std::vector<Excess>& excesses) const {
    json.attribute("type", base::printable(comparison_.stacks.sample_types[Comparison::kBase].type));
    json.attribute("unit", has_fractions() ? "count" : base::printable(comparison_.unit()));
    json.attribute("base_runs", comparison_.base_runs);
    json.attribute("new_runs", comparison_.new_runs());
    json.attributeObject("total", [&] { write_sampled(json, total_of_runs(comparison_)); });
    if (const Runs shares = uncounted_shares(comparison_); !shares.base.empty() || !shares.changed.empty()) {
      json.attributeObject("uncounted", [&] {
        json.attribute("base", side(shares.base, 1));
        json.attribute("new", side(shares.changed, 1));
      });
    }
    write_list(json, "functions", most_changed_functions(comparison_, frames_, options_.rows),
               &DiffJson::write_function);
    write_list(json, "calls", compared_functions(comparison_, options_.rows), &DiffJson::write_calls);
    if (options_.by)
      write_list(json, "by", compared_values(comparison_, *options_.by, options_.rows),
                 &DiffJson::write_value);
    std::vector<Excess> failed = excesses;
    std::erase_if(failed, [](const Excess& excess) { return excess.is_noise; });
    write_list(json, "failed", failed, &DiffJson::write_excess);
  }

 private:
  using Json = llvm::json::OStream;

  [[nodiscard]] bool has_fractions() const { return comparison_.unit() == profile::kMillionths; }

  template <class Row>
  void write_list(Json& json, const char* key, const std::vector<Row>& rows,
                  void (DiffJson::*write_row)(Json&, const Row&) const) const {
    json.attributeArray(key, [&] {
      for (const Row& row : rows)
        put_on_own_line(json, [&](Json& line) { line.object([&] { (this->*write_row)(line, row); }); });
    });
  }

  // The median, or null for a side that lacks the measure.
  static llvm::json::Value side(const std::vector<double>& values, double scale) {
    if (values.empty()) return nullptr;
    const double median = median_of(values) * scale;
    if (median == std::round(median) && std::abs(median) < 0x1p62) return static_cast<int64_t>(median);
    return median;
  }

  // The change is a fraction of the base, and null where the base is missing or has grown from 0.
  static void write_runs(Json& json, const Runs& runs, bool is_noise, double scale = 1) {
    json.attribute("base", side(runs.base, scale));
    json.attribute("new", side(runs.changed, scale));
    llvm::json::Value change = nullptr;
    if (!runs.base.empty() && !runs.changed.empty()) {
      const double base = std::abs(median_of(runs.base));
      if (base != 0 || change_of(runs) == 0) change = base != 0 ? change_of(runs) / base : 0.0;
    }
    json.attribute("change", change);
    json.attribute("noise", is_noise);
  }

  [[nodiscard]] double sampled_scale() const { return has_fractions() ? 1e-6 : 1; }

  void write_sampled(Json& json, const SampledValue& value) const {
    write_runs(json, value.runs, is_within_noise(comparison_, value.runs, value.variance), sampled_scale());
  }

  void write_function(Json& json, const FunctionValues& function) const {
    json.attribute("name", base::printable(frames_.names()[function.name]));
    write_sampled(json, function.total);
    json.attributeObject("self", [&] { write_sampled(json, function.self); });
  }

  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): write_list takes a member
  void write_calls(Json& json, const ComparedCalls& calls) const {
    json.attribute("function", base::printable(calls.name.function));
    write_runs(json, calls.measures.front().runs, calls.measures.front().is_noise);
    for (const ComparedMeasure& compared : std::span(calls.measures).subspan(1))
      json.attributeObject(compared.measure->name,
                           [&] { write_runs(json, compared.runs, compared.is_noise); });
  }

  void write_value(Json& json, const ComparedCalls& value) const {
    json.attribute("value", base::printable(value.name.value));
    if (value.measures.empty()) return write_sampled(json, value.sampled);
    write_calls(json, value);
    json.attributeObject("total", [&] { write_sampled(json, value.sampled); });
  }

  void write_excess(Json& json, const Excess& excess) const {
    json.attribute("measure", excess.measure);
    if (!excess.function.empty()) json.attribute("function", base::printable(excess.function));
    json.attribute("limit", excess.limit_percent / 100);
    write_runs(json, excess.runs, excess.is_noise,
               find_call_measure(excess.measure) != nullptr ? 1 : sampled_scale());
    json.attribute("message", base::printable(excess.message));
  }

  const Comparison& comparison_;
  const DiffOptions& options_;
  profile::FrameTable frames_;
};

}  // namespace

std::string diff_json(const Comparison& comparison, const DiffOptions& options,
                      const std::vector<Excess>& excesses) {
  const DiffJson diff(comparison, options);
  return json_text([&](llvm::json::OStream& json) { json.object([&] { diff.write(json, excesses); }); }) +
         "\n";
}

}  // namespace nexus::report
