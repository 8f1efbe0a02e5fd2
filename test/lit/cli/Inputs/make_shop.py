"""Writes shop.cpp and shop.pb, a wall-clock profile of it with 1000 ms and two slow calls, and three odd profiles."""

import time

from pprof import MS, WALL, Frame, Profile, field

with open("shop.cpp", "w") as source:
    source.write("""// An unsampled secret.
int price(Item item) {
\tconst char* tag = "</script><img src=x onerror=window.injected=1>";
  return look_up(item);
}
void unsampled_secret() {}
void check_out(Cart cart) {
  std::sort(cart.begin(), cart.end(), cheaper);
  for (Item item : cart) price(item);
  wait_for_bank();
}
""")

# The source is older than a profile that starts in a minute.
started_ns = time.time_ns() + 60_000 * MS
start = ["_start", Frame("main", "main.cpp", 3)]
sort = Frame("sort_impl", "/usr/include/c++/12/bits/stl_algo.h", 1948, inlined=True)


def price(line):
    return Frame("price", "shop.cpp", line, start=2)


def check_out(line):
    return Frame("check_out", "shop.cpp", line, start=7)


def labels(state="running", scope="inside", **more):
    return {"function": "check_out", "scope": scope, "state": state, **more}


shop = Profile(WALL).raw(field(9, started_ns))
shop.sample([*start, check_out(8), sort], 100, **labels())
shop.sample([*start, check_out(8), sort, price(3)], 50, **labels())
shop.sample([*start, check_out(9), price(4), "malloc"], 400, **labels(call=1))
shop.sample([*start, check_out(9), price(3)], 100, **labels())
shop.sample([*start, check_out(10), "nanosleep"], 250, **labels("blocked", call=2))
shop.sample([*start, check_out(10), "[unsampled]"], 40, **labels())
shop.sample(["[incomplete]", "memcpy"], 60, **labels(scope="other"))
slowest = [(started_ns + i * 1000 * MS, ms * MS, 11, "till") for i, ms in enumerate([400, 250, 3])]
shop.calls("check_out", [2 * MS] * 97 + [call[1] for call in slowest], slowest, more=" kept=2").write("shop.pb")

# Another process of the shop, whose only slow call ranks between those two.
other = Profile(WALL).sample([*start, check_out(9), "retry"], 300, **labels(call=1))
other.calls("check_out", [300 * MS], [(started_ns + 5 * MS, 300 * MS, 12, "till")], more=" kept=1").write("other.pb")

Profile().calls("blink", [MS], [(0, MS, 1, "main")]).write("idle.pb")

with open("scattered.folded", "w") as scattered:
    scattered.write("main;wide 1000\nmain 1000\n")
    scattered.writelines(f"main;case_{i:04};{'odd' if i % 4 == 0 else 'usual'} 1\n" for i in range(8000))
