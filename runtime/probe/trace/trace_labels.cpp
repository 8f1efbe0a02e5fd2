#include "probe/trace/trace_labels.h"

#include "base/label_text.h"

namespace nexus::probe {
namespace {

static_assert(wire::kKeys * 2 * (1 + base::kLongestLabel) <=
              wire::kMostLabelNotes * wire::kLabelBytesPerNote);

template <class Visit>
void for_each_label(const ExpectedLabels& labels, const Function& function, Visit visit) {
  const bool has_size = (labels.given >> wire::kSizeKey & 1) != 0;
  for (uint32_t key = 0; const std::string_view name : function.label_keys) {
    if ((labels.given >> key & 1) != 0)
      visit(has_size && name == "size" ? "user.size" : name, labels.values[key]);
    ++key;
  }
  if (has_size) visit("size", labels.values[wire::kSizeKey]);
}

}  // namespace

std::span<const uint64_t> notes_for(ExpectedLabels& labels, const Function& function) {
  size_t bytes = 0;
  const auto add_byte = [&](size_t byte) {
    uint64_t& note = labels.notes[bytes / wire::kLabelBytesPerNote];
    const size_t place = bytes++ % wire::kLabelBytesPerNote;
    if (place == 0) note = wire::make_note(wire::Note::Labels, bytes == 1 ? wire::kFirstLabelsNote : 0);
    note |= (byte & 0xff) << (8 * place);
  };
  const auto add = [&](size_t size, std::string_view data) {
    add_byte(size);
    for (const char byte : data) add_byte(static_cast<unsigned char>(byte));
  };
  for_each_label(labels, function, [&](std::string_view key, const wire::LabelValue& value) {
    const bool is_number = value.size == wire::LabelValue::kIsNumber;
    key = base::take(key, base::kLongestLabel);
    add(key.size(), key);
    add(is_number ? wire::kNumberLabel : value.size,
        {value.text, is_number ? sizeof value.number : value.size});
  });
  return {labels.notes, (bytes + wire::kLabelBytesPerNote - 1) / wire::kLabelBytesPerNote};
}

std::string_view text_for(ExpectedLabels& labels, const Function& function) {
  labels.text.shorten_to(0);
  const auto append = [&](std::string_view piece) { labels.text << piece; };
  for_each_label(labels, function, [&](std::string_view key, const wire::LabelValue& value) {
    labels.text << (labels.text.empty() ? base::kBeforeLabels : ' ');
    if (value.size == wire::LabelValue::kIsNumber) return base::append_label(key, value.number, append);
    base::append_label(key, std::string_view(value.text, value.size), append);
  });
  return labels.text.view();
}

}  // namespace nexus::probe
