// A wait in a system call with one descriptor has the label `target`, and any other wait has none.
// RUN: %{cxx} -O2 %s %{link}
// RUN: %{unprivileged} ./a.out > truth && %{judge} waits.pb
// EXPECT: all(ms(name, target="pipe") > 20 for name in ["read_pipe", "poll_one", "select_one", "read_replaced_late"])
// EXPECT: ms("read_event", target="eventfd") > 20 and ms("read_pair", target="unix") > 20
// EXPECT: ms("read_reply", target=f"tcp 127.0.0.1:{port:.0f}") > 20 and ms("read_request", target=f"tcp 127.0.0.1:{port:.0f} (accepted)") > 20
// EXPECT: ms("accept_client", target=f"tcp 127.0.0.1:{port:.0f} (listening)") > 20 and ms("read_datagram", target=f"udp 127.0.0.1:{udp_port:.0f}") > 20
// EXPECT: ms("read_request", target="unix db.sock (accepted)") > 20 and ms("accept_client", target="unix db.sock (listening)") > 20
// EXPECT: ms("read_reply", target="unix db.sock" if sees_peers else "unix") > 20 and ms("connect_full", target=f"unix @nexus-test-{pid:.0f}") > 20
// EXPECT: ms("poll_unaccepted", target=f"unix @nexus-test-{pid:.0f}" if sees_peers else "unix") > 20
// EXPECT: ms("poll_after_many", target=f"tcp 127.0.0.1:{busy_port:.0f}") > 120
// EXPECT: sum(each.ms for each in select("lock_file") if each.labels.get("target", "").endswith("/<b>lock (deleted)")) > 20
// EXPECT: all(ms(name) > 20 and all("target" not in each.labels for each in select(name)) for name in ["poll_two", "select_two", "nap"])
// EXPECT: all("target" not in each.labels for each in select("[waiting for a CPU]") + select(state="running"))
// EXPECT: all(each.labels.get("target", "pipe") == "pipe" for each in select("read_replaced_late"))
// EXPECT: ms("read_replaced_early") > 20 and (not has_wchan or all(each.labels.get("target", "pipe") == "pipe" for each in select("read_replaced_early")))
//
// RUN: NEXUS_OPTIONS='waits=off locks=on' ./a.out > truth && %{judge} waits.pb OFF
// OFF: ms("read_pipe") > 20 and all("target" not in each.labels for each in samples)
#include <fcntl.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <linux/unix_diag.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>

#include <atomic>
#include <fstream>
#include <functional>
#include <string>
#include <thread>

#include "truth.h"

constexpr int kWaitMs = 60;
uint64_t word = 1;

void put(int descriptor) { REQUIRE(write(descriptor, &word, sizeof word) == sizeof word); }

// Each has a name of its own for the checks.
#define READER(name)                                 \
  OWN_FRAME void name(int descriptor) {              \
    uint64_t got = 0;                                \
    REQUIRE(read(descriptor, &got, sizeof got) > 0); \
  }
READER(read_pipe)
READER(read_event)
READER(read_pair)
READER(read_reply)
READER(read_request)
READER(read_datagram)
READER(read_replaced_late)
READER(read_replaced_early)

OWN_FRAME void poll_one(int descriptor) {
  pollfd entries[] = {{-1, POLLIN, 0}, {descriptor, POLLIN, 0}};
  REQUIRE(poll(entries, 2, kWaitMs) == 0);
}
OWN_FRAME void poll_two(int one, int other) {
  pollfd entries[] = {{one, POLLIN, 0}, {other, POLLIN, 0}};
  REQUIRE(poll(entries, 2, kWaitMs) == 0);
}
void select_on(int one, int other) {
  fd_set readable{};
  fd_set failed{};
  FD_SET(one, &readable);
  FD_SET(other, &failed);
  timeval timeout{0, kWaitMs * 1000};
  REQUIRE(select(FD_SETSIZE, &readable, nullptr, &failed, &timeout) == 0);
}
OWN_FRAME void select_one(int descriptor) { select_on(descriptor, descriptor); }
OWN_FRAME void select_two(int one, int other) { select_on(one, other); }
OWN_FRAME void nap() { REQUIRE(usleep(kWaitMs * 1000) == 0); }
OWN_FRAME void lock_file(int descriptor) { REQUIRE(flock(descriptor, LOCK_EX) == 0); }
OWN_FRAME int accept_client(int listener) {
  const int accepted = accept(listener, nullptr, nullptr);
  REQUIRE(accepted >= 0);
  return accepted;
}

// Another thread ends the wait.
std::jthread later(std::function<void()> act) {
  return std::jthread([act = std::move(act)] {
    usleep(kWaitMs * 1000);
    act();
  });
}
void wait_for_word(void (*reader)(int), int from, int to) {
  const std::jthread writer = later([=] { put(to); });
  reader(from);
}

struct Server {
  sockaddr_storage address{};
  socklen_t size = sizeof address;
  int descriptor;

  template <class Address>
  Server(Address wanted, socklen_t wanted_size, int type)
      : descriptor(socket(reinterpret_cast<sockaddr*>(&wanted)->sa_family, type, 0)) {
    REQUIRE(bind(descriptor, reinterpret_cast<sockaddr*>(&wanted), wanted_size) == 0);
    getsockname(descriptor, reinterpret_cast<sockaddr*>(&address), &size);
    listen(descriptor, 0);
  }
  [[nodiscard]] int port() const { return ntohs(reinterpret_cast<const sockaddr_in*>(&address)->sin_port); }
  [[nodiscard]] int connect_client(int type = SOCK_STREAM) const {
    const int client = socket(address.ss_family, type, 0);
    REQUIRE(connect(client, reinterpret_cast<const sockaddr*>(&address), size) == 0);
    return client;
  }
};

Server unix_server(const std::string& path) {
  sockaddr_un address{AF_UNIX, {}};
  path.copy(static_cast<char*>(address.sun_path), path.size());
  return {address, static_cast<socklen_t>(sizeof address.sun_family + path.size()), SOCK_STREAM};
}

// The next exchange gets the same numbers for its descriptors.
void exchange(const Server& server) {
  int client = -1;
  std::jthread connecting = later([&] { client = server.connect_client(); });
  const int accepted = accept_client(server.descriptor);
  connecting.join();
  wait_for_word(read_request, accepted, client);
  wait_for_word(read_reply, client, accepted);
  for (const int descriptor : {client, accepted, server.descriptor}) close(descriptor);
}

OWN_FRAME void connect_full(const Server& server) { close(server.connect_client()); }

OWN_FRAME void poll_unaccepted(int client) {
  pollfd entry{client, POLLIN, 0};
  REQUIRE(poll(&entry, 1, kWaitMs) == 0);
}

// Each new connection would have the table of sockets read again, and its budget does not last for that.
OWN_FRAME void poll_many_connections(const Server& server) {
  for (const double start = wall_ms(); wall_ms() - start < 400;) {
    pollfd entry{server.connect_client(), POLLIN, 0};
    const int accepted = accept(server.descriptor, nullptr, nullptr);
    REQUIRE(poll(&entry, 1, 2) == 0 && close(entry.fd) == 0 && close(accepted) == 0);
  }
}
OWN_FRAME void poll_after_many(const Server& server) {
  pollfd entry{server.connect_client(), POLLIN, 0};
  REQUIRE(poll(&entry, 1, 4 * kWaitMs) == 0);
}

void wait_on_sockets() {
  const sockaddr_in loopback{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
  const Server tcp(loopback, sizeof loopback, SOCK_STREAM);
  tell("port", tcp.port());
  exchange(tcp);
  const Server busy(loopback, sizeof loopback, SOCK_STREAM);
  tell("busy_port", busy.port());
  poll_many_connections(busy);
  poll_after_many(busy);
  unlink("db.sock");
  exchange(unix_server("db.sock"));

  const Server udp(loopback, sizeof loopback, SOCK_DGRAM);
  const Server peer(loopback, sizeof loopback, SOCK_DGRAM);
  tell("udp_port", peer.port());
  REQUIRE(connect(udp.descriptor, reinterpret_cast<const sockaddr*>(&peer.address), peer.size) == 0 &&
          connect(peer.descriptor, reinterpret_cast<const sockaddr*>(&udp.address), udp.size) == 0);
  wait_for_word(read_datagram, udp.descriptor, peer.descriptor);

  const Server full = unix_server('\0' + ("nexus-test-" + std::to_string(getpid())));
  poll_unaccepted(full.connect_client());
  const std::jthread accepting = later([&] { accept_client(full.descriptor); });
  connect_full(full);
}

void wait_on_files() {
  int pipe_ends[2] = {};
  int pair[2] = {};
  REQUIRE(pipe(pipe_ends) == 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0);
  const int event = eventfd(0, 0);
  wait_for_word(read_pipe, pipe_ends[0], pipe_ends[1]);
  wait_for_word(read_pair, pair[0], pair[1]);
  wait_for_word(read_event, event, event);
  poll_one(pipe_ends[0]);
  poll_two(pipe_ends[0], event);
  select_one(pipe_ends[0]);
  select_two(pipe_ends[0], event);
  nap();

  const int held = open("<b>lock", O_CREAT | O_RDWR, 0600);
  const int wanted = open("<b>lock", O_RDWR);
  REQUIRE(flock(held, LOCK_EX) == 0 && unlink("<b>lock") == 0);
  std::jthread other = later([&] { close(held); });
  lock_file(wanted);
  other = later([&] {
    dup2(wanted, pipe_ends[0]);
    usleep(kWaitMs * 1000);
    put(pipe_ends[1]);
  });
  read_replaced_late(pipe_ends[0]);
}

[[nexus::profile("waits.pb", "waits=on", "threads=all")]] void wait_on_everything() {
  wait_on_files();
  wait_on_sockets();
}

// Whether the kernel answers a question about a Unix socket.
bool has_unix_diag() {
  struct stat own{};
  REQUIRE(fstat(socket(AF_UNIX, SOCK_STREAM, 0), &own) == 0);
  struct Message {
    nlmsghdr header;
    unix_diag_req query;
  } message{{sizeof message, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST, 0, 0},
            {AF_UNIX, 0, 0, 0, static_cast<uint32_t>(own.st_ino), 0, {UINT32_MAX, UINT32_MAX}}};
  const int link = socket(AF_NETLINK, SOCK_RAW, NETLINK_SOCK_DIAG);
  return write(link, &message, sizeof message) > 0 && read(link, &message, sizeof message) > 0 &&
         message.header.nlmsg_type == SOCK_DIAG_BY_FAMILY;
}

int main() {
  // This wait begins before Nexus does, and its descriptor is a file by then.
  int ends[2] = {};
  REQUIRE(pipe(ends) == 0);
  std::atomic<pid_t> tid = 0;
  const std::jthread early([&] {
    tid = gettid();
    read_replaced_early(ends[0]);
  });
  const auto first_word_of = [&](const char* file) {
    std::string text;
    std::ifstream("/proc/self/task/" + std::to_string(tid) + "/" + file) >> text;
    return text;
  };
  while (first_word_of("syscall") != std::to_string(SYS_read)) usleep(1000);
  tell("has_wchan", first_word_of("wchan").find("pipe") != std::string::npos);
  dup2(open("other", O_CREAT | O_RDWR, 0600), ends[0]);

  tell("pid", getpid());
  tell("sees_peers", has_unix_diag());
  wait_on_everything();
  put(ends[1]);
}
