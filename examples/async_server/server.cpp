// An Asio server whose requests are coroutines. Most take a few milliseconds, and some are slow for three different reasons.
// Timers stand in for the database. Usage: server [THREADS]

// Debian 12's Asio does not know that Clang has coroutines.
#define ASIO_HAS_CO_AWAIT 1
#define ASIO_HAS_STD_COROUTINE 1

#include <asio/co_spawn.hpp>
#include <asio/detached.hpp>
#include <asio/experimental/awaitable_operators.hpp>
#include <asio/experimental/concurrent_channel.hpp>
#include <asio/io_context.hpp>
#include <asio/steady_timer.hpp>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <utility>
#include <vector>

namespace server {

using asio::awaitable;
using asio::use_awaitable;
using Clock = std::chrono::steady_clock;
using namespace asio::experimental::awaitable_operators;
using namespace std::chrono_literals;

constexpr int kRequests = 10'000;

// The program times itself, so that the profile can be checked.
struct Times {
  Clock::duration backend, connection, rendering, total;
};

struct Request {
  const char* path = "/orders";
  Clock::duration latency = 2ms;  // of the database
  bool needs_connection = false;
  bool is_large = false;
  Times times{};
};

// There is one connection for writing, and the channel holds a message while it is in use.
using Connection = asio::experimental::concurrent_channel<void(asio::error_code, int)>;

awaitable<void> read_row(Clock::duration latency) {
  asio::steady_timer reply(co_await asio::this_coro::executor, latency);
  co_await reply.async_wait(use_awaitable);
}

awaitable<void> query_user() { co_await read_row(1ms); }
awaitable<void> query_orders(Clock::duration latency) { co_await read_row(latency); }

awaitable<void> take_connection(Connection& connection) {
  co_await connection.async_send(asio::error_code(), 0, use_awaitable);
}

[[gnu::noinline]] void render_table() {
  for (const auto end = Clock::now() + 200ms; Clock::now() < end;) {
    for (int i = 0; i < 10'000; ++i) asm volatile("");
  }
}

awaitable<void> render(Request& request) {
  co_await read_row(100us);
  const auto start = Clock::now();
  if (request.is_large) render_table();
  request.times.rendering = Clock::now() - start;
}

[[nexus::profile("slow.pb", "slower_than=50ms", "label=request.path")]]
awaitable<void> handle(Request& request, Connection& connection) {
  const auto start = Clock::now();
  if (request.needs_connection) co_await take_connection(connection);
  const auto connected = Clock::now();
  co_await (query_user() && query_orders(request.latency));
  request.times.backend = Clock::now() - connected;
  if (request.needs_connection) connection.try_receive([](auto...) {});
  co_await render(request);
  request.times.connection = connected - start;
  request.times.total = Clock::now() - start;
}

Request make_request(int number) {
  if (number % 1000 == 100) return {.path = "/archive", .latency = 200ms, .needs_connection = true};
  if (number % 1000 > 110 && number % 1000 < 113) return {.path = "/checkout", .needs_connection = true};
  if (number % 2500 == 1900) return {.path = "/report", .is_large = true};
  return {};
}

// Four requests arrive each millisecond.
awaitable<void> accept(std::vector<Request>& requests, Connection& connection) {
  const auto executor = co_await asio::this_coro::executor;
  asio::steady_timer arrival(executor);
  for (int number = 0; Request & request : requests) {
    request = make_request(number);
    asio::co_spawn(executor, handle(request, connection), asio::detached);
    if (++number % 4 != 0) continue;
    arrival.expires_after(1ms);
    co_await arrival.async_wait(use_awaitable);
  }
}

void print_own_times(const std::vector<Request>& requests) {
  Times slow{};
  int count = 0;
  for (const Request& request : requests) {
    const Times& times = request.times;
    if (times.total < 50ms) continue;
    ++count;
    slow = {slow.backend + times.backend, slow.connection + times.connection,
            slow.rendering + times.rendering, slow.total + times.total};
  }
  const auto ms = [](Clock::duration time) {
    return std::chrono::duration<double, std::milli>(time).count();
  };
  std::printf("%zu requests. By the program's own clock:\nslow=%d\nslow_ms=%.0f\n", requests.size(), count,
              ms(slow.total));
  std::printf("backend_ms=%.0f\nconnection_ms=%.0f\nrendering_ms=%.0f\n", ms(slow.backend),
              ms(slow.connection), ms(slow.rendering));
}

}  // namespace server

int main(int argc, char** argv) {
  asio::io_context loop;
  server::Connection connection(loop, 1);
  std::vector<server::Request> requests(server::kRequests);
  asio::co_spawn(loop, server::accept(requests, connection), asio::detached);
  {
    std::vector<std::jthread> others;
    for (long left = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 1; left > 1; --left)
      others.emplace_back([&] { loop.run(); });
    loop.run();
  }
  server::print_own_times(requests);
}
