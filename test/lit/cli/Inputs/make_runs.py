"""Writes five runs each of three builds: base-N.pb, noisy-N.pb, whose median is higher by chance, and slow-N.pb.

Also writes work-base.pb and work-new.pb.
"""

from pprof import MS, Profile, field, message

STARTED_NS = 1_700_000_000_000_000_000
PARSE_MS = {"base": [100, 96, 104, 128, 98], "noisy": [97, 120, 125, 115, 99], "slow": [130, 135, 129, 131, 160]}

for build, runs in PARSE_MS.items():
    for run, parse_ms in enumerate(runs, 1):
        started_ns = STARTED_NS + (400_000 * MS if build == "slow" else 0) + run * 10_000 * MS
        profile = Profile().raw(field(9, started_ns))
        profile.sample(["main", "handle", "parse"], parse_ms).sample(["main", "handle", "log"], 100 + run % 2)
        profile.sample(["main", "idle"], 800 if build != "slow" else 700)
        slowest = [(started_ns + (2300 if build == "slow" else 1100) * MS, parse_ms * MS // 5, 1, "main")]
        allocs = 51 if build == "slow" else 50
        durations = [parse_ms * MS // 10] * 9 + [slowest[0][1]]
        profile.calls("handle", durations, slowest, more=f" allocs={allocs} alloc_bytes=4096")
        profile.calls("idle", [MS]).write(f"{build}-{run}.pb")

# A change of work moves the stacks of its neighbours a little. Each of these counts stands for half a sample.
for build, changed, moved in ("base", 1_000_000, 50_000_000), ("new", 9_000_000, 50_100_000):
    profile = Profile((("samples", "count"), ("cpu", "nanoseconds"), ("work", "count")))
    for name, work in ("changed", changed), ("moved", moved), ("same", 7_000_000):
        profile.sample(["main", name], [100, 100 * MS, work])
    # The work of these calls grows with their size, and their time does not.
    line = "calls=3 function=main"
    groups = [message(profile.text(line), 0, 0, size, 1, [], 1, MS, MS, MS, MS, 1, size**2) for size in (10, 100, 1000)]
    profile.comment(line).raw(field(11, b"".join(field(20058, group) for group in groups)))
    profile.comment("rate_hz=500 lost=0").write(f"work-{build}.pb")
