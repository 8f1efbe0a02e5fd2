#include "profile/times.h"

namespace nexus::profile {

void add_span(Spans& spans, const Span& span) {
  // A thread that stays in one place gives spans that touch, and joining those loses nothing.
  if (!spans.empty() && spans.back().end_ns == span.start_ns && span.weight_ns == span.duration_ns() &&
      spans.back().weight_ns == spans.back().duration_ns()) {
    spans.back().end_ns = span.end_ns;
    spans.back().weight_ns += span.weight_ns;
    return;
  }
  auto place = spans.end();
  while (place != spans.begin() && (place - 1)->start_ns > span.start_ns) --place;
  spans.insert(place, span);
}

void add_spans(Spans& spans, const Spans& more) {
  if (more.size() == 1) return add_span(spans, more[0]);
  size_t own = spans.size();
  spans.resize(own + more.size());
  for (size_t added = more.size(); added > 0;) {
    Span& place = spans[own + added - 1];
    place = own > 0 && spans[own - 1].start_ns > more[added - 1].start_ns ? spans[--own] : more[--added];
  }
}

bool append_spans(Spans& spans, const Spans& more) {
  const bool is_in_order = spans.empty() || more.empty() || spans.back().start_ns <= more.front().start_ns;
  if (is_in_order) {
    add_spans(spans, more);
  } else {
    spans.insert(spans.end(), more.begin(), more.end());
  }
  return is_in_order;
}

void sort_spans(Spans& spans) {
  if (!std::ranges::is_sorted(spans, {}, &Span::start_ns)) std::ranges::sort(spans, {}, &Span::start_ns);
}

}  // namespace nexus::profile
