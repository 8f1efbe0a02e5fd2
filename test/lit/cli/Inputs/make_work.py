"""Writes profiles of programs that count their work."""

from pprof import CPU, MS, Frame, Profile

START = [Frame("_start"), Frame("main", "/src/app.cpp")]


def new_profile(**works):
    profile = Profile((*CPU, ("work", "count"))).comment("rate_hz=1000 lost=0")
    for function, work in works.items():
        profile.calls(function, [MS], more=f" work={work}")
    return profile


def add(profile, function, leaf, work=0, ms=0, **labels):
    stack = START + [Frame(name, "/src/app.cpp") for name in (function, leaf)]
    return profile.sample(stack, [ms, ms * MS, work], **labels)


for name, work, counted_ms, uncounted_ms in (
    ("sound", 10**9, 150, 50),
    ("half", 10**8, 50, 150),
    ("nothing", 3000, 0, 200),
    ("brief", 3000, 0, 5),
    ("unlucky", 10**8, 0, 200),
):
    profile = add(new_profile(load=work), "load", "sum", work, counted_ms)
    add(profile, "load", "parse", ms=uncounted_ms, uncounted="libcore.so").write(f"{name}.pb")

profile = add(new_profile(load=10**6), "load", "sum", 10**6, 1, scope="inside")
add(profile, "pool", "spin", ms=900, uncounted="app", scope="other").write("bystander.pb")

profile = add(new_profile(load=10**9, save=3000), "load", "sum", 10**9, 300)
add(profile, "save", "deflate", ms=100, uncounted="libcore.so").write("two.pb")

profile = add(new_profile(load=10**6), "load", "sum", 10**6, 1)
add(profile, "load", "nexus_profile_exit", ms=200, uncounted="libnexus_rt.so").write("tiny.pb")

for name, millions in (
    ("base", {"scan": 400, "settle": 100, "rehash": 5}),
    ("slow", {"scan": 400, "settle": 120, "rehash": 6}),
    ("renamed", {"read": 394, "settle": 107, "rehash": 5}),
):
    profile = new_profile(load=sum(millions.values()) * 10**6)
    for leaf, work in millions.items():
        add(profile, "load", leaf, work * 10**6, work)
    profile.write(f"{name}.pb")
