import gzip
import socket

from service import Service, eventually, reply_to


def sees_new_program():
    try:
        client = service.send("/debug/pprof/profile?seconds=0.3")
        client.shutdown(socket.SHUT_WR)
        service.ask("work")
        status, body = reply_to(client)
    except (ConnectionError, FileNotFoundError):
        return False
    return status == 200 and b"after_exec" in gzip.decompress(body)


with socket.create_server(("127.0.0.1", 0)) as trial:
    port = trial.getsockname()[1]
for address in [f"127.0.0.1:{port}", "unix:socket"]:
    service = Service(["./a.out"], listen=address)
    assert service.ask("reload") == service.pid
    eventually(sees_new_program)
    assert "cannot listen" not in service.end()
