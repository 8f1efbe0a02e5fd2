#include "collector/listen/windows.h"

#include <algorithm>
#include <cstring>

#include "collector/listen/time_window.h"
#include "collector/listen/trace_window.h"
#include "collector/watcher/task_reader.h"
#include "options/glob.h"

namespace nexus::collector {
namespace {

using Kind = Query::Kind;

constexpr uint64_t kTimeForProgram = 3 * base::kSecond;

Part missing(const char* cause) { return {Part::Outcome::Missing, cause}; }

}  // namespace

Windows::Windows(Host& host, Board& board, const SamplingStatus& status, TraceDrain& traces,
                 AddressSpace& addresses)
    : host_(host),
      status_(status),
      traces_(traces),
      main_binary_(addresses.main_binary()),
      started_ns_(base::now_ns()),
      heap_(host),
      sites_(host, addresses),
      seat_(std::in_place, board, host.memory.header()) {
  host.memory.header().needs_ptracer.store(static_cast<uint32_t>(!may_see_sleeps(host.proc)));
}

Windows::Plan Windows::plan_turn(uint64_t now_ns) {
  Plan plan;
  bool has_changed = false;
  for (std::optional<Entry>& entry : entries_) {
    if (!entry || advance(*entry, now_ns)) continue;
    entry.reset();
    has_changed = true;
  }
  // An order may need no answer from the probe.
  if (take_orders(now_ns)) plan.longest_sleep_ns = 0;
  if (has_changed || plan.longest_sleep_ns == 0) publish_demand();
  for (const std::optional<Entry>& entry : entries_) {
    if (!entry) continue;
    const Stage stage = entry->stage;
    plan.wants_samples |=
        entry->order->query.samples_time() && stage != Stage::Asked && stage != Stage::Closing;
    plan.has_edge |= stage == Stage::Opening || stage == Stage::Closing;
    plan.longest_sleep_ns = std::min(plan.longest_sleep_ns, std::max(entry->until_ns, now_ns) - now_ns);
  }
  return plan;
}

bool Windows::take_orders(uint64_t now_ns) {
  Orders orders = seat_ ? seat_->take_orders() : Orders();
  for (std::shared_ptr<Order>& order : orders) {
    const auto place = std::ranges::find(entries_, false, &std::optional<Entry>::has_value);
    if (place == entries_.end()) {
      order->deliver(missing("too many requests are being served; try again later"));
    } else {
      *place = {std::move(order), Stage::Asked, 0, now_ns + kTimeForProgram, host_.clock.now()};
    }
  }
  return !orders.empty();
}

bool Windows::advance(Entry& entry, uint64_t now_ns) {
  const Query& query = entry.order->query;
  if (entry.order->is_withdrawn) return false;
  const bool is_late = now_ns >= entry.until_ns;
  if (entry.stage == Stage::Asked && (has_answered(entry) || is_late)) {
    std::optional<Part> obstacle =
        has_answered(entry) ? obstacle_to(query) : missing("the program does not answer; it may be stopped");
    if (obstacle) entry.order->deliver(std::move(*obstacle));
    entry.matches_site = !obstacle && query.kind != Kind::Trace && !query.glob.empty() &&
                         sites_.may_have(query.glob, Sites::Kind::Profile);
    entry.stage = Stage::Opening;
    entry.until_ns = now_ns;
    return !obstacle;
  }
  if (entry.stage == Stage::Open && (is_late || entry.window->is_full())) {
    entry.stage = query.kind == Kind::Wall ? Stage::LastLook : Stage::Closing;
    entry.until_ns = now_ns + kTimeForProgram;
    if (entry.stage == Stage::LastLook) entry.ticket = ring_bell();
  }
  if (entry.stage == Stage::LastLook && (has_answered(entry) || now_ns >= entry.until_ns))
    entry.stage = Stage::Closing;
  return true;
}

bool Windows::has_answered(const Entry& entry) const {
  const wire::Demand& demand = host_.memory.header().demand;
  if (entry.stage == Stage::Asked) return demand.is_ready.load() != 0;
  return static_cast<int32_t>(demand.acknowledged.load() - entry.ticket) >= 0;
}

std::optional<Part> Windows::obstacle_to(const Query& query) {
  const wire::Demand& demand = host_.memory.header().demand;
  if (query.samples_time() && (demand.takes_signals.load() == 0 || !host_.memory.learn_signal()))
    return missing(
        "the children of a program that is sampled by a real-time signal are not; leave out signal=");
  const bool needs_hooks =
      query.kind == Kind::Allocations || (query.kind == Kind::Heap && host_.setup.listen.follows_heap != 0);
  if (needs_hooks && demand.sees_allocations.load() == 0)
    return missing("the program's allocator cannot be seen, as when it is linked statically");
  const auto matches = [&](const Function& function) {
    return options::glob_matches(query.glob, function.name);
  };
  if (query.kind == Kind::Trace && std::ranges::none_of(host_.functions.traced, matches) &&
      !sites_.may_have(query.glob, Sites::Kind::Trace))
    return Part{Part::Outcome::NoMatch,
                "match=" + query.glob + " matches none of the program's trace points"};
  return std::nullopt;
}

void Windows::add(const Samples& samples, uint64_t lost, const std::vector<HeapEvent>& heap) {
  heap_.add(heap);
  for (const std::optional<Entry>& entry : entries_) {
    if (entry && entry->window != nullptr) entry->window->add(samples, lost);
  }
}

void Windows::make_edges() {
  for (std::optional<Entry>& entry : entries_) {
    if (entry && entry->stage == Stage::Opening) open(*entry);
    if (!entry || entry->stage != Stage::Closing) continue;
    close(*entry);
    entry.reset();
  }
  publish_demand();
}

void Windows::open(Entry& entry) {
  Order& order = *entry.order;
  entry.stage = Stage::Open;
  entry.opened_ns = base::now_ns();
  // A child that was forked meanwhile has only the rest of the time.
  entry.until_ns =
      (order.posted_ns < started_ns_ ? order.posted_ns : entry.opened_ns) + order.query.duration_ns;
  switch (order.query.kind) {
    case Kind::Cpu:
    case Kind::Wall:
      entry.window = std::make_unique<TimeWindow>(host_, status_, order.query);
      break;
    case Kind::Allocations:
      entry.window = heap_.open_allocations(order.query);
      break;
    case Kind::Heap:
      entry.window = heap_.open_in_use(order.query);
      break;
    case Kind::Trace:
      entry.window = std::make_unique<TraceWindow>(host_, traces_, order, entry.asked_at);
      break;
  }
}

void Windows::close(Entry& entry) {
  const Query& query = entry.order->query;
  const uint64_t duration_ns = query.kind == Kind::Heap ? 0 : base::now_ns() - entry.opened_ns;
  const uint64_t start_ns = base::read_clock(CLOCK_REALTIME) - duration_ns;
  Part part = entry.window->finish();
  // A scope macro is known only from its first call, which may have come in the window.
  if (query.kind != Kind::Trace && part.outcome == Part::Outcome::Recorded && !entry.matches_site)
    FunctionChoice(host_, query.glob).check(part);
  part.pid = host_.setup.pid;
  part.main_binary = main_binary_;
  part.delta.start_ns = static_cast<int64_t>(start_ns);
  part.delta.duration_ns = static_cast<int64_t>(duration_ns);
  entry.order->deliver(std::move(part));
}

void Windows::close_all() {
  if (!seat_) return;
  const auto end = [this](Entry& entry) {
    // An order from before the bequest has not got that.
    if (entry.window == nullptr && entry.order->query.kind == Kind::Heap) open(entry);
    if (entry.window != nullptr) close(entry);
  };
  for (std::shared_ptr<Order>& order : seat_->leave(heap_.bequest())) {
    Entry entry{std::move(order)};
    end(entry);
  }
  seat_.reset();
  for (std::optional<Entry>& entry : entries_) {
    if (entry) end(*entry);
    entry.reset();
  }
  publish_demand();
}

void Windows::publish_demand() {
  wire::Demand& demand = host_.memory.header().demand;
  uint64_t period_ns = 0;
  uint64_t look_period_ns = 0;
  bool wants_every_scope = false;
  bool wants_allocations = false;
  std::vector<std::string> changed_globs;
  for (size_t place = 0; place < entries_.size(); ++place) {
    const std::optional<Entry>& entry = entries_[place];
    const bool is_trace = entry && entry->order->query.kind == Kind::Trace;
    if (const std::string glob = is_trace ? entry->order->query.glob : ""; glob != trace_globs_[place]) {
      std::strncpy(demand.globs[place], glob.c_str(), wire::kGlobSize - 1);
      changed_globs.insert(changed_globs.end(), {std::exchange(trace_globs_[place], glob), glob});
    }
    if (!entry || is_trace) continue;
    const Query& query = entry->order->query;
    if (query.samples_time()) period_ns = wire::shorter_period(period_ns, base::kSecond / query.hz);
    // The watcher sends a sleep's stack once, so it must not start before the accounts do.
    if (query.kind == Kind::Wall && entry->stage != Stage::Asked)
      look_period_ns = wire::shorter_period(look_period_ns, base::kSecond / query.hz);
    wants_every_scope |= !query.glob.empty();
    wants_allocations |= query.kind == Kind::Allocations;
  }
  if (!std::exchange(counts_waits_, look_period_ns != 0)) demand.wall_call.store(++wall_call_);
  demand.period_ns.store(period_ns);
  demand.look_period_ns.store(look_period_ns);
  demand.wants_every_scope.store(static_cast<uint32_t>(wants_every_scope));
  demand.wants_allocations.store(wants_allocations ? wire::AllocationDemand::New
                                                   : wire::AllocationDemand::None);
  host_.functions.set_request_period(period_ns);
  ring_bell();
  for (const std::string& glob : changed_globs) sites_.make_new(glob);
}

uint32_t Windows::ring_bell() {
  host_.memory.header().demand.ticket.store(++ticket_);
  host_.memory.wake_watcher();
  return ticket_;
}

}  // namespace nexus::collector
