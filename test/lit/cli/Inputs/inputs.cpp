// Writes inputs.pb: calls of a quadratic function, labelled with odd text. The last call is the slowest by far.
// Also writes nested.pb, in which one call is within another that has the same key.
#include <chrono>
#include <string>
#include <thread>

struct Request {
  std::string path;
  int rows = 0;
};

[[gnu::noinline]] void compare_all(int rows) {
  for (int pair = 0; pair < rows * rows; ++pair) asm volatile("" : : : "memory");
}

[[gnu::noinline]] void wait_for_disk() {
  std::this_thread::sleep_for(std::chrono::milliseconds(400));
  asm volatile("");
}

[[nexus::profile("inputs.pb", "clock=wall", "label=request.path", "size=request.rows")]] void handle(
    const Request& request) {
  compare_all(request.rows);
  if (request.path.starts_with("</script>")) wait_for_disk();
}

[[nexus::profile("nested.pb", "clock=wall", "label=path")]] void inner(const char* path) {
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
}

[[nexus::profile("nested.pb", "clock=wall", "label=path")]] void outer(const char* path) { inner("/part"); }

int main() {
  outer("/whole");
  using std::operator""s;
  for (int round = 0; round < 8; ++round) {
    for (int rows = 64; rows <= 2048; rows *= 2) handle({rows < 1024 ? "/list" : "/report", rows});
  }
  handle({"a\0b\n\xff\"'"s, 64});
  handle({"__proto__", 64});
  handle({"</script><img src=x onerror=window.injected=1>", 128});
}
