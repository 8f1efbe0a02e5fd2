// A game's frame loop. A frame takes a few milliseconds, but now and then one takes over ten times as long.
#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <cstdio>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <numeric>
#include <random>
#include <thread>
#include <vector>

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// One thread runs all jobs, in the order in which they came.
class Jobs {
 public:
  std::future<void> post(std::function<void()> work) {
    const std::lock_guard lock(mutex_);
    changed_.notify_one();
    return queue_.emplace_back(std::move(work)).get_future();
  }

 private:
  void run(const std::stop_token& stop) {
    pthread_setname_np(pthread_self(), "jobs");
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [this] { return !queue_.empty(); })) {
      std::packaged_task<void()> job = std::move(queue_.front());
      queue_.pop_front();
      lock.unlock();
      job();
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<std::packaged_task<void()>> queue_;
  std::jthread thread_{[this](const std::stop_token& stop) { run(stop); }};
};

struct World {
  std::vector<float> bodies = std::vector<float>(150'000, 1);
  std::vector<float> pixels = std::vector<float>(200'000);
  std::vector<unsigned> save;
};

[[gnu::noinline]] void step_physics(World& world) {
  for (float& body : world.bodies) body += std::sin(body + 1) / 60;
}

[[gnu::noinline]] void draw(World& world) {
  for (size_t pixel = 0; pixel < world.pixels.size(); ++pixel)
    world.pixels[pixel] = std::cos(world.bodies[pixel % world.bodies.size()]);
}

[[gnu::noinline]] void compress_save(World& world) {
  world.save.resize(600'000);
  std::iota(world.save.begin(), world.save.end(), 0);
  std::ranges::shuffle(world.save, std::minstd_rand(world.save.size()));
  std::ranges::sort(world.save);
}

// Busy all the time, and of no concern to any frame.
[[gnu::noinline]] void mix_audio(const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "audio");
  std::vector<float> wave(60'000, 1);
  while (!stop.stop_requested()) {
    for (float& level : wave) level = std::sin(level + 1);
    std::this_thread::sleep_for(5ms);
  }
}

[[nexus::profile("frames.pb", "slower_than=16ms", "threads=all")]] void frame(World& world, Jobs& jobs) {
  jobs.post([&] { step_physics(world); }).wait();
  draw(world);
}

int main() {
  constexpr int kFrames = 240;
  World world;
  Jobs jobs;
  const std::jthread audio(mix_audio);
  std::vector<Clock::duration> times;
  for (int number = 0; number < kFrames; ++number) {
    const Clock::time_point start = Clock::now();
    frame(world, jobs);
    times.push_back(Clock::now() - start);
    // Nobody waits for the save, so it seems to cost no frame anything.
    if (number % 80 == 50) jobs.post([&] { compress_save(world); });
    std::this_thread::sleep_until(start + 8ms);
  }
  std::ranges::sort(times);
  const auto ms = [](Clock::duration time) {
    return std::chrono::duration<double, std::milli>(time).count();
  };
  std::printf("%d frames: median %.1f ms, slowest %.1f ms\n", kFrames, ms(times[kFrames / 2]),
              ms(times.back()));
}
