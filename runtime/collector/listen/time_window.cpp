#include "collector/listen/time_window.h"

#include <algorithm>

#include "base/system.h"

namespace nexus::collector {

TimeWindow::TimeWindow(Host& host, const SamplingStatus& status, const Query& query)
    : host_(host),
      is_wall_(query.kind == Query::Kind::Wall),
      choice_(host, query.glob),
      asked_(),
      output_({{}, true}, std::make_unique<TimeMeasure>(status, base::now_ns()), base::now_ns()),
      calls_(host) {
  asked_.info.hz = query.hz;
  asked_.info.wall = asked_.info.locks = static_cast<uint8_t>(is_wall_);
  output_.admit(asked_);
}

void TimeWindow::add(const Samples& samples, uint64_t lost) {
  for (const Sample& sample : samples) {
    const Scopes& scopes = sample.context.scopes;
    const uint32_t wanted =
        sample.activity == Activity::Running ? wire::kRequestScope : wire::kWallRequestScope;
    if (!is_shown(sample.remainder) || (!is_wall_ && sample.activity != Activity::Running) ||
        std::ranges::find(scopes, wanted, &Scope::function) == scopes.end()) {
      continue;
    }
    std::optional<SampleKey> key = choice_.key_of(sample, part_);
    const Values values = key ? output_.weigh(sample) : Values();
    if (!key || values.empty()) continue;
    if (sample.contention != nullptr) key->contention = *sample.contention;
    output_.add(std::move(*key), values);
  }
  if (lost != 0) output_.add_lost(lost);
}

Part TimeWindow::finish() {
  Delta& delta = part_.delta = output_.take_delta();
  std::vector<const Function*> functions;
  for (const Function& function : host_.functions.profiled) {
    if (choice_.includes(function)) functions.push_back(&function);
  }
  const FunctionNames namesakes = names_of_namesakes(functions);
  profile::CallsByFunction calls;
  for (auto& [function, stats] : calls_.until_now()) {
    if (!choice_.includes(*function)) continue;
    if (const auto name = namesakes.find(function); name != namesakes.end()) stats.function = name->second;
    calls.add(stats);
  }
  delta.calls = std::move(calls).take();
  for (const auto& [function, name] : namesakes) delta.namesakes[part_.copy_of(*function)] = name;
  return std::move(part_);
}

}  // namespace nexus::collector
