// DEFINE: %{compile} = %{cxx} -c %s -fplugin-arg-nexus-trace='db::*' -fplugin-arg-nexus-exclude='*secret'
// RUN: %{compile} 2>&1 | count 0

// RUN: %{compile} -fplugin-arg-nexus-debug=log 2>&1 | FileCheck %s --check-prefix=LOG --implicit-check-not=nexus:
// LOG: nexus: trace for db::open (_ZN2db4openEv): it matches trace=db::*
// LOG: nexus: no trace for db::secret (_ZN2db6secretEv): it matches exclude=*secret
// LOG: nexus: profile for work (_Z4workv): it has the attribute
// LOG: nexus: no trace for work (_Z4workv): no glob matches

// RUN: %{compile} -fplugin-arg-nexus-debug=log,print-before,print-after -fplugin-arg-nexus-print-target='db::o*' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PRINT --implicit-check-not=work --implicit-check-not=@nexus_
// PRINT: nexus: trace for db::open
// PRINT: ; nexus: db::open, before
// PRINT: define {{.*}} @_ZN2db4openEv(
// PRINT: ; nexus: db::open, after
// PRINT: call {{.*}} @nexus_trace_enter
// PRINT: call {{.*}} @nexus_trace_exit

namespace db {
void open() {}
void secret() {}
}  // namespace db

[[nexus::profile]] void work() {}
