import gzip
import json
import select
import subprocess
from pathlib import Path

from service import Service, reply_to


def answer_while_working(query):
    client = service.send("/debug/pprof/profile?seconds=0.6" + query)
    while not select.select([client], [], [], 0)[0]:
        service.ask("during")
    status, body = reply_to(client)
    assert status == 200, body
    return body


service = Service(["./a.out"], listen="unix:socket")
for name in "before", "during":
    service.ask(name)
Path("answer.pb.gz").write_bytes(answer_while_working(""))
report = json.loads(subprocess.check_output(["nexus", "top", "--json", "--by", "name", "answer.pb.gz"]))
assert [(row["value"], row["calls"]) for row in report["by"]] == [("during", report["calls"][0]["calls"])], report
assert b"during" not in gzip.decompress(answer_while_working("&labels=off"))
service.end()
