// Every function of a large library is traced, and the program does what it did before.
// DEFINE: %{compile} = %{cxx} --no-system-header-prefix=nlohmann/ -w %s
// RUN: %{compile} -fplugin-arg-nexus-disable -o plain && ./plain > expected.txt
// RUN: %{compile} -O1 -fplugin-arg-nexus-trace='*' -fplugin-arg-nexus-debug=verify,deterministic %{link}
// RUN: env NEXUS_OPTIONS=trace_file=trace.txt ./a.out | diff expected.txt -
// RUN: %{check_trace} trace.txt | FileCheck %s

// CHECK: calls=1 throws=0 {{.*}} function=main
// CHECK: calls=1 throws=1 {{.*}} function=nlohmann::basic_json::at
// CHECK: calls=2 throws=1 {{.*}} function=nlohmann::detail::parser::parse
// CHECK: total calls={{[0-9][0-9][0-9][0-9]+}} open=0
#include <cstdio>
#include <nlohmann/json.hpp>

int main() {
  auto document =
      nlohmann::json::parse(R"({"name": "größe", "sizes": [1, 2.5, -3e10], "nested": {"on": true}})");
  document["sizes"].push_back(nullptr);
  std::puts(document.dump(2).c_str());
  try {
    std::puts(document.at("absent").dump().c_str());
  } catch (const nlohmann::json::exception& error) {
    std::puts(error.what());
  }
  try {
    document = nlohmann::json::parse("[1, 2,");
  } catch (const nlohmann::json::exception& error) {
    std::puts(error.what());
  }
}
