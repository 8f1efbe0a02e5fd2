"""through_a_socket.py COMMAND...: gives the command a socket as its stdout, as systemd does, and prints what comes."""

import socket
import subprocess
import sys

ours, theirs = socket.socketpair()
with subprocess.Popen(sys.argv[1:], stdout=theirs) as child:
    theirs.close()
    sys.stdout.write(ours.makefile().read())
sys.exit(child.returncode)
