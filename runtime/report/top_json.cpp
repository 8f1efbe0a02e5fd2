#include "base/strings.h"
#include "profile/flaws.h"
#include "profile/fractions.h"
#include "report/by_label.h"
#include "report/calls_json.h"
#include "report/escape.h"
#include "report/globs.h"
#include "report/hottest.h"
#include "report/summary.h"
#include "report/threads.h"
#include "report/top.h"
#include "report/waits.h"
#include "report/whole.h"

namespace nexus::report {
namespace {

using llvm::json::OStream;

class TopJson {
 public:
  TopJson(const profile::Profile& profile, const TopOptions& options, std::string_view glob = {})
      : profile_(profile),
        type_(profile.sample_types[profile.default_type]),
        hottest_(profile, options, glob) {}

  [[nodiscard]] const Hottest& hottest() const { return hottest_; }

  // An object with what is known of the whole profile, and then the members that `write_rest` adds.
  [[nodiscard]] std::string document(WriteJson write_rest) const {
    const auto write_object = [&](OStream& json) {
      json.object([&] {
        write_summary(json);
        write_rest(json);
      });
    };
    return json_text(write_object) + "\n";
  }

  enum class Shape : uint8_t { Function, Line, Neighbour };

  void write_rows(OStream& json, const char* key, const Ranking& ranking, Shape shape) const {
    json.attributeArray(key, [&] {
      for (const Total& row : ranking.rows)
        put_on_own_line(json, [&](OStream& line) { line.object([&] { write_row(line, row, shape); }); });
    });
  }

  void write_value(OStream& json, llvm::StringRef key, int64_t value) const {
    json.attributeBegin(key);
    json.rawValue(profile::exact_text(value, type_.unit));
    json.attributeEnd();
  }

  // Without negative values, shares are of the total.
  void write_whole(OStream& json, const Whole& whole) const {
    if (whole.negative == 0) return;
    write_value(json, "positive", whole.positive);
    write_value(json, "negative", -whole.negative);
    write_value(json, "shares_of", whole.value());
  }

  void write_threads(OStream& json, size_t most) const {
    std::vector<ThreadTotal> threads = thread_totals(profile_);
    if (most != 0 && threads.size() > most) threads.resize(most);
    const bool has_states = known_states(profile_) != KnownStates::None;
    json.attributeArray("threads", [&] {
      for (const ThreadTotal& thread : threads)
        put_on_own_line(json,
                        [&](OStream& line) { line.object([&] { write_thread(line, thread, has_states); }); });
    });
  }

  void write_values(OStream& json, const std::string& key, size_t most) const {
    std::vector<ValueRow> rows = value_rows(profile_, key);
    if (most != 0 && rows.size() > most) rows.resize(most);
    json.attributeArray("by", [&] {
      for (const ValueRow& row : rows)
        put_on_own_line(json, [&](OStream& line) { line.object([&] { write_value_row(line, row); }); });
    });
  }

 private:
  void write_value_row(OStream& json, const ValueRow& row) const {
    if (!row.name.function.empty()) json.attribute("function", base::printable(row.name.function));
    json.attribute("value", base::printable(row.name.value));
    if (!row.name.function.empty())
      write_group(json, row.calls != nullptr ? *row.calls : profile::CallGroup{});
    write_value(json, "total", row.sampled);
  }

  void write_thread(OStream& json, const ThreadTotal& thread, bool has_states) const {
    json.attribute("name", base::printable(thread.name));
    json.attribute("count", thread.count);
    write_value(json, "total", thread.total);
    if (has_states) {
      write_value(json, "running", thread.running);
      write_value(json, "waiting_for_cpu", thread.waiting_for_cpu);
      write_value(json, "blocked", thread.blocked);
    }
    json.attribute("function", base::printable(thread.function));
  }

  void write_causes(OStream& json, const char* key, const WaitTotal& total) const {
    json.attributeArray(key, [&] {
      for (const std::pair<WaitCause, int64_t>& part : total.causes) {
        const WaitCause& cause = part.first;
        json.object([&] {
          if (total.wait.kind == WaitKind::Lock || total.wait.kind == WaitKind::Waker)
            json.attribute("thread", base::printable(cause.thread));
          if (!cause.function.empty()) json.attribute("function", base::printable(cause.function));
          if (!cause.call.empty()) json.attribute("call", base::printable(cause.call));
          write_value(json, "waited", part.second);
        });
      }
    });
  }

  void write_wait(OStream& json, const WaitTotal& total, const char* causes_key) const {
    const Wait& wait = total.wait;
    if (wait.kind <= WaitKind::CoAwait) json.attribute("name", describe(wait, true));
    if (wait.line != 0) {
      json.attribute("file", base::printable(wait.name));
      json.attribute("line", wait.line);
    }
    write_value(json, "waited", total.waited);
    if (wait.kind == WaitKind::Lock) json.attribute("deadlock", total.is_deadlocked);
    write_causes(json, causes_key, total);
  }

  void write_waits(OStream& json) const {
    std::vector<WaitTotal> totals = wait_totals(profile_);
    if (totals.empty()) return;
    json.attributeArray("waits", [&] {
      for (const WaitTotal& total : totals) {
        put_on_own_line(json, [&](OStream& line) {
          line.object([&] {
            line.attribute("kind", std::string(name_of(total.wait.kind)));
            write_wait(line, total, "causes");
          });
        });
      }
    });
    std::erase_if(totals, [](const WaitTotal& total) { return total.wait.kind != WaitKind::Lock; });
    if (totals.empty()) return;
    json.attributeArray("locks", [&] {
      for (const WaitTotal& lock : totals)
        put_on_own_line(json,
                        [&](OStream& line) { line.object([&] { write_wait(line, lock, "holders"); }); });
    });
  }

  void write_row(OStream& json, const Total& row, Shape shape) const {
    const profile::FrameTable& table = hottest_.table();
    json.attribute(shape == Shape::Line ? "function" : "name", base::printable(table.names()[row.name]));
    if (shape == Shape::Line || row.line != 0) {
      json.attribute("file", base::printable(table.files()[row.file]));
      json.attribute("line", row.line);
    }
    if (shape != Shape::Neighbour) write_value(json, "self", row.self);
    write_value(json, "total", row.total);
    if (row.blocked != 0) write_value(json, "blocked", row.blocked);
  }

  void write_summary(OStream& json) const {
    json.attribute("type", base::printable(type_.type));
    json.attribute("unit", type_.unit == profile::kMillionths ? "count" : base::printable(type_.unit));
    write_value(json, "total", total_of(profile_, profile_.default_type));
    write_whole(json, whole_of(profile_));
    if (const auto count = sample_count_type(profile_)) json.attribute("samples", total_of(profile_, *count));
    if (profile_.sampling) {
      json.attribute("rate_hz", profile_.sampling->rate_hz);
      json.attribute("lost", profile_.sampling->lost);
    }
    if (profile_.timeline && profile_.timeline->range) {
      json.attribute("from_ns", profile_.timeline->range->start_ns);
      json.attribute("to_ns", profile_.timeline->range->end_ns);
    }
    if (const profile::Flaws flaws = flaws_of(profile_, profile_.default_type); flaws.any != 0) {
      json.attributeObject("flaws", [&] {
        for (const profile::Flaw flaw : profile::kFlaws) json.attribute(name_of(flaw), flaws.share(flaw));
      });
    }
    if (const auto uncounted = profile::uncounted_of(profile_)) json.attribute("uncounted", uncounted->share);
    if (const auto scopes = split_by_scope(profile_); !scopes.empty()) {
      json.attributeObject("scopes", [&] {
        for (const auto& [name, value] : scopes) write_value(json, name, value);
      });
    }
    json.attributeArray("calls", [&] {
      for (const profile::CallStats& stats : profile_.calls)
        put_on_own_line(json, [&](OStream& line) { write_calls(line, stats, false); });
    });
    write_waits(json);
  }

  const profile::Profile& profile_;
  const profile::ValueType& type_;
  Hottest hottest_;
};

}  // namespace

std::string top_json(const profile::Profile& profile, const TopOptions& options) {
  const TopJson top(profile, options);
  return top.document([&](OStream& json) {
    top.write_rows(json, "functions", top.hottest().functions(), TopJson::Shape::Function);
    if (options.lines) top.write_rows(json, "lines", top.hottest().lines(), TopJson::Shape::Line);
    if (options.threads) top.write_threads(json, options.rows);
    if (options.by) top.write_values(json, *options.by, options.rows);
  });
}

absl::StatusOr<std::string> callers_json(const profile::Profile& profile, std::string_view glob,
                                         const TopOptions& options) {
  const TopJson top(profile, options, glob);
  const Neighbours neighbours = top.hottest().neighbours();
  if (neighbours.matching.rows.empty()) return no_function_matches(top.hottest().table(), glob);
  return top.document([&](OStream& json) {
    top.write_rows(json, "functions", neighbours.matching, TopJson::Shape::Function);
    json.attributeObject("matching", [&] {
      top.write_value(json, "self", neighbours.together.self);
      top.write_value(json, "total", neighbours.together.total);
      top.write_whole(json, neighbours.whole);
    });
    top.write_rows(json, "callers", neighbours.callers, TopJson::Shape::Neighbour);
    top.write_rows(json, "callees", neighbours.callees, TopJson::Shape::Neighbour);
  });
}

}  // namespace nexus::report
