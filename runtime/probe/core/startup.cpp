#include "probe/core/startup.h"

#include <sys/auxv.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <ucontext.h>

#include <cstring>

#include "probe/core/demand.h"
#include "probe/core/file_name.h"
#include "probe/core/lock.h"
#include "probe/core/messages.h"
#include "probe/modules/namespaces.h"
#include "probe/system/libc.h"
#include "wire/run_messages.h"

// The linker sets these to the bounds of the PerProcess variables.
extern "C" [[gnu::visibility("hidden")]] char process_section_start[] __asm__("__start_nexus_process");
extern "C" [[gnu::visibility("hidden")]] char process_section_end[] __asm__("__stop_nexus_process");

namespace nexus::probe {
namespace {

constinit options::Environment options_from_environment;
constinit options::Settings settings;

void print_help() {
  say(
      {"NEXUS_OPTIONS holds key=value items, separated by spaces or commas. "
       "key@GLOB=value applies to some functions."});
  for (const options::Description& option : options::descriptions()) {
    say({"  ", option.key, option.reach == options::Reach::Process ? "" : "[@GLOB]", " (", option.values,
         "): ", option.meaning});
  }
}

void note_address(wire::ListenAddress& address) {
  using Kind = wire::ListenAddress::Kind;
  static_assert(static_cast<int>(Kind::Unix) == static_cast<int>(options::Address::Kind::Unix));
  static constinit PathText path;
  const auto kind = static_cast<Kind>(settings.listen.kind);
  if (kind == Kind::None ||
      (kind == Kind::Unix && !resolve_file(settings.dir.text, settings.listen.name, path)))
    return;
  // The collector refuses a socket's path long before it would be cut here.
  std::ranges::copy(
      base::take(kind == Kind::Unix ? path.view() : settings.listen.name, sizeof address.name - 1),
      address.name);
  address.follows_heap = static_cast<uint8_t>(settings.memory.is_on);
  address.port = settings.listen.port;
  address.user = static_cast<uint32_t>(sys::call(SYS_geteuid));
  address.kind = kind;
}

void read_options() {
  if (const char* text = secure_getenv("NEXUS_OPTIONS")) {
    options_from_environment.read(text, [](std::string_view line) { say({line}); });
  }
  options_from_environment.apply(settings);
  if (settings.help) print_help();
  wire::Setup& setup = program.setup;
  setup.machine = wire::kMachine;
  setup.signal = static_cast<uint32_t>(settings.signal.number);
  setup.max_depth = settings.max_depth.frames;
  setup.flush_interval_ns = settings.flush_interval.ns;
  setup.use_perf =
      static_cast<uint8_t>(settings.sampler == options::Sampler::Auto && !valgrind::is_running());
  setup.under_valgrind = static_cast<uint8_t>(valgrind::is_running());
  setup.address_mask = wire::address_mask();
  setup.quiet = static_cast<uint8_t>(settings.quiet);
  setup.drops_trace_events = static_cast<uint8_t>(settings.trace_overflow == options::Overflow::Drop);
  setup.keeps_slow_traces = static_cast<uint8_t>(settings.trace_keep.slow_calls);
  setup.trace_keep_ns = settings.trace_keep.last_ns;
  setup.source = static_cast<uint8_t>(settings.source);
  setup.omits_times = static_cast<uint8_t>(!settings.timeline);
  setup.log = static_cast<uint8_t>(settings.debug.log);
  program.guards = settings.debug.guards;
  setup.serves_all_users = static_cast<uint8_t>(settings.listen_users == options::Users::All);
  note_address(setup.listen);
}

void note_run_start() {
  rusage children{};
  sys::call(SYS_getrusage, RUSAGE_CHILDREN, &children);
  program.setup.follows_commands = static_cast<uint8_t>(children.ru_minflt != 0 || children.ru_nvcsw != 0);
  const uint64_t used_ns = program.setup.follows_commands != 0 ? 0 : sys::read_clock(CLOCK_THREAD_CPUTIME_ID);
  program.setup.run_start_ns = sys::read_clock(CLOCK_REALTIME) - used_ns;
}

uint64_t find_fiber_root() {
  static ucontext_t context;
  static uint64_t stack[64];
  context.uc_stack = {stack, 0, sizeof stack};
  makecontext(&context, [] {}, 0);
  return cpu::return_address_of(context);
}

void learn_machine() {
  program.setup.fiber_root = find_fiber_root();
  // The kernel puts these bytes above the main thread's first frame, and maps nothing within the stack's limit.
  program.main_stack_top = getauxval(AT_RANDOM) & ~uint64_t{7};
  program.main_stack_size =
      std::min({sys::limit_of(RLIMIT_STACK), uint64_t{1} << 30, program.main_stack_top});
  // gVisor gives a limit of 0, and enforces none. Linux would refuse each timer by itself.
  const uint64_t signals = sys::limit_of(RLIMIT_SIGPENDING);
  program.timer_budget =
      signals == 0 ? UINT32_MAX : static_cast<uint32_t>(std::min<uint64_t>(signals / 4, UINT32_MAX));
  timespec tick{};
  sys::call(SYS_clock_getres, CLOCK_MONOTONIC_COARSE, &tick);
  // No kernel ticks faster than 1 kHz. gVisor gives 1 ns here, and ticks at 100 Hz.
  constexpr uint64_t kSlowestTick = 10 * sys::kMillisecond;
  const uint64_t tick_ns = sys::to_ns(tick);
  program.setup.tick_ns =
      tick_ns < sys::kMillisecond / 2 ? kSlowestTick : std::clamp(tick_ns, sys::kMillisecond, kSlowestTick);
  // Valgrind holds signals back until its time slice ends. A silence of that length is no sign of a blocked signal.
  constexpr uint64_t kValgrindSlice = 40 * sys::kMillisecond;
  if (valgrind::is_running()) program.setup.tick_ns = kValgrindSlice;
}

// The signal stack is large, since the program's own handlers with SA_ONSTACK run on it where the program has set none.
uint64_t choose_signal_stack_size() {
  const bool is_tight =
      sys::limit_of(RLIMIT_AS) != RLIM_INFINITY || sys::limit_of(RLIMIT_DATA) != RLIM_INFINITY;
  return std::max<uint64_t>(is_tight ? 64 << 10 : 1 << 20, 4 * program.page_size);
}

void find_lasting_modules() {
  size_t count = 0;
  for_each_initial_module([&](const Module& module) {
    if (count == wire::kMaxLastingModules) return;
    for (const Elf64_Phdr& segment : module.segments()) {
      if (segment.p_type != PT_LOAD) continue;
      const uint64_t start = module.bias() + segment.p_vaddr;
      if (program.lasting_ends[count] == 0) program.setup.lasting_modules[count] = start & -program.page_size;
      program.lasting_ends[count] = start + segment.p_memsz;
    }
    if (program.lasting_ends[count] != 0) ++count;
  });
  // A static program loads nothing later, as a rule.
  if (getauxval(AT_BASE) != 0)
    program.find_object = libc::function_since<decltype(program.find_object)>("2.35", "_dl_find_object");
  program.setup.fingerprints = static_cast<uint8_t>(program.find_object != nullptr);
}

// The table of slots follows the copy of the PerProcess variables.
size_t size_of_variables() { return static_cast<size_t>(process_section_end - process_section_start); }
char* copy_of(char* address) {
  return reinterpret_cast<char*>(reinterpret_cast<uintptr_t>(address) + distance_to_process.load());
}

}  // namespace

bool make_process() {
  if (distance_to_process.load() != 0) return true;
  const size_t size = size_of_variables() + (wire::kMaxThreads * sizeof(Slot));
  void* const made = sys::map(size);
  if (made == nullptr) return false;
  program.forks_wipe = sys::call(SYS_madvise, made, size, MADV_WIPEONFORK) == 0;
  const uintptr_t distance =
      reinterpret_cast<uintptr_t>(made) - reinterpret_cast<uintptr_t>(process_section_start);
  if (uintptr_t none = 0; !distance_to_process.compare_exchange_strong(none, distance))
    sys::call(SYS_munmap, made, size);
  return true;
}

void wipe_process() {
  shared_memory->unmap();
  std::memset(copy_of(process_section_start), 0, size_of_variables() + slots->all().size_bytes());
}

const options::Environment& environment() { return options_from_environment; }
const options::Settings& process_settings() { return settings; }

bool options_mention(const char* text) {
  const char* options = secure_getenv("NEXUS_OPTIONS");
  return options != nullptr && std::strstr(options, text) != nullptr;
}

std::string_view trace_file() {
  return settings.trace_file.text.empty() && (listens() || !settings.trace_keep.is_all())
             ? "/dev/stderr"
             : settings.trace_file.text;
}

void note_loading() {
  if (program.loaded_by_pid != 0) return;
  program.loaded_by_pid = sys::process_id();
  note_run_start();
  // The program may change its environment later.
  if (const char* folder = secure_getenv(wire::kRunFolderVariable))
    run_messages_path << folder << '/' << wire::kMessagesFile;
  sys::call(SYS_sched_getaffinity, program.loaded_by_pid, sizeof program.first_cpus, &program.first_cpus);
  program.page_size = getauxval(AT_PAGESZ);
  sys::call(SYS_getrandom, &program.setup.family, sizeof program.setup.family, GRND_NONBLOCK);
  program.signal_stack_size = choose_signal_stack_size();
  find_lasting_modules();
  watch_lifecycle();
  if (sys::thread_id() == program.loaded_by_pid) {
    program.main_thread_pointer = reinterpret_cast<uint64_t>(__builtin_thread_pointer());
  }
}

bool start_process() {
  note_loading();
  if (!make_process()) return false;
  const ProcessLock locked;
  if (process().pid != 0) return true;
  if (program.generation == 0) {
    read_options();
    learn_machine();
  }
  ++program.generation;
  slots->table = reinterpret_cast<Slot*>(copy_of(process_section_end));
  process().pid = sys::process_id();
  return true;
}

Thread* start_thread() {
  Thread* thread = adopt_thread();
  if (thread != nullptr && program.has_thread_key)
    pthread_setspecific(program.thread_key, &program.thread_key);
  return thread;
}

}  // namespace nexus::probe
