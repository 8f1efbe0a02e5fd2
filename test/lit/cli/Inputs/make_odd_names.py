"""Writes odd.pb, in which every name, file and label would be markup or syntax to some format."""

from pprof import MS, Frame, Profile

NAMES = [
    b"""a<b>&"c"'d'&amp;""",
    b"semi;colon",
    b"</script><script>window.injected=1</script><!--",
    b"<img src=x onerror=window.injected=1>",
    b"Sorter::operator()",
    b"main::{lambda(int)#1}::operator()",
    b"outer::lambda@12",
    b"caf\xe9\xff",
    "größe::名前".encode(),
    b"red\x1b[31m\nnext 7",
    b"operator|`tick`",
    b"@DATA@ /*@SCRIPT@*/ %s $&",
    b"&" * 10_000,
    "é".encode() * 10_000,
]

if __name__ == "__main__":
    odd = Profile()
    for name in NAMES:
        odd.sample(["main", Frame(name, name, 1)], 10, thread=name)
        odd.calls(name, [MS], [(0, MS, 1, name)])
    odd.write("odd.pb")
