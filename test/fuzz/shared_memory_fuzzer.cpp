// The input is what a program does to its shared memory, and when the collector looks. Whatever that is, the
// collector must live and its profiles must be readable. Nothing is signalled, and only a trace is written.
#include <array>
#include <cstdlib>
#include <filesystem>
#include <map>

#include "collector/sinks/profile_builder.h"
#include "collector/sinks/summary.h"
#include "collector/sinks/trace_drain.h"
#include "collector/sources/ring_source.h"
#include "every_report.h"
#include "fake_probe.h"

namespace {

using namespace nexus::collector;

struct TemporaryFolder {
  TemporaryFolder() { require(mkdtemp(path.data()) != nullptr, "there is a temporary folder"); }
  ~TemporaryFolder() { std::filesystem::remove_all(path); }

  std::string path = std::filesystem::temp_directory_path() / "nexus-fuzz-XXXXXX";
};

// The collector's loop without its sampler controller and its writing thread.
class Pipeline {
 public:
  Pipeline(Host& host, base::Descriptor maps) : host_(host), addresses_(host, std::move(maps)) {
    require(addresses_.main_binary() != nullptr, "the fake address space has its libraries");
    unseen_.start();
  }

  void turn(bool writes) {
    samples_.drain();
    traces_.drain();
    if (host_.is_intact()) unseen_.look_at_calls();
    unseen_.settle(base::now_ns(), false);
    if (!writes) return;
    require(traces_.flush(), "the trace is written");
    for (Delta& update : aggregator_.take_deltas(true)) {
      ProfileBuilder& builder =
          builders_.try_emplace(update.output, update.spec, addresses_.main_binary(), symbolizer_)
              .first->second;
      if (update.changed) builder.apply(update);
      require(summarise("file", builder.profile(), update.notes).starts_with("file"), "a file has a summary");
    }
  }

  void end_trace() { traces_.end(false); }

  void finish() {
    host_.stop_clock();
    turn(true);
    end_trace();
    traces_.finish();
    for (const auto& [output, builder] : builders_) check_every_report(builder.profile());
  }

 private:
  Host& host_;
  AddressSpace addresses_;
  Aggregator aggregator_{host_};
  UnseenTime unseen_{host_, aggregator_};
  RingSource samples_{host_, addresses_, aggregator_, unseen_};
  TraceDrain traces_{host_};
  Symbolizer symbolizer_{host_.setup().pid};
  std::map<size_t, ProfileBuilder> builders_;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const TemporaryFolder folder;
  static const FakeModules modules;
  constexpr std::array kTraces{"/trace.txt", "/trace.json", "/trace.pftrace"};

  Input input(data, size);
  nexus::wire::FakeProbe probe(input, modules, folder.path + kTraces[input.below(kTraces.size())]);
  Host host(probe.memory());
  Pipeline pipeline(host, modules.maps());
  while (!input.is_empty() && host.is_intact()) {
    const uint8_t step = input.below(32);
    if (step < 29) probe.act();
    if (step >= 29) pipeline.turn(step > 29);
    if (step == 31) pipeline.end_trace();
  }
  pipeline.finish();
  require(host.is_intact() || !probe.is_well_formed(), "well-formed memory is not called damaged");
  return 0;
}
