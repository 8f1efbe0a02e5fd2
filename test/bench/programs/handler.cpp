// The example server's handler, on the ordinary requests that `slower_than` throws away. Its argument is
// their number in a turn.
#include "examples/server/handler.h"

#include "turns.h"

int main(int /*argc*/, char** argv) {
  const int requests = std::stoi(argv[1]);
  server::Sessions sessions;
  const auto handle = [&] {
    uint64_t bytes = 0;
    for (int user = 0; user < requests; ++user)
      bytes += server::handle({user, "profilers", {}, false}, sessions).body.size();
    return bytes;
  };
  take_turns({{"handle", handle}});
}
