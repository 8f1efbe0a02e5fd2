#include "profile/pprof_reader.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "profile/comments.h"
#include "profile/input_limits.h"
#include "profile/pprof.pb.h"
#include "profile/pprof_writer.h"
#include "profile/proto_fields.h"
#include "profile/span_coding.h"
#include "profile/time_range.h"

namespace nexus::profile {
namespace {

using Fields = pprof::Profile;

// What each record is charged beyond its own bytes, for the allocator, a hash table and a vector's spare room.
constexpr size_t kOverhead = 128;

bool is_record(int field) {
  return (field >= Fields::kSampleFieldNumber && field <= Fields::kStringTableFieldNumber) ||
         field == Fields::kLatencyFieldNumber;
}

class Reader {
 public:
  explicit Reader(std::string_view bytes) : bytes_(bytes) {}

  absl::StatusOr<Profile> read() {
    read_strings_and_header();
    read_each(Fields::kMappingFieldNumber, &Reader::read_mapping);
    read_each(Fields::kFunctionFieldNumber, &Reader::read_function);
    read_each(Fields::kLocationFieldNumber, &Reader::read_location);
    read_each(pprof::ValueType::kTimelineFieldNumber, &Reader::read_timeline, period_type_);
    read_each(Fields::kSampleFieldNumber, &Reader::read_sample);
    read_each(Fields::kLatencyFieldNumber, &Reader::read_latency);
    read_each(pprof::ValueType::kLatencyFieldNumber, &Reader::read_latency, period_type_);
    read_each(pprof::ValueType::kGroupFieldNumber, &Reader::read_group, period_type_);
    read_comments();
    if (!status_.ok()) return status_;
    if (lacks_spans_) drop_times(profile_);
    return std::move(profile_);
  }

 private:
  struct Ids {
    const char* kind;
    absl::flat_hash_map<uint64_t, uint32_t> index = {};
  };

  // After the first error, lookups give defaults and the loops end.
  void refuse(const std::string& cause) {
    status_.Update(absl::InvalidArgumentError("bad pprof file: " + cause));
  }

  bool charge(size_t bytes) {
    budget_.charge(bytes);
    if (budget_.exceeded()) status_.Update(MemoryBudget::error());
    return status_.ok();
  }

  std::string text(int64_t index) {
    if (static_cast<uint64_t>(index) >= strings_.size()) {
      refuse(absl::StrCat("string ", index, " is missing; the file may be cut short"));
      return "";
    }
    const std::string_view found = strings_[static_cast<size_t>(index)];
    return charge(found.size()) ? std::string(found) : "";
  }

  void define(Ids& ids, uint64_t id) {
    if (id == 0) refuse(absl::StrCat("a ", ids.kind, " has the id 0"));
    if (!ids.index.emplace(id, ids.index.size()).second)
      refuse(absl::StrCat("two ", ids.kind, "s have the id ", id));
  }

  uint32_t resolve(const Ids& ids, uint64_t id, const char* user) {
    if (const auto found = ids.index.find(id); found != ids.index.end()) return found->second;
    if (status_.ok())
      refuse(absl::StrCat("a ", user, " refers to ", ids.kind, " ", id, ", which is missing"));
    return 0;
  }

  bool parse(google::protobuf::MessageLite& record, std::string_view bytes) {
    if (bytes.size() > kLargestRecord) {
      refuse("a record is larger than the limit of 4 MiB");
    } else if (!record.ParseFromArray(std::to_address(bytes.begin()), static_cast<int>(bytes.size()))) {
      refuse("a record is malformed");
    }
    return status_.ok();
  }

  template <typename Record>
  void read_each(int field, void (Reader::*read_record)(const Record&),
                 std::optional<std::string_view> message = std::nullopt) {
    Record record;
    for (ProtoFields fields(message.value_or(bytes_)); status_.ok() && fields.next();) {
      if (fields.number() != field) continue;
      if (charge(2 * kOverhead) && parse(record, fields.payload())) (this->*read_record)(record);
    }
  }

  void read_strings_and_header() {
    std::string header;
    ProtoFields fields(bytes_);
    while (status_.ok() && fields.next()) {
      if (fields.number() == Fields::kPeriodTypeFieldNumber && fields.is_delimited()) {
        period_type_ = fields.payload();
      } else if (!is_record(fields.number())) {
        const bool known = fields.number() <= Fields::kDefaultSampleTypeFieldNumber;
        if (known && header.size() <= kLargestRecord) header += fields.encoded();
      } else if (!fields.is_delimited()) {
        refuse("a record is malformed");
      } else if (fields.number() == Fields::kStringTableFieldNumber && charge(kOverhead)) {
        strings_.push_back(fields.payload());
      }
    }
    if (fields.end() == ProtoFields::End::Cut) refuse("it is cut short");
    if (fields.end() == ProtoFields::End::Malformed) refuse("a field is malformed");
    if (strings_.empty()) refuse("it has no strings; the file may be cut short");
    if (!text(0).empty()) refuse("its first string is not empty");
    if (parse(header_, header)) read_header();
  }

  ValueType read_type(const pprof::ValueType& type) {
    return {.type = text(type.type()), .unit = text(type.unit())};
  }

  // The latencies in it can be larger than a record may be, so they are read one at a time later.
  ValueType read_period_type() {
    pprof::ValueType type;
    ProtoFields fields(period_type_);
    while (fields.next()) {
      if (fields.number() == pprof::ValueType::kTypeFieldNumber)
        type.set_type(static_cast<int64_t>(fields.varint()));
      if (fields.number() == pprof::ValueType::kUnitFieldNumber)
        type.set_unit(static_cast<int64_t>(fields.varint()));
    }
    if (fields.end() != ProtoFields::End::Whole) refuse("a record is malformed");
    return read_type(type);
  }

  void read_header() {
    const std::string default_name = text(header_.default_sample_type());
    for (const pprof::ValueType& type : header_.sample_type())
      profile_.sample_types.push_back(read_type(type));
    const std::vector<ValueType>& types = profile_.sample_types;
    if (types.empty()) refuse("it has no sample types");
    const auto named = std::find_if(types.begin(), types.end(), [&](const ValueType& type) {
      return !default_name.empty() && type.type == default_name;
    });
    profile_.default_type =
        named == types.end() ? types.size() - 1 : static_cast<size_t>(named - types.begin());
    sums_.resize(types.size());
    profile_.period_type = read_period_type();
    profile_.period = header_.period();
    profile_.time_ns = header_.time_nanos();
    profile_.duration_ns = header_.duration_nanos();
  }

  void read_mapping(const pprof::Mapping& in) {
    define(mappings_, in.id());
    profile_.mappings.push_back({.start = in.memory_start(),
                                 .limit = in.memory_limit(),
                                 .offset = in.file_offset(),
                                 .file = text(in.filename()),
                                 .build_id = text(in.build_id()),
                                 .symbolized = in.has_functions()});
  }

  void read_function(const pprof::Function& in) {
    define(functions_, in.id());
    profile_.functions.push_back({.name = text(in.name()),
                                  .system_name = text(in.system_name()),
                                  .file = text(in.filename()),
                                  .start_line = in.start_line()});
  }

  void read_location(const pprof::Location& in) {
    define(locations_, in.id());
    Location& location = profile_.locations.emplace_back();
    // Go's reader takes a missing mapping for none, so producers get away with it.
    if (const auto found = mappings_.index.find(in.mapping_id()); found != mappings_.index.end())
      location.mapping = found->second;
    location.address = in.address();
    for (const pprof::Line& line : in.line()) {
      location.lines.push_back(
          {.function = resolve(functions_, line.function_id(), "location"), .number = line.line()});
    }
    charge(location.lines.size() * 4 * sizeof(Line));
  }

  uint32_t read_labels(const pprof::Sample& in) {
    if (in.label().empty()) return 0;
    label_key_.clear();
    for (const pprof::Label& label : in.label()) {
      label_key_.insert(label_key_.end(), {label.key(), label.str(), label.num(), label.num_unit()});
    }
    const auto [entry, is_new] = label_sets_.try_emplace(label_key_, profile_.label_sets.size());
    if (!is_new) return entry->second;
    std::vector<Label>& set = profile_.label_sets.emplace_back();
    for (const pprof::Label& label : in.label()) {
      const bool numeric = label.str() == 0 && (label.num() != 0 || label.num_unit() != 0);
      set.push_back({.key = text(label.key()),
                     .text = text(label.str()),
                     .number = numeric ? std::optional(label.num()) : std::nullopt,
                     .unit = numeric ? text(label.num_unit()) : ""});
      if (set.back().number == 0 && set.back().unit == kUnitOfZero) set.back().unit.clear();
    }
    charge(set.size() * (sizeof(Label) + kOverhead));
    return entry->second;
  }

  void read_sample(const pprof::Sample& in) {
    Sample& sample = profile_.samples.emplace_back();
    sample.values.assign(in.value().begin(), in.value().end());
    if (sample.values.size() != sums_.size()) {
      refuse(
          absl::StrCat("a sample has ", sample.values.size(), " values for ", sums_.size(), " sample types"));
      return;
    }
    for (size_t type = 0; type < sums_.size(); ++type) {
      if (!sums_[type].add(sample.values[type])) status_.Update(MagnitudeSum::error());
    }
    sample.locations.reserve(static_cast<size_t>(in.location_id_size()));
    size_t frames = 0;
    for (const uint64_t id : in.location_id()) {
      sample.locations.push_back(resolve(locations_, id, "sample"));
      if (!status_.ok()) return;
      frames += std::max<size_t>(1, profile_.locations[sample.locations.back()].lines.size());
    }
    charge((frames * sizeof(uint32_t)) + (sums_.size() * sizeof(int64_t)));
    sample.label_set = read_labels(in);
    if (coding_) read_spans(in, *coding_, sample);
  }

  void read_timeline(const pprof::Timeline& in) {
    const SpanCoding& coding = coding_.emplace(SpanCoding{{in.start_ns(), in.end_ns()}, in.unit_ns()});
    if (!coding.is_valid()) refuse("its timeline is malformed");
    profile_.timeline = Timeline{coding.covered};
  }

  void read_spans(const pprof::Sample& in, const SpanCoding& coding, Sample& sample) {
    std::optional<Spans> spans = coding.decode({in.span().data(), static_cast<size_t>(in.span_size())});
    if (!spans) return refuse("the times of a sample are malformed");
    sample.spans = std::move(*spans);
    charge(sample.spans.size() * 2 * sizeof(Span));
    for (const Span& span : sample.spans) {
      if (!weights_.add(span.weight_ns)) status_.Update(MagnitudeSum::error());
    }
    // Another tool may have added samples and kept the fields that it does not know.
    for (size_t type = 0; sample.spans.empty() && !lacks_spans_ && type < sample.values.size(); ++type)
      lacks_spans_ = sample.values[type] != 0 && has_times(profile_, type);
  }

  template <class Record>
  void read_histogram(const Record& in, Timing& timing) {
    if (in.duration_ns_size() != in.count_size()) return refuse("a latency histogram is malformed");
    for (int i = 0; i < in.count_size(); ++i) timing.histogram.add(in.duration_ns(i), in.count(i));
    charge(static_cast<size_t>(in.count_size()) * kOverhead);
  }

  SlowCall read_slow_call(const pprof::SlowCall& in) {
    SlowCall call{.start_ns = in.start_ns(),
                  .duration_ns = in.duration_ns(),
                  .tid = in.tid(),
                  .thread = text(in.thread())};
    for (const pprof::Label& label : in.label()) call.labels[text(label.key())] = text(label.str());
    if (!in.size().empty()) call.size = in.size(0);
    if (!in.work().empty()) call.work = in.work(0);
    charge(call.labels.size() * kOverhead);
    return call;
  }

  void read_latency(const pprof::Latency& in) {
    Timing& timing = latencies_[in.comment()];
    read_histogram(in, timing);
    for (const pprof::SlowCall& call : in.slowest()) note_slow_call(timing.slowest, read_slow_call(call));
    charge(timing.slowest.size() * sizeof(SlowCall));
  }

  void read_group(const pprof::CallGroup& in) {
    CallGroup group{.calls = in.calls()};
    if (!in.kept().empty()) group.kept = in.kept(0);
    if (!in.work().empty()) group.work = in.work(0);
    if (in.is_timed()) {
      Timing& timing = group.timing.emplace();
      timing.total_ns = in.total_ns();
      timing.min_ns = in.min_ns();
      timing.max_ns = in.max_ns();
      read_histogram(in, timing);
    }
    charge(2 * sizeof(CallStats));
    CallStats& groups = groups_[in.comment()];
    if (in.key() == 0) return add_calls(groups.by_size, in.size(), group);
    add_calls(groups.by_label[text(in.key())][text(in.value())], group);
  }

  void attach_groups(int64_t comment, CallStats& stats) {
    auto groups = groups_.extract(comment);
    if (groups.empty()) return;
    stats.by_label = std::move(groups.mapped().by_label);
    stats.by_size = std::move(groups.mapped().by_size);
  }

  void attach_latency(int64_t comment, Timing& timing) {
    auto latency = latencies_.extract(comment);
    if (latency.empty()) return;
    timing.histogram = std::move(latency.mapped().histogram);
    timing.slowest = std::move(latency.mapped().slowest);
    timing.histogram_lost = false;
    timing.stated.reset();
  }

  void read_comments() {
    CallsByFunction calls;
    for (const int64_t comment : header_.comment()) {
      std::string line = text(comment);
      if (!charge(2 * kOverhead)) return;
      if (std::optional<CallStats> stats = parse_calls_comment(line)) {
        if (stats->timing) attach_latency(comment, *stats->timing);
        attach_groups(comment, *stats);
        calls.add(*stats);
      } else if (const auto sampling = parse_sampling_comment(line); sampling && !profile_.sampling) {
        profile_.sampling = sampling;
      } else {
        profile_.other_comments.push_back(std::move(line));
      }
    }
    profile_.calls = std::move(calls).take();
  }

  std::string_view bytes_;
  std::string_view period_type_;
  Profile profile_;
  absl::Status status_;
  MemoryBudget budget_;
  pprof::Profile header_;  // every field but the records
  std::vector<std::string_view> strings_;
  std::vector<MagnitudeSum> sums_;
  std::optional<SpanCoding> coding_;
  MagnitudeSum weights_;
  bool lacks_spans_ = false;
  Ids mappings_{.kind = "mapping"};
  Ids functions_{.kind = "function"};
  Ids locations_{.kind = "location"};
  std::vector<int64_t> label_key_;
  absl::flat_hash_map<std::vector<int64_t>, uint32_t> label_sets_;
  absl::flat_hash_map<int64_t, Timing> latencies_;  // by comment
  absl::flat_hash_map<int64_t, CallStats> groups_;  // likewise
};

}  // namespace

bool looks_like_pprof(std::string_view head) {
  // Text can pass for a few fields, but has none of the small numbers that every pprof file has.
  if (std::none_of(head.begin(), head.end(), [](char c) { return static_cast<uint8_t>(c) < '\t'; }))
    return false;
  constexpr int kFieldsToTry = 3;
  ProtoFields fields(head);
  for (int seen = 0; seen < kFieldsToTry && fields.next(); ++seen) {
    if (fields.is_fixed() || (is_record(fields.number()) && !fields.is_delimited())) return false;
  }
  return fields.end() != ProtoFields::End::Malformed && fields.number() != 0;
}

absl::StatusOr<Profile> parse_pprof(std::string_view bytes) { return Reader(bytes).read(); }

}  // namespace nexus::profile
