// Requests have a pool resize their images. Now and then an export is ahead of them in its queue.
#include <nexus/nexus.h>
#include <pthread.h>

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <thread>

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

class Pool {
 public:
  std::future<void> submit(std::function<void()> job) {
    const std::scoped_lock lock(mutex_);
    has_jobs_.notify_one();
    return jobs_.emplace_back(std::move(job)).get_future();
  }

 private:
  void work(const std::stop_token& stop) {
    pthread_setname_np(pthread_self(), "worker");
    std::unique_lock lock(mutex_);
    while (has_jobs_.wait(lock, stop, [this] { return !jobs_.empty(); })) {
      std::packaged_task<void()> job = std::move(jobs_.front());
      jobs_.pop_front();
      lock.unlock();
      job();
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any has_jobs_;
  std::deque<std::packaged_task<void()>> jobs_;
  std::jthread worker_{[this](const std::stop_token& stop) { work(stop); }};
};

[[gnu::noinline]] void resize_image(int pixels) {
  for (volatile int pixel = 0; pixel < pixels; pixel = pixel + 1) {
  }
}

[[gnu::noinline]] void export_album(int images) {
  for (int image = 0; image < images; ++image) std::this_thread::sleep_for(10ms);  // the upload
}

[[nexus::profile("slow.pb", "slower_than=50ms", "waits=on")]]
void handle(Pool& pool, int pixels) {
  pool.submit(nexus::carry([=] { resize_image(pixels); })).get();
}

int main() {
  constexpr int kRequests = 200;
  Pool pool;
  int slow = 0;
  for (int request = 0; request < kRequests; ++request) {
    if (request % 50 == 25) pool.submit([] { export_album(12); });
    const Clock::time_point start = Clock::now();
    handle(pool, request == 100 ? 250'000'000 : 200'000);
    slow += Clock::now() - start >= 50ms ? 1 : 0;
  }
  std::printf("%d requests, %d over 50 ms\n", kRequests, slow);
}
