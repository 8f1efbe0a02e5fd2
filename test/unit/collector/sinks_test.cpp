// The writing of files, and the lines that tell of them.
#include <fcntl.h>

#include <filesystem>
#include <future>

#include "../profile/read_bytes.h"
#include "collector/session/file_recordings.h"
#include "collector/sinks/summary.h"
#include "collector/system/log.h"
#include "paper_probe.h"

namespace nexus::collector {
namespace {

TEST(Workers, RunTasksInOrderWhileThePosterGoesOn) {
  std::vector<int> done;
  std::promise<void> gate;
  Worker worker([&] { done.push_back(0); });
  ASSERT_TRUE(worker.start());
  worker.post([&] { gate.get_future().wait(); });
  for (const int number : {1, 2}) worker.post([&done, number] { done.push_back(number); });
  EXPECT_TRUE(worker.is_busy());
  gate.set_value();
  worker.wait();
  EXPECT_EQ(done, (std::vector{1, 2, 0}));
}

struct Files : testing::Test, PaperProbe {
  Files() { EXPECT_NE(mkdtemp(folder.data()), nullptr); }
  ~Files() override { std::filesystem::remove_all(folder); }

  void record(const Samples& samples) {
    host.blocks.read_new();
    outputs.look();
    files.open_new();
    recorder.add({{}, samples, {}, {}});
  }
  bool write(bool is_last = false) {
    bool all_written = false;
    files.write(false, {.is_last = is_last, .on_done = [&](bool result) { all_written = result; }});
    sink.wait();
    return all_written;
  }
  static Stacks stored_in(const std::string& path) {
    return stacks_of(profile::read_valid(base::read_whole(path).value_or("")).profile, "cpu");
  }

  std::string folder = std::filesystem::temp_directory_path() / "nexus-XXXXXX";
  SamplingStatus status{.period_ns = kPeriod, .why_coarse = {}, .why_off = {}};
  Symbolizer symbolizer;
  Recorder recorder{host.functions, status, PerfMap(""), 1};
  OutputFiles outputs{host};
  FileSink sink{host.setup, outputs, nullptr, symbolizer, [] {}};
  FileRecordings files{host, recorder, sink};
};

TEST_F(Files, TwoNamesOfOneFileShareARecording) {
  add_function(2, kPlain, folder + "/one.pb");
  add_function(3, kPlain, folder + "/./one.pb");
  add_function(4, kPlain, folder + "/uncalled.pb");
  add_tally(0, 2).calls = 1;
  record({sample_in("a", {{2}}, 5), sample_in("b", {{3}}, 7)});
  EXPECT_TRUE(write());
  record({sample_in("a", {{2}, {3}}, 5)});
  EXPECT_TRUE(write());
  EXPECT_EQ(stored_in(folder + "/one.pb"), (Stacks{{"a", 10}, {"b", 7}}));
  EXPECT_FALSE(std::filesystem::exists(folder + "/uncalled.pb"));
}

TEST_F(Files, AFailedWriteIsTriedAgainWithNothingLost) {
  const std::string path = folder + "/one.pb";
  std::filesystem::create_directory(path);
  add_function(2, kPlain, path);
  add_tally(0, 2).calls = 1;
  record({sample_in("a", {{2}}, 5)});
  EXPECT_FALSE(write());
  std::filesystem::remove(path);
  EXPECT_TRUE(write());
  EXPECT_EQ(stored_in(path), (Stacks{{"a", 5}}));
}

TEST_F(Files, OneThatWasMovedAfterTheExitIsNotWrittenAgain) {
  add_function(2, kPlain, folder + "/one.pb");
  add_tally(0, 2).calls = 1;
  record({sample_in("a", {{2}}, 5)});
  EXPECT_TRUE(write(true));
  std::filesystem::rename(folder + "/one.pb", folder + "/moved.pb");
  record({sample_in("b", {{2}}, 5)});
  write(true);
  EXPECT_FALSE(std::filesystem::exists(folder + "/one.pb"));
}

TEST(Summaries, NameEachFlawWithItsCause) {
  RecordedProcess process;
  Recording& file = process.open();
  const Scope call = process.add_function("f", kPlain, &file);
  Samples samples(4, sample_in("", {call}));
  for (Sample& sample : samples) sample.context.stack = nullptr, sample.remainder = Remainder::BriefThreads;
  samples[0].remainder = Remainder::Lost;
  samples[1].context.scopes[0].relation = samples[2].context.scopes[0].relation = wire::Relation::Other;
  process.recorder.add({.records = {}, .samples = samples, .heap = {}, .calls = {}, .lost = 2});
  const profile::Profile profile =
      process.profile_of(file, {0, 0, {{process.functions.find(call.function), {"f", 3, {}, {}}}}});
  EXPECT_THAT(summarise("f.pb", profile, process.delivered.remarks),
              testing::ContainsRegex(
                  "^f.pb: 3 calls, 4 samples \\(4.000ms of CPU time\\); 2 samples lost; 50% is on other "
                  "threads.*; 75.0% is "
                  ".unsampled.: threads ended before.*; 25.0% is .lost.: the collector fell behind"));
}

}  // namespace
}  // namespace nexus::collector
