// The input is what a program does to its shared memory, and when the collector looks. Whatever that is, the
// collector must live and its profiles must be readable. Nothing is signalled, and only a trace is written.
#include <array>
#include <cstdlib>
#include <filesystem>

#include "collector/recording/call_totals.h"
#include "collector/session/pipeline.h"
#include "collector/sinks/profile_builder.h"
#include "collector/sinks/summary.h"
#include "collector/sinks/trace_drain.h"
#include "collector/sources/clock_source.h"
#include "collector/sources/ring_source.h"
#include "collector/sources/slow_calls.h"
#include "collector/unwind/known_code.h"
#include "every_report.h"
#include "fake_probe.h"

namespace {

using namespace nexus;
using namespace nexus::collector;

struct TemporaryFolder {
  TemporaryFolder() { require(mkdtemp(path.data()) != nullptr, "there is a temporary folder"); }
  ~TemporaryFolder() { std::filesystem::remove_all(path); }

  std::string path = std::filesystem::temp_directory_path() / "nexus-fuzz-XXXXXX";
};

wire::FunctionInfo wall_time() {
  wire::FunctionInfo options{};
  options.hz = 1000;
  options.wall = options.locks = options.waits = 1;
  return options;
}

// The collector's loop without its sampler controller and its writing thread.
class Loop {
 public:
  Loop(Host& host, ProcessFiles files)
      : host_(host),
        addresses_({host.setup, host.proc, &host.memory.header()}, std::move(files), code_.binaries) {
    require(addresses_.main_binary() != nullptr, "the fake address space has its libraries");
  }

  void turn(bool writes) {
    pipeline_.take_in({base::now_ns(), !host_.proc.is_gone(), writes, writes}, [this](const Batch& batch) {
      route_new_functions();
      traces_.add_calls(batch.calls, batch.lost_calls);
    });
    if (writes) ++host_.memory.header().flush_trace.asked;
    traces_.drain();
    if (!writes) return;
    totals_.refresh(true);
    for (Recording* recording : {&file_, &request_}) {
      Coverage coverage;
      for (const Function* function : recording->selection().functions())
        coverage.calls.emplace_back(function, totals_.of(*function));
      recording->deliver(coverage);
    }
  }

  void end_trace() { ++host_.memory.header().finish_trace.asked; }

  void finish() {
    end_trace();
    host_.clock.stop();
    host_.proc.note_gone();
    turn(true);
    traces_.finish();
    for (const ProfileBuilder& builder : builders_) check_every_report(builder.profile());
  }

 private:
  Recording& open(Selection selection, ProfileBuilder& builder) {
    return recorder_.open(std::move(selection), 0, [&builder](const Snapshot& snapshot) {
      require(summarise("file", builder.build(snapshot), snapshot.remarks).starts_with("file"),
              "a file has a summary");
    });
  }

  void route_new_functions() {
    while (routed_ < host_.functions.profiled.size())
      recorder_.route(host_.functions.profiled[routed_++], file_);
  }

  Host& host_;
  KnownCode code_;
  AddressSpace addresses_;
  SamplingStatus status_;
  UnresponsiveThreads unresponsive_{host_};
  ClockSource clocks_{host_, unresponsive_};
  Looks looks_{addresses_.memory()};
  RingSource rings_{host_, addresses_, code_.facts, looks_};
  SlowCalls slow_calls_{host_};
  Recorder recorder_{host_.functions, status_, PerfMap(""), 1};
  Pipeline pipeline_{{&clocks_, &rings_, &slow_calls_}, recorder_, 1};
  OutputFiles outputs_{host_};
  TraceDrain traces_{host_, outputs_};
  CallTotals totals_{host_};
  ProfileBuilder builders_[2] = {{addresses_.main_binary(), code_.names},
                                 {addresses_.main_binary(), code_.names}};
  Recording& file_ = open(Selection(), builders_[0]);
  Recording& request_ = open(Selection(Selection::Kind::Time, wall_time()), builders_[1]);
  size_t routed_ = 0;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const TemporaryFolder folder;
  static const FakeModules modules;
  constexpr std::array kTraces{"/trace.txt", "/trace.json", "/trace.pftrace"};

  Input input(data, size);
  nexus::wire::FakeProbe probe(input, modules, folder.path + kTraces[input.below(kTraces.size())]);
  Host host(probe.memory());
  Loop loop(host, modules.maps());
  while (!input.is_empty() && host.memory.is_intact()) {
    const uint8_t step = input.below(32);
    if (step < 29) probe.act();
    if (step >= 29) loop.turn(step > 29);
    if (step == 31) loop.end_trace();
  }
  loop.finish();
  require(host.memory.header().trace_failed == 0 || !probe.is_well_formed(), "the trace is written");
  require(host.memory.is_intact() || !probe.is_well_formed(), "well-formed memory is not called damaged");
  return 0;
}
