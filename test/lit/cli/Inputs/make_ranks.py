"""make_ranks.py COUNT: writes rank-N.pb for that many processes of one program."""

import sys

from pprof import MS, Profile

for rank in range(int(sys.argv[1])):
    profile = Profile(load_address=0x5500_0000_0000 + (rank << 28)).calls("solve", [(rank + 1) * MS])
    for step in range(100):
        profile.sample(["main", f"step{step}"], 1, thread="worker", tid=1000 + rank)
        profile.sample(["main", f"step{step}", 0x9000], 1, thread="worker", tid=1000 + rank)
    profile.write(f"rank-{rank}.pb")
