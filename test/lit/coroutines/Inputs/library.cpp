// Coroutines of another file, in which nothing is profiled.
#include "event_loop.h"
#include "task.h"

EventLoop loop;

OWN_FRAME void parse() { tell("parse_ms", burn(100)); }
OWN_FRAME void blocks() {
  const double start = wall_ms();
  usleep(100'000);
  tell("blocks_ms", wall_ms() - start);
}

Lazy read_row() {
  const double start = wall_ms();
  tell("read_row_line", __LINE__ + 1);
  co_await loop.sleep(100);
  tell("read_row_ms", wall_ms() - start);
  parse();
  blocks();
}

Lazy query() { co_await read_row(); }

#ifdef ALONE
int main() {
  spawn(query());
  loop.run();
}
#endif
