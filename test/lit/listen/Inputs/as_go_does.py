import re
import subprocess
from collections import Counter
from pathlib import Path

from service import Service, reply_to


def by_addresses(body):
    """The bytes allocated and in use, by the addresses of each stack, which is how a scraper pairs samples."""
    Path("answer.pb.gz").write_bytes(body)
    text = subprocess.check_output(["go", "tool", "pprof", "-raw", "-symbolize=none", "answer.pb.gz"], text=True)
    address = dict(re.findall(r"^ *(\d+): (0x\w+)", text, re.MULTILINE))
    allocated, in_use = Counter(), Counter()
    for values, stack in re.findall(r"^((?: +-?\d+){4}): ([\d ]+)$", text, re.MULTILINE):
        key = tuple(address[each] for each in stack.split())
        allocated[key] += int(values.split()[1])
        in_use[key] += int(values.split()[3])
    return allocated, in_use


def mib(amounts):
    return sorted(amount >> 20 for amount in amounts.values() if abs(amount) >= 2**20)


service = Service(["./a.out"], "memory=all profile=off")
service.ask("a")
first, _ = by_addresses(service.get("/debug/pprof/allocs"))
assert mib(first) == [64, 64], first

# The other call of each line comes now, and one of the two has the lower address.
service.ask("b")
second, _ = by_addresses(service.get("/debug/pprof/heap"))
assert mib(second - first) == [2, 2] and not first - second, (first, second)

# The answers come as the program ends. The totals in between show that both requests have begun.
clients = [service.send(f"/debug/pprof/{endpoint}?seconds=500") for endpoint in ["heap", "allocs"]]
for _ in range(3):
    service.get("/debug/pprof/heap")
service.ask("c")
service.end()
for client in clients:
    allocated, in_use = by_addresses(reply_to(client)[1])
    assert mib(allocated) == [5] and mib(in_use) == [-64, 5], (allocated, in_use)
