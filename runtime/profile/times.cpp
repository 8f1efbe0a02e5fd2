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

}  // namespace nexus::profile
