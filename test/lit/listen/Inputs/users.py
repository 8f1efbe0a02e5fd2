import os
import socket

from service import Service, eventually, reply_to

NOBODY = 65534
OTHER = 65533


def status_for(user, family=socket.AF_INET, host="127.0.0.1"):
    os.seteuid(user)
    client = socket.socket(family)
    os.seteuid(0)
    client.connect((host, service.port))
    client.sendall(b"GET /debug/pprof/ HTTP/1.1\r\nHost: localhost\r\n\r\n")
    return reply_to(client)[0]


service = Service(["./a.out"])
assert (status_for(0), status_for(NOBODY)) == (200, 403)
service.end()

# The user is the one that the program has become.
service = Service(["./a.out", "nobody"], listen="127.0.0.1:0")
eventually(lambda: status_for(NOBODY) == 200)
assert (status_for(0), status_for(OTHER)) == (200, 403)
if os.path.exists("/proc/net/tcp6"):
    assert [status_for(user, socket.AF_INET6, "::ffff:127.0.0.1") for user in (NOBODY, OTHER)] == [200, 403]
service.end()

service = Service(["./a.out"], "listen_users=all")
assert status_for(OTHER) == 200
service.end()
