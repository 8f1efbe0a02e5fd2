#include "collector/listen/open_requests.h"

#include <algorithm>
#include <cstring>

#include "collector/watcher/task_reader.h"
#include "options/glob.h"
#include "options/spelling.h"

namespace nexus::collector {
namespace {

using Kind = Query::Kind;

constexpr uint64_t kTimeForProgram = 3 * base::kSecond;

Part missing(const char* cause) { return {Part::Outcome::Missing, cause}; }

wire::FunctionInfo options_of(const wire::Setup& setup) {
  wire::FunctionInfo options{};
  options.memory = setup.listen.follows_heap;
  return options;
}

Selection selection_of(const Query& query, const wire::Setup& setup) {
  wire::FunctionInfo options{};
  options.omits_times = setup.omits_times;
  options.hz = query.rate.hz;
  options.wall = options.locks = options.waits = static_cast<uint8_t>(query.kind == Kind::Wall);
  options.memory = static_cast<uint8_t>(!query.samples_time());
  return Selection(query.samples_time() ? Selection::Kind::Time : Selection::Kind::Memory, options,
                   query.glob);
}

}  // namespace

OpenRequests::OpenRequests(Host& host, RequestQueue& queue, Recorder& recorder, TraceDrain& traces,
                           AddressSpace& addresses)
    : host_(host),
      recorder_(recorder),
      traces_(traces),
      main_binary_(addresses.main_binary()),
      sites_(host, addresses),
      inbox_(std::in_place, queue, host.memory),
      totals_(recorder.open(Selection(Selection::Kind::MemoryByCalls, options_of(host.setup)), 0,
                            [this](Snapshot last) {
                              inbox_->close(std::move(last.sums));
                            })) {  // NOLINT(bugprone-unchecked-optional-access)
  host.memory.header().needs_ptracer.store(static_cast<uint32_t>(!may_see_sleeps(host.proc)));
}

OpenRequests::Plan OpenRequests::plan_turn(uint64_t now_ns) {
  Plan plan;
  bool has_changed = false;
  for (std::optional<Entry>& entry : entries_) {
    if (!entry || advance(*entry, now_ns)) continue;
    remove(entry);
    has_changed = true;
  }
  // A request may need no answer from the probe.
  if (take_requests(now_ns)) plan.longest_sleep_ns = 0;
  if (has_changed || plan.longest_sleep_ns == 0) publish_demand();
  for (const std::optional<Entry>& entry : entries_) {
    if (!entry) continue;
    const Stage stage = entry->stage;
    plan.wants_samples |=
        entry->request->query.samples_time() && stage != Stage::Asked && stage < Stage::Closing;
    plan.has_edge |= stage == Stage::Opening || stage == Stage::Closing || stage == Stage::Done;
    plan.longest_sleep_ns = std::min(plan.longest_sleep_ns, std::max(entry->until_ns, now_ns) - now_ns);
  }
  return plan;
}

bool OpenRequests::take_requests(uint64_t now_ns) {
  Requests requests = inbox_ ? inbox_->take() : Requests();
  for (std::shared_ptr<Request>& request : requests) {
    const Query& query = request->query;
    // `allocs` is of all threads also where only some functions have `memory`.
    const bool uses_totals = query.duration_ns == 0 || (query.kind == Kind::Heap && has_totals()) ||
                             (query.kind == Kind::Allocations && host_.setup.listen.follows_heap != 0);
    const auto place = std::ranges::find(entries_, false, &std::optional<Entry>::has_value);
    if (place == entries_.end()) {
      request->deliver(missing("too many requests are being served; try again later"));
    } else {
      if (query.samples_time()) host_.functions.note_new_recording(query.rate);
      *place = {std::move(request), uses_totals, now_ns + kTimeForProgram, host_.clock.now()};
    }
  }
  return !requests.empty();
}

bool OpenRequests::has_totals() const {
  return host_.setup.listen.follows_heap != 0 ||
         std::ranges::any_of(host_.functions.profiled,
                             [](const Function& each) { return each.info.memory != 0; });
}

bool OpenRequests::advance(Entry& entry, uint64_t now_ns) {
  const Query& query = entry.request->query;
  if (entry.request->is_withdrawn) return false;
  const bool is_late = now_ns >= entry.until_ns;
  if (entry.stage == Stage::Asked && (has_answered(entry) || is_late)) {
    std::optional<Part> obstacle =
        has_answered(entry) ? obstacle_to(query) : missing("the program does not answer; it may be stopped");
    if (obstacle) entry.request->deliver(std::move(*obstacle));
    entry.matches_site = !obstacle && query.kind != Kind::Trace && !query.glob.empty() &&
                         sites_.may_have(query.glob, Sites::Kind::Profile);
    entry.stage = Stage::Opening;
    entry.until_ns = now_ns;
    return !obstacle;
  }
  if (entry.stage == Stage::Open && (is_late || (entry.trace != nullptr && entry.trace->is_full()))) {
    entry.stage = query.kind == Kind::Wall ? Stage::LastLook : Stage::Closing;
    entry.until_ns = now_ns + kTimeForProgram;
    if (entry.stage == Stage::LastLook) entry.ticket = ring_bell();
  }
  if (entry.stage == Stage::LastLook && (has_answered(entry) || now_ns >= entry.until_ns))
    entry.stage = Stage::Closing;
  if (entry.stage == Stage::Ended && is_late) entry.stage = Stage::Done;
  return true;
}

bool OpenRequests::has_answered(const Entry& entry) const {
  const wire::Demand& demand = host_.memory.header().demand;
  if (entry.stage == Stage::Asked) return demand.is_ready.load() != 0;
  return static_cast<int32_t>(demand.acknowledged.load() - entry.ticket) >= 0;
}

std::optional<Part> OpenRequests::obstacle_to(const Query& query) {
  const wire::Demand& demand = host_.memory.header().demand;
  if (query.samples_time() && (demand.takes_signals.load() == 0 || !host_.memory.learn_signal()))
    return missing("forked children cannot be sampled with a real-time signal; leave out signal=");
  if (query.duration_ns == 0 && !has_totals())
    return Part{Part::Outcome::NoMatch,
                "memory is not on, so there are no totals; add memory=on to NEXUS_OPTIONS, or give seconds"};
  const bool needs_hooks = !query.samples_time() && query.kind != Kind::Trace &&
                           (query.duration_ns != 0 || host_.setup.listen.follows_heap != 0);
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

// A scope macro is known only from its first call, so this is asked as a request ends.
std::optional<Part> OpenRequests::unmatched(const std::string& glob) const {
  options::NearestName nearest(glob);
  for (const Function* function : totals_.selection().functions()) {
    if (options::glob_matches(glob, function->name)) return std::nullopt;
    nearest.offer(function->name);
  }
  Part part{Part::Outcome::NoMatch, "function=" + glob + " matches no profiled function"};
  if (!nearest.name().empty()) part.cause.append("; the nearest is '").append(nearest.name()).append("'");
  return part;
}

void OpenRequests::make_edges(bool is_sampling) {
  for (std::optional<Entry>& entry : entries_) {
    if (entry && entry->stage == Stage::Opening) open(*entry);
    if (!entry || entry->stage < Stage::Closing) continue;
    if (entry->stage == Stage::Closing) end(*entry);
    if (entry->stage == Stage::Ended && is_sampling && entry->request->query.samples_time()) continue;
    deliver(*entry);
    remove(entry);
  }
  publish_demand();
}

void OpenRequests::open(Entry& entry) {
  Request& request = *entry.request;
  const Query& query = request.query;
  entry.stage = Stage::Open;
  entry.opened_ns = base::now_ns();
  // A child that was forked meanwhile has only the rest of the time.
  const bool is_born_since = request.posted_ns < started_ns_;
  entry.until_ns = (is_born_since ? request.posted_ns : entry.opened_ns) + query.duration_ns;
  if (query.kind == Kind::Trace) {
    entry.trace = std::make_unique<TraceRequest>(host_, traces_, request, entry.asked_at);
  } else if (!entry.uses_totals) {
    entry.recording = &recorder_.open(
        selection_of(query, host_.setup), host_.clock.now_ns(), [this, &request](Snapshot snapshot) {
          request.deliver({.main_binary = main_binary_, .snapshot = std::move(snapshot)});
        });
    if (query.samples_time()) entry.calls = std::make_unique<EndedCalls>(host_);
  } else if (query.duration_ns != 0 && !is_born_since) {
    entry.earlier_totals = totals_.baseline();
  }
}

void OpenRequests::end(Entry& entry) {
  const Query& query = entry.request->query;
  const uint64_t duration_ns = query.duration_ns == 0 ? 0 : base::now_ns() - entry.opened_ns;
  entry.coverage = {static_cast<int64_t>(base::read_clock(CLOCK_REALTIME) - duration_ns),
                    static_cast<int64_t>(duration_ns)};
  const uint64_t until_ns = host_.clock.now_ns();
  entry.coverage.epoch_offset_ns = entry.coverage.start_ns + static_cast<int64_t>(duration_ns - until_ns);
  if (entry.recording != nullptr) entry.recording->end_at(until_ns);
  if (entry.calls != nullptr) entry.coverage.calls = entry.calls->until_now();
  entry.stage = Stage::Ended;
  entry.until_ns = base::now_ns() + (wire::kPatientTicks * host_.setup.tick_ns) +
                   std::min(host_.periods.usual_ns, base::kSecond / 10);
}

void OpenRequests::deliver(Entry& entry) {
  Request& request = *entry.request;
  const Query& query = request.query;
  if (entry.stage < Stage::Ended) end(entry);
  if (entry.trace != nullptr) return request.deliver(entry.trace->finish());
  if (std::optional<Part> refusal =
          query.glob.empty() || entry.matches_site ? std::nullopt : unmatched(query.glob))
    return request.deliver(*std::move(refusal));
  if (entry.recording != nullptr) return entry.recording->deliver(entry.coverage);
  request.deliver(
      {.main_binary = main_binary_, .snapshot = totals_.snapshot(entry.coverage, entry.earlier_totals)});
}

void OpenRequests::remove(std::optional<Entry>& entry) {
  if (entry && entry->recording != nullptr) recorder_.close(*entry->recording);
  entry.reset();
}

void OpenRequests::close_all() {
  if (!inbox_) return;
  totals_.deliver({});
  // A request that has come before that lacks these totals.
  take_requests(base::now_ns());
  inbox_.reset();
  for (std::optional<Entry>& entry : entries_) {
    if (entry && (entry->opened_ns != 0 || (entry->request->query.duration_ns == 0 && has_totals())))
      deliver(*entry);
    remove(entry);
  }
  publish_demand();
}

void OpenRequests::publish_demand() {
  wire::Demand& demand = host_.memory.header().demand;
  Rates rates;
  Rates wall_rates;
  bool wants_every_scope = false;
  bool wants_allocations = false;
  std::vector<std::string> changed_globs;
  for (size_t place = 0; place < entries_.size(); ++place) {
    const std::optional<Entry>& entry = entries_[place];
    const bool is_trace = entry && entry->request->query.kind == Kind::Trace;
    if (const std::string glob = is_trace ? entry->request->query.glob : ""; glob != trace_globs_[place]) {
      std::strncpy(demand.globs[place], glob.c_str(), wire::kGlobSize - 1);
      changed_globs.insert(changed_globs.end(), {std::exchange(trace_globs_[place], glob), glob});
    }
    if (!entry || is_trace) continue;
    const Query& query = entry->request->query;
    if (query.samples_time()) rates.ask(query.rate);
    // The watcher sends a sleep's stack once, so it must not start before the accounts do.
    if (query.kind == Kind::Wall && entry->stage != Stage::Asked) wall_rates.ask(query.rate);
    wants_every_scope |= !query.glob.empty();
    wants_allocations |= query.duration_ns != 0 && (query.kind == Kind::Allocations ||
                                                    (query.kind == Kind::Heap && !entry->uses_totals));
  }
  const uint64_t look_period_ns = wall_rates.shortest_period_ns();
  if (!std::exchange(counts_waits_, look_period_ns != 0)) demand.wall_call.store(++wall_call_);
  demand.period_ns.store(rates.shortest_period_ns());
  demand.look_period_ns.store(look_period_ns);
  demand.wants_every_scope.store(static_cast<uint32_t>(wants_every_scope));
  demand.wants_allocations.store(wants_allocations ? wire::AllocationDemand::New
                                                   : wire::AllocationDemand::None);
  host_.functions.set_request_rates(rates, wall_rates);
  ring_bell();
  for (const std::string& glob : changed_globs) sites_.make_new(glob);
}

uint32_t OpenRequests::ring_bell() {
  host_.memory.header().demand.ticket.store(++ticket_);
  host_.memory.wake_watcher();
  return ticket_;
}

}  // namespace nexus::collector
