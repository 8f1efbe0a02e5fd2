#include "timeline/trace_writer.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <vector>

#include "replay.h"

namespace nexus::timeline {
namespace {

using enum EventKind;
using testing::HasSubstr;

Event timed(EventKind kind, uint32_t function, uint32_t depth, uint64_t time_ns, uint64_t duration_ns = 0) {
  return {time_ns, duration_ns, function, depth, kind, true};
}

// Fails writes past `bytes` the way a full disk does: part of the data goes in first.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  FileSizeLimit(const FileSizeLimit&) = delete;
  FileSizeLimit& operator=(const FileSizeLimit&) = delete;
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit before_{};
};

class TraceFile : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { open_writer(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600)); }
  void TearDown() override { std::filesystem::remove(path); }

  void open_writer(int descriptor) {
    writer = make_trace_writer({descriptor, path, 4700, "app"});
    writer->define_function(0, "load");
    writer->define_function(1, "ns::Parser::parse");
    writer->name_thread(4711, "main");
  }
  void write(uint32_t tid, const std::vector<Event>& events) const { writer->write(tid, events); }
  void write_calls(uint64_t count) {
    for (uint64_t i = 0; i < count; ++i, now_ns += 50) {
      write(4711, {timed(Enter, 1, 0, now_ns), timed(Exit, 1, 0, now_ns + 20, 20)});
    }
  }
  [[nodiscard]] trace_check::Replay replay() const {
    trace_check::Replay replay;
    trace_check::read_trace(path, replay);
    return replay;
  }
  [[nodiscard]] std::string events() const {
    std::ostringstream log;
    trace_check::Replay replay(&log);
    trace_check::read_trace(path, replay);
    return log.str();
  }
  [[nodiscard]] std::string contents() const {
    return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
  }
  [[nodiscard]] uint64_t calls() const { return replay().functions["ns::Parser::parse"].calls; }

  const std::string path = testing::TempDir() + "trace-" + std::to_string(getpid()) + "." + GetParam();
  std::unique_ptr<TraceWriter> writer;
  uint64_t now_ns = 0;
};

class AnyFormat : public TraceFile {};
class Timeline : public TraceFile {};
class Text : public TraceFile {};
class Json : public TraceFile {};
class Perfetto : public TraceFile {};
const auto kNameOfFormat = [](const auto& info) { return info.param; };
INSTANTIATE_TEST_SUITE_P(, AnyFormat, testing::Values("txt", "json", "pftrace"), kNameOfFormat);
INSTANTIATE_TEST_SUITE_P(, Timeline, testing::Values("json", "pftrace"), kNameOfFormat);
INSTANTIATE_TEST_SUITE_P(, Text, testing::Values("log"), kNameOfFormat);
INSTANTIATE_TEST_SUITE_P(, Json, testing::Values("json"), kNameOfFormat);
INSTANTIATE_TEST_SUITE_P(, Perfetto, testing::Values("pftrace"), kNameOfFormat);

TEST_P(Text, LinesAreAsDocumented) {
  write(4711, {{0, 0, 0, 0, Enter, false},
               {0, 0, 1, 1, Enter, false},
               {0, 0, 1, 1, Throw, false},
               {0, 0, 0, 0, Exit, false},
               timed(Enter, 0, 0, 412'870),
               timed(Suspend, 0, 0, 412'900, 30)});
  write(UINT32_MAX, {timed(Resume, 0, 0, 12'000'412'870), timed(Exit, 0, 0, 12'001'650'120, 1'237'250)});
  ASSERT_TRUE(writer->finish().ok());
  EXPECT_EQ(contents(),
            "[4711] enter load\n"
            "[4711]   enter ns::Parser::parse\n"
            "[4711]   throw ns::Parser::parse\n"
            "[4711] exit load\n"
            "[4711] [0.000412870] enter load\n"
            "[4711] [0.000412900] suspend load\n"
            "[4294967295] [12.000412870] resume load\n"
            "[4294967295] [12.001650120] exit load (1.237ms)\n");
}

TEST_P(Text, ALineMayBeLongerThanTheBuffer) {
  write(1, {timed(Throw, 0, 500'000, UINT64_MAX, UINT64_MAX)});
  ASSERT_TRUE(writer->finish().ok());
  EXPECT_TRUE(contents() == "[1] [18446744073.709551615] " + std::string(1'000'000, ' ') +
                                "throw load (18446744073.709s)\n");
}

TEST_P(AnyFormat, EventsComeBackToTheNanosecond) {
  write(4711, {timed(Enter, 0, 0, 0), timed(Enter, 1, 1, 7)});
  write(4711,
        {timed(Throw, 1, 1, 1'008, 1'001), timed(Suspend, 0, 0, 86'400'000'000'001, 86'400'000'000'001)});
  writer->name_thread(4712, "pool");
  write(4712, {timed(Resume, 0, 0, 5), timed(Exit, 0, 0, 6, 1)});
  ASSERT_TRUE(writer->finish().ok());
  EXPECT_EQ(events(),
            "4711 0 enter load\n"
            "4711 7   enter ns::Parser::parse\n"
            "4711 1008   throw ns::Parser::parse\n"
            "4711 86400000000001 suspend load\n"
            "4712 5 enter load\n"
            "4712 6 exit load\n");
}

TEST_P(AnyFormat, InterleavedThreadsKeepTheirOwnTime) {
  write(1, {timed(Enter, 0, 0, 900)});
  write(2, {timed(Enter, 1, 0, 100)});
  write(1, {timed(Exit, 0, 0, 950, 50)});
  write(2, {timed(Exit, 1, 0, 400, 300)});
  ASSERT_TRUE(writer->finish().ok());
  EXPECT_EQ(replay().functions["load"].total_ns, 50U);
  EXPECT_EQ(replay().functions["ns::Parser::parse"].total_ns, 300U);
}

TEST_P(AnyFormat, IsValidAfterEveryFlush) {
  uint64_t written = 0;
  for (const uint64_t more : {0, 1, 0, 20'000, 1}) {
    write_calls(more);
    ASSERT_TRUE(writer->flush().ok());
    EXPECT_EQ(calls(), written += more);
  }
}

TEST_P(AnyFormat, StreamsWithoutBeingFlushed) {
  write_calls(30'000);
  EXPECT_GT(calls(), 15'000U);
}

TEST_P(AnyFormat, HostileNamesStayText) {
  const std::string long_name(300'000, 'x');
  writer->define_function(2, "a\"b\\c</script>\n[1] enter \xff\xc0\x80 größe");
  writer->define_function(900, long_name);
  write(1,
        {timed(Enter, 2, 0, 0), timed(Enter, 900, 1, 1), timed(Exit, 900, 1, 2, 1), timed(Exit, 2, 0, 3, 3)});
  ASSERT_TRUE(writer->finish().ok());
  trace_check::Replay result = replay();
  EXPECT_EQ(result.functions[R"(a"b\c</script>\x0a[1] enter \xff\xc0\x80 größe)"].calls, 1U);
  EXPECT_EQ(result.functions[long_name].calls, 1U);
}

TEST_P(AnyFormat, AFunctionThatWasNotDefinedIsMarked) {
  write(1, {timed(Enter, 7, 0, 0), timed(Exit, 7, 0, 1, 1)});
  ASSERT_TRUE(writer->finish().ok());
  EXPECT_EQ(replay().functions["[unknown]"].calls, 1U);
}

TEST_P(AnyFormat, AFullDiskIsReportedAndKeepsWhatWasWritten) {
  write_calls(100);
  ASSERT_TRUE(writer->flush().ok());
  {
    const FileSizeLimit limit(std::filesystem::file_size(path) + 1'001);
    write_calls(100);
    EXPECT_THAT(std::string(writer->flush().message()), HasSubstr(path + ": File too large"));
  }
  // Later events would follow a gap, so they stay out even when there is room again.
  write_calls(20'000);
  EXPECT_FALSE(writer->finish().ok());
  EXPECT_EQ(calls(), 100U);
}

TEST_P(AnyFormat, APipeGetsTheSameTrace) {
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  open_writer(ends[1]);
  write_calls(3);
  ASSERT_TRUE(writer->flush().ok());
  write_calls(2);
  ASSERT_TRUE(writer->finish().ok());
  std::string bytes(4096, '\0');
  bytes.resize(static_cast<size_t>(read(ends[0], bytes.data(), bytes.size())));
  close(ends[0]);
  std::ofstream(path) << bytes;
  EXPECT_EQ(calls(), 5U);
}

TEST_P(Timeline, NamesTheProcessAndEachThreadByItsLatestName) {
  writer->name_thread(4712, "first");
  writer->name_thread(4712, "io \"\xe2\x82");
  ASSERT_TRUE(writer->finish().ok());
  trace_check::Replay result = replay();
  EXPECT_EQ(result.process_name, "app");
  EXPECT_EQ(result.threads[4711].name, "main");
  EXPECT_EQ(result.threads[4712].name, R"(io "\xe2\x82)");
}

TEST_P(Timeline, AThreadIdMayComeBack) {
  write_calls(1);
  writer->end_thread(4711);
  writer->name_thread(4711, "second");
  write_calls(1);
  ASSERT_TRUE(writer->finish().ok());
  EXPECT_THAT(events(), HasSubstr("4711 50 enter ns::Parser::parse\n4711 70 exit"));
}

TEST_P(Timeline, CountsFromTheBoot) {
  writer->set_origin(7'000'000'001);
  write_calls(1);
  ASSERT_TRUE(writer->finish().ok());
  EXPECT_EQ(events(), "4711 7000000001 enter ns::Parser::parse\n4711 7000000021 exit ns::Parser::parse\n");
}

TEST_P(Json, ACallerComesBeforeItsCalleesHoweverLongItLasts) {
  for (const uint64_t callees : {1, 20'000}) {
    const uint64_t start_ns = now_ns;
    const size_t start = contents().size() - 4;
    write(4711, {timed(Enter, 0, 0, start_ns)});
    write_calls(callees);
    ASSERT_TRUE(writer->flush().ok());
    EXPECT_EQ(replay().functions["load"].calls, callees == 1 ? 0U : 1U) << "an open call is not there yet";
    write(4711, {timed(Suspend, 0, 0, now_ns, now_ns - start_ns)});
    ASSERT_TRUE(writer->flush().ok());
    EXPECT_LT(contents().find("load", start), contents().find("parse", start));
  }
  EXPECT_EQ(replay().functions["load"].total_ns, 50U * 20'001);
}

TEST_P(Json, OrderTellsACallerFromACalleeWithTheSameTimes) {
  write(4711,
        {timed(Enter, 0, 0, 5), timed(Enter, 1, 1, 5), timed(Exit, 1, 1, 9, 4), timed(Exit, 0, 0, 9, 4)});
  ASSERT_TRUE(writer->finish().ok());
  EXPECT_LT(contents().find("load"), contents().find("parse"));
  EXPECT_THAT(events(), testing::StartsWith("4711 5 enter load\n4711 5   enter ns::Parser::parse\n"));
}

TEST_P(Perfetto, ACallTakesAboutTwentySixBytes) {
  write_calls(10'000);
  ASSERT_TRUE(writer->finish().ok());
  EXPECT_LT(std::filesystem::file_size(path), 27U * 10'000);
}

}  // namespace
}  // namespace nexus::timeline
