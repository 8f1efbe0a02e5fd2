// A coroutine's duration runs from its body's start to its end, with its waits at co_await and without those at co_yield.
// The profile and every kind of trace agree with the program's own clock, however the call ends.
// DEFINE: %{check} = %{python} %S/Inputs/check_durations.py
// RUN: %{cxx} -O0 %s %{link} -fplugin-arg-nexus-debug=verify
// RUN: ./a.out > truth 2> stderr.log && %{check_trace} stderr.log && %{check} calls.pb
// RUN: grep -v '^left' truth > ended && mv ended truth && %{check} stderr.log
// RUN: %{cxx} -O2 -g %s %{link} -fplugin-arg-nexus-debug=verify
// RUN: for file in t.log t.json t.pftrace; do NEXUS_OPTIONS=trace_file=$file ./a.out > truth && \
// RUN:   %{check_trace} $file && %{check} calls.pb $file || exit; done

// So they do after a death.
// RUN: NEXUS_OPTIONS=trace_file=t.pftrace %{await} not --crash ./a.out dies > truth && %{check} calls.pb t.pftrace

// With clock=wall the waits are samples too.
// RUN: env NEXUS_OPTIONS='clock=wall trace=none' ./a.out > truth && %{judge} calls.pb
// EXPECT: all(near(ms(f"[suspended] < {name}", state="blocked"), stat("total_ns", name) / 1e6, 0.15) for name in ["lazy", "hops", "fails", "cancelled", "yields", "left_waiting"])
// EXPECT: all(ms(function=name) <= 1.03 * stat("total_ns", name) / 1e6 + 2 for name in ["lazy", "hops", "fails", "cancelled", "yields", "left_waiting"])
#include <csignal>
#include <string>
#include <thread>

#include "../plugin/Inputs/task.h"
#include "truth.h"

#define RECORDED [[nexus::profile("calls.pb", "threads=caller"), nexus::trace]]

constexpr std::suspend_always kWait;

RECORDED void warm_up() {}
RECORDED Task lazy() { co_await kWait; }
RECORDED Task hops() { co_await kWait; }
RECORDED Task cancelled() { co_await kWait; }
RECORDED Task left_waiting() { co_await kWait; }
RECORDED Task fails() {
  co_await kWait;
  throw 1;
}
RECORDED Task yields() {
  co_await kWait;
  co_yield 1;
  co_await kWait;
}
RECORDED Task left_yielding() {
  co_await kWait;
  co_yield 1;
}

// Adds up the time from one `step` to the next, without and with the steps themselves.
class Truth {
 public:
  explicit Truth(std::string name) : name_(std::move(name)) {}
  Truth(const Truth&) = delete;
  Truth& operator=(const Truth&) = delete;
  ~Truth() {
    tell((name_ + "_least").c_str(), least_ms_);
    tell((name_ + "_most").c_str(), most_ms_);
  }

  template <class Step>
  void waits_between(Task task, Step step) {
    const double start = wall_ms();
    task.handle.resume();
    const double suspended = wall_ms();
    usleep(60'000);
    least_ms_ += wall_ms() - suspended;
    step();
    most_ms_ += wall_ms() - start;
  }
  void waits(Task task) {
    waits_between(task, [&] { task.handle.resume(); });
  }
  void may_add(double ms) { most_ms_ += ms; }

 private:
  std::string name_;
  double least_ms_ = 0;
  double most_ms_ = 0;
};

void resume_elsewhere(Task task) {
  std::thread([&] { task.handle.resume(); }).join();
}

void resume_and_catch(Task task) {
  try {
    task.handle.resume();
  } catch (int) {
  }
}

int main(int argc, char** /*argv*/) {
  warm_up();
  const Task tasks[] = {lazy(), hops(), cancelled(), fails(), yields(), left_yielding(), left_waiting()};
  Truth("left_yielding").waits(tasks[5]);
  Truth("lazy").waits(tasks[0]);
  Truth("hops").waits_between(tasks[1], [&] { resume_elsewhere(tasks[1]); });
  Truth("cancelled").waits_between(tasks[2], [&] { tasks[2].handle.destroy(); });
  Truth("fails").waits_between(tasks[3], [&] { resume_and_catch(tasks[3]); });
  {
    Truth truth("yields");
    truth.waits(tasks[4]);
    usleep(200'000);
    truth.waits_between(tasks[4], [&] { resume_elsewhere(tasks[4]); });
  }
  {
    Truth truth("left_waiting");
    truth.waits_between(tasks[6], [] {});
    // It goes on until the collector learns of the end.
    truth.may_add(5000);
  }
  if (argc > 1) raise(SIGKILL);
}
