#pragma once

namespace nexus::probe {

// The open descriptor that a path such as /dev/stdout or /dev/fd/7 stands for, also through links. Else -1.
// The collector is handed it, since Yama and Docker do not let one process take another's.
int descriptor_named_by(const char* path);

}  // namespace nexus::probe
