#include "profile/merger.h"

#include <algorithm>
#include <cmath>

#include "base/strings.h"
#include "profile/coarsen.h"
#include "profile/fractions.h"
#include "profile/slow_calls.h"
#include "profile/time_range.h"

namespace nexus::profile {
namespace {

// Numbers and strings in a row, which two rows share only if their parts are equal.
class Key {
 public:
  Key& operator<<(std::integral auto number) {
    const auto wide = static_cast<uint64_t>(number);
    bytes_.append(reinterpret_cast<const char*>(&wide), sizeof wide);
    return *this;
  }
  Key& operator<<(std::string_view text) {
    *this << text.size();
    bytes_ += text;
    return *this;
  }

  template <typename Item>
  uint32_t intern(absl::flat_hash_map<std::string, uint32_t>& index, std::vector<Item>& items,
                  const Item& item) {
    const auto [entry, is_new] = index.try_emplace(std::move(bytes_), items.size());
    if (is_new) items.push_back(item);
    return entry->second;
  }

 private:
  std::string bytes_;
};

}  // namespace

std::string describe_types(const std::vector<ValueType>& types) {
  std::string text;
  for (const ValueType& type : types)
    text.append(text.empty() ? "" : ", ").append(type.type + "/" + type.unit);
  return base::cut_to(text, 200);
}

absl::Status Merger::check(const Profile& more) {
  if (!sum_.sample_types.empty() && more.sample_types != sum_.sample_types) {
    return absl::InvalidArgumentError("its sample types (" + describe_types(more.sample_types) +
                                      ") are unlike the first input's (" + describe_types(sum_.sample_types) +
                                      ")");
  }
  std::vector<MagnitudeSum> magnitudes = magnitudes_;
  magnitudes.resize(more.sample_types.size());
  MagnitudeSum weights = weights_;
  for (const Sample& sample : more.samples) {
    for (const Span& span : sample.spans) {
      if (!weights.add(span.weight_ns)) return MagnitudeSum::error();
    }
    for (size_t type = 0; type < magnitudes.size(); ++type) {
      if (!magnitudes[type].add(sample.values[type])) return MagnitudeSum::error();
    }
  }
  magnitudes_ = std::move(magnitudes);
  weights_ = weights;
  return absl::OkStatus();
}

void Merger::add_header(const Profile& more) {
  if (sum_.sample_types.empty()) {
    sum_.sample_types = more.sample_types;
    sum_.default_type = more.default_type;
    sum_.period_type = more.period_type;
  }
  sum_.period = std::max(sum_.period, more.period);
  if (more.time_ns != 0 && (sum_.time_ns == 0 || more.time_ns < sum_.time_ns)) sum_.time_ns = more.time_ns;
  if (__builtin_add_overflow(sum_.duration_ns, more.duration_ns, &sum_.duration_ns))
    sum_.duration_ns = INT64_MAX;
  for (const CallStats& stats : more.calls) calls_.add(stats);
  for (const std::string& comment : more.other_comments) {
    if (comments_.insert(comment).second) sum_.other_comments.push_back(comment);
  }
}

void Merger::add_timeline(const Profile& more) {
  lacks_times_ |= !more.timeline && !more.samples.empty();
  if (!more.timeline) return;
  const Timeline& added = *more.timeline;
  if (!sum_.timeline) {
    sum_.timeline = added;
    return;
  }
  Timeline& sum = *sum_.timeline;
  sum.covered = hull_of(sum.covered, added.covered);
  if (sum.range && added.range) sum.range = hull_of(*sum.range, *added.range);
  std::ranges::copy(added.calls_in_range, std::back_inserter(sum.calls_in_range));
}

// The rate of the sum is all samples over all the time in which they were taken.
void Merger::add_sampling(const Profile& more) {
  if (!more.sampling) return;
  if (!sum_.sampling) sum_.sampling = Sampling{.rate_hz = more.sampling->rate_hz};
  Sampling& sampling = *sum_.sampling;
  if (__builtin_add_overflow(sampling.lost, more.sampling->lost, &sampling.lost)) sampling.lost = UINT64_MAX;
  const std::optional<size_t> type = sample_count_type(more);
  const auto count = static_cast<double>(type ? total_of(more, *type) : 0);
  if (count <= 0 || more.sampling->rate_hz == 0) return;
  sample_count_ += count;
  sampled_seconds_ += count / static_cast<double>(more.sampling->rate_hz);
  sampling.rate_hz = static_cast<uint64_t>(std::round(std::min(sample_count_ / sampled_seconds_, 0x1p63)));
}

// A mapping is known by its file and its size, since each process loads it at another address.
uint32_t Merger::add_mapping(const Mapping& mapping) {
  Key key;
  key << (mapping.build_id.empty() ? mapping.file : mapping.build_id) << mapping.offset
      << mapping.limit - mapping.start;
  return key.intern(mappings_, sum_.mappings, mapping);
}

uint32_t Merger::add_function(const Function& function) {
  Key key;
  key << function.name << function.system_name << function.file << function.start_line;
  return key.intern(functions_, sum_.functions, function);
}

// Code that has a name is known by its functions and lines, at whatever address.
uint32_t Merger::add_location(const Location& location) {
  Key key;
  key << location.lines.size();
  if (location.lines.empty() || keep_addresses_)
    key << location.mapping.value_or(UINT32_MAX) << location.address;
  for (const Line& line : location.lines) key << line.function << line.number;
  return key.intern(locations_, sum_.locations, location);
}

uint32_t Merger::add_labels(std::vector<Label> labels) {
  if (!keep_thread_ids_) std::erase_if(labels, [](const Label& label) { return label.key == "tid"; });
  if (labels.empty()) return 0;
  std::ranges::sort(labels);
  Key key;
  for (const Label& label : labels) {
    key << label.key << label.text << label.number.has_value() << label.number.value_or(0) << label.unit;
  }
  return key.intern(label_sets_, sum_.label_sets, labels);
}

// One of the sum and `more` has fractional counts, and the other has whole ones.
absl::Status Merger::add_in_millionths(Profile more) {
  if (absl::Status status = count_in_millionths(more); !status.ok()) return status;
  if (!has_fractions(sum_.sample_types)) {
    if (!magnitudes_[0].multiply(kMillion)) return MagnitudeSum::error();
    samples_.multiply(kMillion);
    sum_.sample_types = more.sample_types;
  }
  return add(more);
}

absl::Status Merger::add(const Profile& more) {
  if (sum_.sample_types.size() == 1 && more.sample_types.size() == 1 &&
      sum_.sample_types != more.sample_types &&
      in_millionths(sum_.sample_types[0]) == in_millionths(more.sample_types[0]))
    return add_in_millionths(more);
  if (absl::Status status = check(more); !status.ok()) return status;
  add_header(more);
  add_timeline(more);
  add_sampling(more);

  // These map the indices of `more` to those of the sum.
  std::vector<uint32_t> mappings(more.mappings.size());
  std::vector<uint32_t> functions(more.functions.size());
  std::vector<uint32_t> locations(more.locations.size());
  std::vector<uint32_t> label_sets(more.label_sets.size());
  for (size_t i = 0; i < mappings.size(); ++i) mappings[i] = add_mapping(more.mappings[i]);
  for (size_t i = 0; i < functions.size(); ++i) functions[i] = add_function(more.functions[i]);
  for (size_t i = 0; i < label_sets.size(); ++i) {
    std::vector<Label> labels = more.label_sets[i];
    label_call_by_start(labels, more.calls, calls_.all());
    label_sets[i] = add_labels(std::move(labels));
  }
  Location location;
  for (size_t i = 0; i < locations.size(); ++i) {
    location = more.locations[i];
    if (const std::optional<uint32_t> own = location.mapping) {
      location.mapping = mappings[*own];
      location.address += sum_.mappings[mappings[*own]].start - more.mappings[*own].start;
    }
    for (Line& line : location.lines) line.function = functions[line.function];
    locations[i] = add_location(location);
  }
  Sample sample;
  for (const Sample& original : more.samples) {
    sample = original;
    for (uint32_t& index : sample.locations) index = locations[index];
    sample.label_set = label_sets[sample.label_set];
    samples_.add(sample);
  }
  if (sum_.timeline) coarsen(samples_.samples(), sum_.label_sets, slow_intervals(calls_.all()));
  return absl::OkStatus();
}

Profile Merger::finish() && {
  sum_.samples = std::move(samples_).take();
  sum_.calls = std::move(calls_).take();
  if (lacks_times_) drop_times(sum_);
  rank_slow_calls(sum_);
  return std::move(sum_);
}

}  // namespace nexus::profile
