"""Writes profiles that have negative values, and the two of which pprof is to make more."""

from pprof import Frame, Profile

main = Frame("main", "app.cpp", 1)


def parse(line):
    return Frame("parse", "app.cpp", line)


# Within main the changes cancel out, and so do those within tidy.
even = Profile().sample([main, parse(3), "malloc"], 400).sample([main, parse(4)], -100)
even.sample([main, "render", "malloc"], -300)
even.sample([main, Frame("tidy", "app.cpp", 7)], 100).sample([main, Frame("tidy", "app.cpp", 8)], -100)
even.write("even.pb")

Profile().sample([main, parse(3)], 400).sample([main, "render"], 600).write("old.pb")
Profile().sample([main, parse(3)], 500).sample([main, "render"], 100).sample([main, "log"], 50).write("now.pb")
