// Task types and combinators in the styles of common libraries. None of them knows of Nexus.
#pragma once

#include <atomic>
#include <coroutine>
#include <exception>
#include <utility>
#include <vector>

#if __has_cpp_attribute(clang::coro_await_elidable)
#define ELIDABLE [[clang::coro_await_elidable]]
#else
#define ELIDABLE
#endif

// It starts when it is awaited, unless it is eager. Its end goes on with its awaiter, by symmetric transfer or by a call.
template <bool IsEager, bool Transfers>
class ELIDABLE BasicTask {
 public:
  struct promise_type {
    struct Finish : std::suspend_always {
      auto await_suspend(std::coroutine_handle<promise_type> own) noexcept {
        promise_type& promise = own.promise();
        const bool goes_on = promise.left == nullptr || promise.left->fetch_sub(1) == 1;
        const std::coroutine_handle<> next = goes_on ? promise.next : std::noop_coroutine();
        if constexpr (Transfers) {
          return next;
        } else {
          next.resume();
        }
      }
    };

    BasicTask get_return_object() {
      return BasicTask(std::coroutine_handle<promise_type>::from_promise(*this));
    }
    std::conditional_t<IsEager, std::suspend_never, std::suspend_always> initial_suspend() noexcept {
      return {};
    }
    Finish final_suspend() noexcept { return {}; }
    Finish yield_value(int /*value*/) { return {}; }
    void return_void() {}
    void unhandled_exception() { error = std::current_exception(); }

    std::coroutine_handle<> next = std::noop_coroutine();
    std::atomic<size_t>* left = nullptr;  // of the tasks that are awaited together
    std::exception_ptr error;
  };

  explicit BasicTask(std::coroutine_handle<promise_type> handle) : handle(handle) {}
  BasicTask(BasicTask&& other) noexcept : handle(std::exchange(other.handle, nullptr)) {}
  ~BasicTask() {
    if (handle) handle.destroy();
  }

  [[nodiscard]] bool await_ready() const { return IsEager && handle.done(); }
  auto await_suspend(std::coroutine_handle<> awaiter) {
    handle.promise().next = awaiter;
    if constexpr (Transfers) {
      return handle;
    } else if constexpr (!IsEager) {
      handle.resume();
    }
  }
  void await_resume() const {
    if (handle.promise().error) std::rethrow_exception(handle.promise().error);
  }

  std::coroutine_handle<promise_type> handle;
};
using Lazy = BasicTask<false, true>;
using Nesting = BasicTask<false, false>;
using Started = BasicTask<true, false>;  // for one thread only

struct Detached {
  struct promise_type {
    Detached get_return_object() { return {}; }
    std::suspend_never initial_suspend() noexcept { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::terminate(); }
  };
};

// Starts at once and frees itself. Its caller resumes it through `handle`.
struct Resumable {
  struct promise_type {
    Resumable get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<> handle;
};

inline Detached spawn(Lazy task) { co_await task; }

// Its awaiter holds no handle.
struct WhenAll : std::suspend_always {
  explicit WhenAll(std::vector<Lazy>& tasks) : tasks(tasks), left(tasks.size() + 1) {}

  bool await_suspend(std::coroutine_handle<> awaiter) {
    for (const Lazy& task : tasks) {
      task.handle.promise().next = awaiter;
      task.handle.promise().left = &left;
      task.handle.resume();
    }
    return left.fetch_sub(1) != 1;
  }

  std::vector<Lazy>& tasks;
  std::atomic<size_t> left;
};
