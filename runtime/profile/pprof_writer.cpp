#include "profile/pprof_writer.h"

#include <tuple>

#include "base/strings.h"
#include "profile/comments.h"
#include "profile/interner.h"
#include "profile/pprof.pb.h"
#include "profile/span_coding.h"

namespace nexus::profile {
namespace {

// pprof's ids are the model's indices plus one, since 0 means none.
uint64_t id_of(size_t index) { return index + 1; }

class Writer {
 public:
  explicit Writer(const Profile& profile) : profile_(profile), coding_(SpanCoding::choose(profile)) {
    strings_.intern("");
  }

  std::string write() {
    write_header();
    for (const Mapping& mapping : profile_.mappings) write_mapping(mapping);
    note_lines_of_mappings();
    flush();
    write_each(profile_.functions.size(), [&](size_t index) { write_function(index); });
    write_each(profile_.locations.size(), [&](size_t index) { write_location(index); });
    write_samples();
    // The latencies can be large, and Perfetto must meet a sample or a mapping in the first part of the file.
    write_type(profile_.period_type, *out_.mutable_period_type());
    if (coding_) write_timeline(*coding_);
    write_calls();
    flush();
    // The strings go last, so a file that is cut anywhere lacks one that it needs and cannot pass for whole.
    // Readers that are generated from pprof's own schema refuse a file with a string that is not UTF-8.
    write_each(strings_.strings().size(),
               [&](size_t index) { *out_.add_string_table() = base::valid_utf8(strings_.strings()[index]); });
    return std::move(bytes_);
  }

 private:
  // Messages in a row are one message. A cleared one keeps its parts for use again, so a large profile takes
  // little more memory than its bytes.
  void flush() {
    std::ignore = out_.AppendToString(&bytes_);  // It fails only for a message of 2 GB.
    out_.Clear();
  }

  template <class Write>
  void write_each(size_t count, Write write) {
    constexpr size_t kBatch = 64;
    for (size_t index = 0; index < count; ++index) {
      write(index);
      if (index % kBatch == kBatch - 1) flush();
    }
    flush();
  }

  void write_type(const ValueType& type, pprof::ValueType& out) {
    out.set_type(strings_.intern(type.type));
    out.set_unit(strings_.intern(type.unit));
  }

  void write_header() {
    for (const ValueType& type : profile_.sample_types) write_type(type, *out_.add_sample_type());
    if (profile_.default_type < profile_.sample_types.size()) {
      out_.set_default_sample_type(strings_.intern(profile_.sample_types[profile_.default_type].type));
    }
    out_.set_period(profile_.period);
    out_.set_time_nanos(profile_.time_ns);
    out_.set_duration_nanos(profile_.duration_ns);
  }

  void write_timeline(const SpanCoding& coding) {
    pprof::Timeline& out = *out_.mutable_period_type()->mutable_timeline();
    out.set_start_ns(coding.covered.start_ns);
    out.set_end_ns(coding.covered.end_ns);
    out.set_unit_ns(coding.unit_ns);
  }

  void write_calls() {
    for (const CallStats& stats : profile_.calls) {
      const uint32_t comment = strings_.intern(to_comment(stats));
      out_.add_comment(comment);
      if (stats.timing && !stats.timing->histogram_lost) write_latency(*stats.timing, comment);
      write_groups(stats, comment);
    }
    if (profile_.sampling) out_.add_comment(strings_.intern(to_comment(*profile_.sampling)));
    for (const std::string& comment : profile_.other_comments) out_.add_comment(strings_.intern(comment));
  }

  template <class Record>
  static void write_histogram(const Timing& timing, Record& out) {
    for (const auto& [ns, count] : timing.histogram.counts()) {
      out.add_duration_ns(ns);
      out.add_count(count);
    }
  }

  pprof::CallGroup& write_group(const CallGroup& group, uint32_t comment) {
    pprof::CallGroup& out = *out_.mutable_period_type()->add_group();
    out.set_comment(comment);
    out.set_calls(group.calls);
    if (group.kept) out.add_kept(*group.kept);
    if (group.work) out.add_work(*group.work);
    if (!group.timing) return out;
    out.set_is_timed(true);
    out.set_total_ns(group.timing->total_ns);
    out.set_min_ns(group.timing->min_ns);
    out.set_max_ns(group.timing->max_ns);
    write_histogram(*group.timing, out);
    return out;
  }

  void write_groups(const CallStats& stats, uint32_t comment) {
    for (const auto& [key, values] : stats.by_label) {
      for (const auto& [value, group] : values) {
        pprof::CallGroup& out = write_group(group, comment);
        out.set_key(strings_.intern(key));
        out.set_value(strings_.intern(value));
      }
    }
    for (const auto& [size, group] : stats.by_size) write_group(group, comment).set_size(size);
  }

  void write_latency(const Timing& timing, uint32_t comment) {
    pprof::Latency& out = *out_.mutable_period_type()->add_latency();
    out.set_comment(comment);
    write_histogram(timing, out);
    for (const SlowCall& call : timing.slowest) {
      pprof::SlowCall& slow = *out.add_slowest();
      slow.set_start_ns(call.start_ns);
      slow.set_duration_ns(call.duration_ns);
      slow.set_tid(call.tid);
      slow.set_thread(strings_.intern(call.thread));
      for (const auto& [key, value] : call.labels)
        write_label({.key = key, .text = value, .number = std::nullopt, .unit = ""}, *slow.add_label());
      if (const auto size = call.size) slow.add_size(*size);
      if (const auto work = call.work) slow.add_work(*work);
    }
  }

  void write_mapping(const Mapping& mapping) {
    pprof::Mapping& out = *out_.add_mapping();
    out.set_id(out_.mapping_size());
    out.set_memory_start(mapping.start);
    out.set_memory_limit(mapping.limit);
    out.set_file_offset(mapping.offset);
    out.set_filename(strings_.intern(mapping.file));
    out.set_build_id(strings_.intern(mapping.build_id));
    out.set_has_functions(mapping.symbolized);
  }

  void note_lines_of_mappings() {
    for (const Location& location : profile_.locations) {
      if (!location.mapping || location.lines.empty() || location.lines[0].number == 0) continue;
      pprof::Mapping& mapping = *out_.mutable_mapping(static_cast<int>(*location.mapping));
      mapping.set_has_filenames(true);
      mapping.set_has_line_numbers(true);
      mapping.set_has_inline_frames(true);
    }
  }

  void write_function(size_t index) {
    const Function& function = profile_.functions[index];
    pprof::Function& out = *out_.add_function();
    out.set_id(id_of(index));
    out.set_name(strings_.intern(function.name));
    out.set_system_name(strings_.intern(function.system_name));
    out.set_filename(strings_.intern(function.file));
    out.set_start_line(function.start_line);
  }

  void write_location(size_t index) {
    const Location& location = profile_.locations[index];
    pprof::Location& out = *out_.add_location();
    out.set_id(id_of(index));
    out.set_address(location.address);
    for (const Line& line : location.lines) {
      pprof::Line& out_line = *out.add_line();
      out_line.set_function_id(id_of(line.function));
      out_line.set_line(line.number);
    }
    if (location.mapping) out.set_mapping_id(id_of(*location.mapping));
  }

  void write_label(const Label& label, pprof::Label& out) {
    out.set_key(strings_.intern(label.key));
    if (label.number) {
      out.set_num(*label.number);
      out.set_num_unit(strings_.intern(
          *label.number == 0 && label.unit.empty() ? kUnitOfZero : std::string_view(label.unit)));
    } else {
      out.set_str(strings_.intern(label.text));
    }
  }

  void write_samples() {
    std::vector<pprof::Sample> labelled(profile_.label_sets.size());
    for (size_t set = 0; set < labelled.size(); ++set) {
      for (const Label& label : profile_.label_sets[set]) write_label(label, *labelled[set].add_label());
    }
    std::vector<uint64_t> spans;
    write_each(profile_.samples.size(), [&](size_t index) {
      const Sample& sample = profile_.samples[index];
      pprof::Sample& out = *out_.add_sample();
      *out.mutable_label() = labelled[sample.label_set].label();
      out.mutable_value()->Add(sample.values.begin(), sample.values.end());
      out.mutable_location_id()->Reserve(static_cast<int>(sample.locations.size()));
      for (const uint32_t location : sample.locations) out.add_location_id(id_of(location));
      if (coding_) coding_->encode(sample.spans, spans);
      out.mutable_span()->Add(spans.begin(), spans.end());
    });
  }

  const Profile& profile_;
  std::optional<SpanCoding> coding_;
  Interner strings_;
  pprof::Profile out_;
  std::string bytes_;
};

}  // namespace

std::string to_pprof(const Profile& profile) { return Writer(profile).write(); }

}  // namespace nexus::profile
