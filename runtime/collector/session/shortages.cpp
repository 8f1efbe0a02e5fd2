#include "collector/session/shortages.h"

#include <llvm/Support/ErrorHandling.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <exception>
#include <new>
#include <system_error>

#include "base/limits.h"
#include "base/text.h"
#include "collector/system/log.h"
#include "collector/system/proc_files.h"

namespace nexus::collector {
namespace {

// The default follows ulimit -s, which programs with deep recursion set to gigabytes.
constexpr size_t kThreadStackSize = size_t{4} << 20;

wire::Header* shared_header = nullptr;
std::terminate_handler default_terminate = nullptr;

bool is_limited(int resource) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

// Only memory that can be written to counts as data.
bool has_room_for_stack(int protection) {
  constexpr size_t kSize = kThreadStackSize + 65536;
  void* stack = mmap(nullptr, kSize, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return stack != MAP_FAILED && munmap(stack, kSize) == 0;
}

// There may be no memory left, so this allocates none.
[[noreturn]] void end_for_lack(int error) {
  static std::atomic<bool> is_ending = false;
  while (is_ending.exchange(true)) pause();
  const bool has_started = shared_header->catch_up.done.load() != 0;
  base::Message line;
  line << "nexus: "
       << (has_started ? "the files stay as last written, as the collector cannot go on: "
                       : "nothing is recorded, as the collector cannot be started: ")
       << name_shortage(error) << '\n';
  [[maybe_unused]] const ssize_t written = write(programs_stderr(), line.c_str(), line.view().size());
  shared_header->refused.store(wire::kRefused);
  _exit(2);
}

void on_terminate() {
  try {
    if (const std::exception_ptr thrown = std::current_exception()) std::rethrow_exception(thrown);
  } catch (const std::bad_alloc&) {
    end_for_lack(ENOMEM);
  } catch (const std::system_error& error) {
    if (error.code().value() == EAGAIN) end_for_lack(EAGAIN);
  } catch (...) {
    default_terminate();
  }
  default_terminate();
}

}  // namespace

// A thread that cannot have its stack fails with the same error as one too many.
std::string_view name_shortage(int error) {
  if (error == EAGAIN && !has_room_for_stack(PROT_READ | PROT_WRITE)) error = ENOMEM;
  const bool lacks_data = is_limited(RLIMIT_DATA) && has_room_for_stack(PROT_NONE);
  return base::shortage_behind(error, is_limited(RLIMIT_AS) && !lacks_data, lacks_data);
}

// Half of the limit is left for the sessions to grow in.
bool has_data_for_sessions(size_t count) {
  constexpr size_t kNewSession = 3 * kThreadStackSize;
  rlimit data{};
  getrlimit(RLIMIT_DATA, &data);
  return data.rlim_cur == RLIM_INFINITY ||
         (status_number(read_proc_status("self"), "VmData") << 10) + (count * kNewSession) <
             data.rlim_cur / 2;
}

void make_the_most_of_limits() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
  // The heap of each further thread would reserve 64 MB, and grow a page at a time.
  mallopt(M_ARENA_MAX, 1);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kThreadStackSize);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
}

void give_up_on_shortage(wire::Header& header) {
  shared_header = &header;
  default_terminate = std::set_terminate(on_terminate);
  std::set_new_handler([] { end_for_lack(ENOMEM); });
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { end_for_lack(ENOMEM); });
}

}  // namespace nexus::collector
