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

namespace nexus::collector {
namespace {

// The default follows ulimit -s, which programs with deep recursion set to gigabytes.
constexpr size_t kThreadStackSize = size_t{4} << 20;

wire::Header* shared_header = nullptr;
std::terminate_handler default_terminate = nullptr;

// There may be no memory left, so this allocates none.
[[noreturn]] void end_for_lack(int error) {
  static std::atomic<bool> is_ending = false;
  while (is_ending.exchange(true)) pause();
  rlimit space{};
  getrlimit(RLIMIT_AS, &space);
  const bool has_started = shared_header->catch_up.done.load() != 0;
  base::Message line;
  line << "nexus: "
       << (has_started ? "the files stay as last written, as the collector cannot go on: "
                       : "nothing is recorded, as the collector cannot be started: ")
       << base::shortage_behind(error, space.rlim_cur != RLIM_INFINITY) << '\n';
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, line.c_str(), line.view().size());
  shared_header->refused.store(wire::kRefused);
  _exit(2);
}

// A thread that cannot have its stack fails with the same error as one too many.
bool has_room_for_stack() {
  return mmap(nullptr, kThreadStackSize + 65536, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED;
}

void on_terminate() {
  try {
    if (const std::exception_ptr thrown = std::current_exception()) std::rethrow_exception(thrown);
  } catch (const std::bad_alloc&) {
    end_for_lack(ENOMEM);
  } catch (const std::system_error& error) {
    if (error.code().value() == EAGAIN) end_for_lack(has_room_for_stack() ? EAGAIN : ENOMEM);
    default_terminate();
  } catch (...) {
    default_terminate();
  }
  default_terminate();
}

}  // namespace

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
