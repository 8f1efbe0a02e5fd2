#include "collector/watcher/socket_tables.h"

#include <gtest/gtest.h>

namespace nexus::collector {
namespace {

std::string inet_line(const std::string& local, const std::string& remote, const std::string& state,
                      int inode) {
  return "   0: " + local + " " + remote + " " + state +
         " 00000000:00000000 00:00000000 00000000  1000        0 " + std::to_string(inode) +
         " 1 0000000000000000 100 0 0 10 0\n";
}

TEST(SocketTables, NameAnAcceptedConnectionByItsOwnEnd) {
  SocketTable table = parse_tcp_table(
      "  sl  local_address rem_address   st tx_queue rx_queue tr tm->when retrnsmt   uid  timeout inode\n" +
      inet_line("00000000:1538", "00000000:0000", "0A", 1) +
      inet_line("0200000A:0050", "00000000:0000", "0A", 2) +
      inet_line("0100007F:1538", "0100007F:C001", "01", 3) +
      inet_line("0100007F:C001", "0100007F:1538", "01", 4) +
      inet_line("0300000A:0050", "0400000A:01BB", "02", 5) +
      inet_line("0100007F:C002", "0100007F:1538", "06", 0));
  EXPECT_EQ(table.size(), 5);
  EXPECT_EQ(table[1].address, "0.0.0.0:5432 (listening)");
  EXPECT_EQ(table[3].address, "127.0.0.1:5432 (accepted)");
  EXPECT_EQ(table[4].address, "127.0.0.1:5432");
  EXPECT_EQ(table[5].address, "10.0.0.4:443");
  EXPECT_TRUE(table[5].may_change && !table[4].may_change);
}

TEST(SocketTables, SpellIpv6AndLeaveOutALineThatIsCutShort) {
  const std::string loopback = "00000000000000000000000001000000";
  const std::string mapped = "0000000000000000FFFF00000100007F";
  const std::string cut = inet_line(mapped + ":C003", mapped + ":0050", "01", 34);
  SocketTable table = parse_tcp_table(inet_line(loopback + ":C001", loopback + ":18EB", "01", 1) +
                                      inet_line(mapped + ":C002", mapped + ":0050", "01", 2) +
                                      cut.substr(0, cut.find(" 34 ") + 2));
  EXPECT_EQ(table.size(), 2);
  EXPECT_EQ(table[1].address, "[::1]:6379");
  EXPECT_EQ(table[2].address, "127.0.0.1:80");
}

TEST(SocketTables, LeaveOutAnEphemeralPortOfUdp) {
  SocketTable table = parse_udp_table(inet_line("00000000:0035", "00000000:0000", "07", 1) +
                                          inet_line("00000000:C001", "00000000:0000", "07", 2) +
                                          inet_line("0100007F:C002", "0100007F:0035", "01", 3),
                                      32768);
  EXPECT_EQ(table[1].address, "0.0.0.0:53 (bound)");
  EXPECT_EQ(table[2].address, "");
  EXPECT_EQ(table[3].address, "127.0.0.1:53");
  EXPECT_TRUE(table[3].may_change);
}

TEST(SocketTables, KeepTheWholePathOfAUnixSocket) {
  SocketTable table = parse_unix_table(
      "Num       RefCount Protocol Flags    Type St Inode Path\n"
      "0000000000000000: 00000002 00000000 00010000 0001 01     1 /run/my db\n.sock\n"
      "0000000000000000: 00000003 00000000 00000000 0001 03     2 /run/my db\n.sock\n"
      "0000000000000000: 00000003 00000000 00000000 0001 03     3\n"
      "0000000000000000: 00000003 00000000 00000000 0001 03     4 @0001f\n"
      "0000000000000000: 00000002 00000000 00000000 0002 01     5 @log\n");
  EXPECT_EQ(table[1].address, "/run/my db\n.sock (listening)");
  EXPECT_EQ(table[2].address, "/run/my db\n.sock (accepted)");
  EXPECT_EQ(table[3].address + table[4].address, "");
  EXPECT_EQ(table[5].address, "@log (bound)");
}

}  // namespace
}  // namespace nexus::collector
