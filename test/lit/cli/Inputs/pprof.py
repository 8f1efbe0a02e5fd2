"""A second pprof writer, made from the format's field numbers, for inputs whose right answers are known."""

import collections
import functools

MS = 1_000_000
CPU = (("samples", "count"), ("cpu", "nanoseconds"))
WALL = (("samples", "count"), ("wall", "nanoseconds"))

# An inlined frame joins the location of the frame before it.
Frame = collections.namedtuple("Frame", "name file line inlined start", defaults=("", 0, False, 0))


def varint(number):
    number &= 2**64 - 1
    encoded = bytearray()
    while number > 127:
        encoded.append(number & 127 | 128)
        number >>= 7
    return bytes(encoded) + bytes([number])


@functools.lru_cache(4096)
def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def message(*values):
    """The values are fields 1, 2, 3 and so on; a list is a repeated field."""
    lists = (value if isinstance(value, list) else [value] for value in values)
    return b"".join(field(number, item) for number, items in enumerate(lists, 1) for item in items)


class Profile:
    def __init__(self, types=CPU, load_address=0x400000):
        self.strings = {b"": 0}
        self.functions = {}
        self.locations = {}
        self.load_address = load_address
        self.fields = [field(1, message(self.text(kind), self.text(unit))) for kind, unit in types]
        self.fields.append(field(3, message(1, load_address, load_address + 2**24, 0, self.text("/bin/app"), 0, 1)))

    def text(self, text):
        return self.strings.setdefault(text if isinstance(text, bytes) else text.encode(), len(self.strings))

    def function(self, frame):
        key = (self.text(frame.name), self.text(frame.file))
        if key not in self.functions:
            self.functions[key] = len(self.functions) + 1
            self.fields.append(field(5, message(self.functions[key], key[0], 0, key[1], frame.start)))
        return self.functions[key]

    def location(self, frames):
        """A frame that is a number is an offset in the program that has no name."""
        if frames not in self.locations:
            number = self.locations[frames] = len(self.locations) + 1
            named = not isinstance(frames[0].name, int)
            lines = [message(self.function(frame), frame.line) for frame in reversed(frames) if named]
            address = self.load_address + (16 * number if named else frames[0].name)
            self.fields.append(field(4, message(number, 1, address, lines)))
        return self.locations[frames]

    def sample(self, stack, values, spans=(), **labels):
        """The stack starts at the root. A single number of samples stands for 1 ms each.

        A span is (from, to) in ms. One that was merged has its weight as a third number.
        """
        groups = []
        for frame in (item if isinstance(item, Frame) else Frame(item) for item in stack):
            groups.append((*groups.pop(), frame) if frame.inlined else (frame,))
        locations = [self.location(group) for group in reversed(groups)]
        encoded = [
            message(self.text(key), *((0, value) if isinstance(value, int) else (self.text(value),)))
            for key, value in labels.items()
        ]
        values = [values, values * MS] if isinstance(values, int) else values
        starts = [0] + [span[0] for span in spans]
        numbers = [(start - last, end - start, sum(weight)) for last, (start, end, *weight) in zip(starts, spans)]
        times = b"".join(varint(number) for three in numbers for number in three)
        return self.raw(field(2, message(locations, values, encoded) + (field(2005, times) if spans else b"")))

    def timeline(self, start_ns, ms):
        header = field(9, start_ns) + field(10, ms * MS)
        return self.raw(header + field(11, field(20057, message(start_ns, start_ns + ms * MS, MS))))

    def comment(self, line):
        return self.raw(field(13, self.text(line)))

    def calls(self, function, durations, slowest=(), more=""):
        """The slowest calls are (start_ns, duration_ns, tid, thread). They go where release 0.1.0 had them."""
        ordered = sorted(durations)
        ranks = " ".join(f"p{rank}_ns={ordered[(len(ordered) * rank - 1) // 100]}" for rank in (50, 90, 99))
        line = f"calls={len(ordered)} total_ns={sum(ordered)} min_ns={ordered[0]} {ranks} max_ns={ordered[-1]}"
        line = (line + more).encode() + b" function=" + (function if isinstance(function, bytes) else function.encode())
        counts = collections.Counter(ordered)
        slow = [message(start, duration, tid, self.text(thread)) for start, duration, tid, thread in slowest]
        return self.comment(line).raw(field(20056, message(self.text(line), list(counts), list(counts.values()), slow)))

    def raw(self, encoded):
        self.fields.append(encoded)
        return self

    def write(self, path):
        with open(path, "wb") as file:
            file.write(b"".join(self.fields + [field(6, text) for text in self.strings]))
