#include "probe/sites/sites.h"

#include <new>
#include <utility>

#include "base/printable.h"
#include "options/arguments.h"
#include "options/label_path.h"
#include "options/trace_format.h"
#include "probe/core/file_name.h"
#include "probe/core/heap_state.h"
#include "probe/core/messages.h"
#include "probe/core/startup.h"
#include "probe/core/thread.h"
#include "probe/launch/session.h"
#include "probe/modules/notes.h"
#include "probe/sites/pretty_name.h"
#include "wire/trace_event.h"

namespace nexus::probe {
namespace {

constexpr size_t kBuckets = 8192;
constinit Function* buckets[kBuckets];
constinit Function* files[kBuckets];
constinit PathText path;
constinit NameText pretty_name;

std::string_view text_of(const char* text) { return text != nullptr ? text : ""; }

constexpr uint64_t kHashStart = 0xcbf2'9ce4'8422'2325;

uint64_t hash_text(uint64_t hash, std::string_view text) {
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100'0000'01b3;
  return hash * 0x100'0000'01b3;
}

uint64_t identity_of(const nexus_site& site, char kind) {
  uint64_t hash = kHashStart ^ static_cast<unsigned char>(kind);
  for (const char* text : {site.name, site.symbol, site.default_file}) hash = hash_text(hash, text_of(text));
  for (const char* argument : arguments_of(site)) hash = hash_text(hash, argument);
  return hash;
}

bool has_label_code(const nexus_site& site) { return (site.flags & NEXUS_SITE_LABELS) != 0; }

// Copies the paths of the site's label= arguments. Returns false if there is no memory.
bool keep_label_keys(const nexus_site& site, Function& function) {
  if (!has_label_code(site) || site.arguments == nullptr) return true;
  auto* const keys =
      static_cast<std::string_view*>(allocate(base::kMostLabelKeys * sizeof(std::string_view)));
  if (keys == nullptr) return false;
  size_t count = 0;
  for (const char* const* argument = site.arguments; *argument != nullptr && count < base::kMostLabelKeys;
       ++argument) {
    const options::Input input = options::input_of(*argument);
    if (input.kind != options::Input::Kind::Label) continue;
    auto* const copy = static_cast<char*>(allocate(input.path.size()));
    if (copy == nullptr) return false;
    keys[count++] = {copy, std::ranges::copy(input.path, copy).out};
  }
  function.label_keys = {keys, count};
  return true;
}

Function* make_function(const nexus_site& site, std::string_view name, std::string_view file) {
  const std::string_view symbol = text_of(site.symbol);
  void* memory = allocate(sizeof(Function) + name.size() + symbol.size() + file.size());
  if (memory == nullptr) return nullptr;
  auto* function = new (memory) Function{};
  char* next = reinterpret_cast<char*>(function + 1);
  const auto keep = [&](std::string_view text, uint32_t& size) {
    size = static_cast<uint32_t>(text.size());
    return std::string_view(std::exchange(next, std::copy(text.begin(), text.end(), next)), text.size());
  };
  function->name = keep(name, function->info.name_size);
  function->symbol = keep(symbol, function->info.symbol_size);
  function->file = keep(file, function->info.file_size);
  function->info.coroutine = static_cast<uint8_t>((site.flags & NEXUS_SITE_COROUTINE) != 0);
  return keep_label_keys(site, *function) ? function : nullptr;
}

// The plugin has checked an attribute's arguments, but nobody has checked a scope macro's.
template <class Read>
options::Settings read_settings(const nexus_site& site, std::string_view name, Read read) {
  options::Settings settings;
  for (size_t i = 0; site.arguments != nullptr && site.arguments[i] != nullptr; ++i) {
    base::Message error;
    if (!read(i, site.arguments[i], settings, error)) say({name, ": ", error.view()});
    if (options::input_of(site.arguments[i]) && !has_label_code(site))
      say({name, ": a scope macro cannot read '", site.arguments[i],
           "'; call nexus::label or nexus::size instead"});
  }
  environment().apply(settings, name);
  return settings;
}

// Returns the first function that has named the file, which may be this one.
Function& first_of_file(Function& function) {
  Function*& bucket = files[(hash_text(kHashStart, function.file) >> 32) % kBuckets];
  for (Function* first = bucket; first != nullptr; first = first->next_file) {
    if (first->file == function.file) return *first;
  }
  function.next_file = std::exchange(bucket, &function);
  return function;
}

// The functions of a file that record memory do so at one interval, the first's.
void join_heap_file(Function& function, Function& first, const options::Memory& memory) {
  if (!memory.is_on) return;
  if (first.heap_of_file == nullptr) {
    void* const place = allocate(sizeof(HeapFile));
    if (place == nullptr) return;
    first.heap_of_file = new (place) HeapFile{};
    first.heap_of_file->interval = memory.interval;
  }
  if (first.heap_of_file->interval != memory.interval)
    say({function.name,
         " shares its file with a function that has another value of memory=; that value is used"});
  function.heap = first.heap_of_file;
  function.info.memory = 1;
}

// A file has one rate, the first function's. It has wall time if any of its functions asks for that.
void join_file(Function& function, const options::Memory& memory) {
  Function& first = first_of_file(function);
  function.info.first_of_file = first.index;
  if (function.info.wall > first.info.wall) {
    if (first.info.hz != function.info.hz)
      say({function.name, " shares a file with ", first.name, " but not its hz; that of ", first.name,
           " holds"});
  } else if (first.info.hz != function.info.hz || first.info.wall != function.info.wall) {
    say({function.name, " shares a file with ", first.name, " but not its clock or hz; those of ", first.name,
         " hold"});
  }
  function.info.hz = first.info.hz;
  function.info.has_auto_rate = first.info.has_auto_rate;
  function.info.wall |= first.info.wall;
  join_heap_file(function, first, memory);
  if (function.info.all_threads == 0) return;
  uint32_t& group =
      first.groups[function.info.wall][function.info.memory][function.info.slower_than_ns != 0 ? 1 : 0];
  if (group == 0) group = program.groups.fetch_add(1) + 1;
  function.group = group - 1;
}

Function* make_profiled(const nexus_site& site, std::string_view name) {
  std::string_view file;
  options::Settings settings =
      read_settings(site, name, [&](size_t i, std::string_view argument, auto& into, auto& error) {
        return options::read_profile_argument(i, argument, file, into, error);
      });
  options::Key loser{};
  base::Message contradiction;
  if (!settings.settle(loser, contradiction)) say({name, ": ", contradiction.view()});
  if (!settings.profile) return nullptr;

  if (file.empty()) file = text_of(site.default_file);
  // Only the scope around a whole program, under `nexus run`, has no file of its own.
  path.shorten_to(0);
  if (!file.empty() && !resolve_file(settings.dir.text, file, path)) return nullptr;
  Function* function = start_session() ? make_function(site, name, path.view()) : nullptr;
  if (function == nullptr) return nullptr;
  function->index = kFirstFunction + program.profiled_count;
  function->site_state = function->index;
  function->info.hz = settings.hz.hz;
  function->info.has_auto_rate = static_cast<uint8_t>(settings.hz.is_auto);
  function->info.slower_than_ns = settings.slower_than.ns;
  function->info.all_threads = static_cast<uint8_t>(settings.threads == options::Threads::All);
  function->info.wall = static_cast<uint8_t>(settings.clock == options::Clock::Wall);
  function->info.omits_times = static_cast<uint8_t>(!settings.timeline);
  function->info.locks = static_cast<uint8_t>(settings.locks);
  function->info.waits = static_cast<uint8_t>(settings.waits);
  function->info.timed = static_cast<uint8_t>(settings.timing);
  if (settings.slower_than.ns != 0) {
    const double counts = static_cast<double>(settings.slower_than.ns) / program.setup.ns_per_count;
    function->slower_than = static_cast<uint64_t>(std::clamp(counts, 1.0, double{wire::kLongestDuration}));
  }
  function->waits_for_file = settings.first_write == options::FirstWrite::Wait;
  if (function->index >= wire::kMaxProfiledFunctions || !program.profiled.set(function->index, function)) {
    warn_once(Warning::Functions, "too many profiled functions; the rest are not recorded");
    return nullptr;
  }
  join_file(*function, settings.memory);
  if (function->info.wall != 0)
    function->long_call =
        std::max(function->info.coroutine != 0 ? 0 : function->slower_than, ns_to_counts(wire::kLongWait));
  ++program.profiled_count;
  return function;
}

std::string_view make_printable(std::string_view name) {
  size_t size = 0;
  base::for_each_printable(name, [&](std::string_view piece) { size += piece.size(); });
  auto* const text = size != name.size() ? static_cast<char*>(allocate(size)) : nullptr;
  if (text == nullptr) return name;
  char* next = text;
  base::for_each_printable(
      name, [&](std::string_view piece) { next = std::copy(piece.begin(), piece.end(), next); });
  return {text, size};
}

Function* add_traced(const nexus_site& site, std::string_view name, bool timed, bool on_demand) {
  Function* function = !traces_to_file() || start_session() ? make_function(site, name, {}) : nullptr;
  if (function == nullptr) return nullptr;
  function->info.on_demand = static_cast<uint8_t>(on_demand);
  function->index = kFirstFunction + program.traced_count;
  function->site_state = function->index << 1 | (timed ? kTimedTrace : 0);
  function->info.timed = static_cast<uint8_t>(timed);
  function->printable_name = make_printable(function->name);
  if (function->index >= wire::kMaxTracedFunctions || !program.traced.set(function->index, function)) {
    warn_once(Warning::Functions, "too many traced functions; the rest are not recorded");
    return nullptr;
  }
  ++program.traced_count;
  return !traces_to_file() || publish_function(*function, wire::BlockKind::TracedFunction) ? function
                                                                                           : nullptr;
}

Function* make_traced(const nexus_site& site, std::string_view name) {
  const options::Settings settings = read_settings(site, name, options::read_trace_argument);
  const bool timed = settings.trace == options::TraceMode::Timestamp ||
                     !process_settings().trace_keep.is_all() ||
                     options::trace_format_of(trace_file()) != options::TraceFormat::Text;
  return settings.trace != options::TraceMode::None ? add_traced(site, name, timed, false) : nullptr;
}

Function* make_woken(const nexus_site& site, std::string_view name) {
  return add_traced(site, name, true, true);
}

using MakeFunction = Function* (*)(const nexus_site&, std::string_view);

// Null if the site is to be dormant.
Function* function_of(const nexus_site& site, char kind, MakeFunction make) {
  if (!is_of_this_abi(site)) {
    warn_once(Warning::Version,
              "some code was compiled for another release of Nexus, and is not recorded; rebuild it");
    return nullptr;
  }
  const std::string_view name = name_of(site);
  const uint64_t identity = identity_of(site, kind);
  Function*& bucket = buckets[(identity >> 32) % kBuckets];
  Function* function = bucket;
  while (function != nullptr && (function->identity != identity || function->name != name)) {
    function = function->next_in_bucket;
  }
  if (function != nullptr) return function;
  function = make(site, name);
  if (function != nullptr) {
    function->identity = identity;
    function->next_in_bucket = bucket;
    bucket = function;
  }
  if (program.setup.log != 0)
    say({kind == 'p' ? "profile " : "trace ", name, function != nullptr ? ": on" : ": dormant"});
  return function;
}

uint32_t resolve(nexus_site& site, char kind, MakeFunction make) {
  uint32_t state = __atomic_load_n(&site.state, __ATOMIC_RELAXED);
  if (state != NEXUS_SITE_NEW) return state;
  const Function* function = function_of(site, kind, make);
  state = function != nullptr ? function->site_state : NEXUS_SITE_DORMANT;
  set_state(site, state);
  return state;
}

}  // namespace

void* allocate(size_t size) {
  static char* next = nullptr;
  static size_t left = 0;
  size = (size + 15) & ~size_t{15};
  if (size > left) {
    const size_t chunk = std::max(size, size_t{1} << 16);
    auto* fresh = static_cast<char*>(sys::map(chunk));
    if (fresh == nullptr) return nullptr;
    next = fresh;
    left = chunk;
  }
  left -= size;
  return std::exchange(next, next + size);
}

std::string_view name_of(const nexus_site& site) {
  if ((site.flags & NEXUS_SITE_PRETTY_NAME) == 0) return text_of(site.name);
  pretty_name.shorten_to(0);
  append_qualified_name(pretty_name, text_of(site.name));
  return pretty_name.view();
}

void tell_where_threads_are(nexus_site& site) {
  const uint64_t offset =
      reinterpret_cast<uint64_t>(&current_thread) - reinterpret_cast<uint64_t>(__builtin_thread_pointer());
  __atomic_store_n(&reinterpret_cast<nexus_inline_site&>(site).thread_offset, offset, __ATOMIC_RELAXED);
}

void set_state(nexus_site& site, uint32_t state) {
  if (state > NEXUS_SITE_NEW) tell_where_threads_are(site);
  __atomic_store_n(&site.state, state, __ATOMIC_RELEASE);
}

uint32_t resolve_profile_site(nexus_site& site) { return resolve(site, 'p', make_profiled); }
uint32_t resolve_trace_site(nexus_site& site) { return resolve(site, 't', make_traced); }

uint32_t state_of_trace_site(const nexus_site& site, bool is_requested) {
  const Function* function = function_of(site, 't', make_traced);
  if (function == nullptr && is_requested) function = function_of(site, 'w', make_woken);
  return function != nullptr ? function->site_state | (is_requested ? kTimedTrace : 0) : NEXUS_SITE_DORMANT;
}

bool publish_function(Function& function, wire::BlockKind kind) {
  if (function.published_in == program.generation) return true;
  const size_t size =
      sizeof function.info + function.name.size() + function.symbol.size() + function.file.size();
  wire::Block* block = allocate_block(kind, size, 0, function.index);
  if (block == nullptr) return false;
  *block->payload<wire::FunctionInfo>() = function.info;
  char* next = block->payload<char>() + sizeof function.info;
  for (const std::string_view text : {function.name, function.symbol, function.file}) {
    next = std::copy(text.begin(), text.end(), next);
  }
  publish_block(*block);
  function.published_in = program.generation;
  return true;
}

}  // namespace nexus::probe
