#include "collector/sinks/slice_labels.h"

#include <cstring>

#include "base/strings.h"
#include "wire/trace_event.h"

namespace nexus::collector {

void SliceLabels::add_note(uint64_t word) {
  const bool is_first = (word & wire::kFirstLabelsNote) != 0;
  if (is_first) bytes_.clear();
  // A trace that starts late may have missed the first note.
  if ((!is_first && bytes_.empty()) || bytes_.size() >= wire::kMostLabelNotes * wire::kLabelBytesPerNote)
    return;
  for (size_t byte = 0; byte < wire::kLabelBytesPerNote; ++byte)
    bytes_ += static_cast<char>(word >> (8 * byte));
}

timeline::Arguments SliceLabels::arguments() const {
  std::string_view rest = bytes_;
  const auto take = [&](size_t size) {
    const std::string_view taken = base::take(rest, size);
    rest = base::drop(rest, size);
    return taken;
  };
  const auto take_size = [&]() -> size_t { return rest.empty() ? 0 : static_cast<uint8_t>(take(1)[0]); };
  timeline::Arguments all;
  while (const size_t key_size = take_size()) {
    timeline::Argument& argument = all.emplace_back();
    argument.key = base::printable(take(key_size));
    if (const size_t size = take_size(); size != wire::kNumberLabel) {
      argument.text = base::printable(take(size));
    } else if (rest.size() >= sizeof(int64_t)) {
      std::memcpy(&argument.number.emplace(), take(sizeof(int64_t)).data(), sizeof(int64_t));
    }
  }
  return all;
}

}  // namespace nexus::collector
