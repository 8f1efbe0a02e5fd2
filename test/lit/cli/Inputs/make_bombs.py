"""Writes small files that would take gigabytes to hold."""

import gzip

from pprof import Frame, Profile, field, message

# gzip files can be joined, so each of these unpacks to 8 GiB.
for name, piece in {"zeros": b"\0", "records": b"\x12\0", "lines": b"\n"}.items():
    with open(f"{name}.gz", "wb") as file:
        file.write(gzip.compress(piece * (2**23 // len(piece))) * 1024)

# Ten thousand times a location with ten thousand inlined frames, many times over.
deep = Profile().sample(["main"] + [Frame("f", inlined=True)] * 10_000, 1)
deep.raw(field(2, message(b"\1" * 10_000, [1, 1])) * 100).write("frames.pb")
