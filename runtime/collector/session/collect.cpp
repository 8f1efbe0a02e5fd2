#include "collector/session/collect.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "collector/session/family.h"
#include "collector/session/shortages.h"
#include "collector/system/log.h"

namespace nexus::collector {
namespace {

// Signals that are meant for the program's whole group or service must not cost it its files.
void ignore_signals() {
  for (const int signal : {SIGPIPE, SIGXFSZ, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGTTOU}) {
    std::signal(signal, SIG_IGN);
  }
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

base::Descriptor inherited(int number) { return base::Descriptor(fcntl(number, F_GETFD) >= 0 ? number : -1); }

}  // namespace

int collect() {
  ProcessFiles files{inherited(wire::kMapsDescriptor), inherited(wire::kProgramMemoryDescriptor)};
  base::Descriptor trace = inherited(wire::kTraceDescriptor);
  const std::shared_ptr<Link> link = Link::open(wire::kMemoryDescriptor);
  if (link == nullptr) {
    say("`nexus collect` is for the runtime, which starts it by itself");
    return 2;
  }
  ignore_signals();
  if (const char* flaw = link->flaw()) {
    say(std::string(flaw) + "; nothing is recorded");
    link->header().refused.store(wire::kRefused);
    return 2;
  }
  close(wire::kMemoryDescriptor);
  make_the_most_of_limits();
  give_up_on_shortage(link->header());
  // Holding the program's folder would keep its file system from being unmounted.
  [[maybe_unused]] const int moved = chdir("/");
  Family().run(*link, std::move(files), std::move(trace));
}

}  // namespace nexus::collector
