// The collector has the program's resource limits. When it meets one, it says which, and the program runs on.
#pragma once

#include <string_view>

#include "wire/header.h"

namespace nexus::collector {

// Takes all the descriptors that are allowed, and no more address space than is needed.
void make_the_most_of_limits();

// The limit behind ENOMEM, or behind the EAGAIN of a thread that could not be started. It allocates nothing.
std::string_view name_shortage(int error);

// Whether so many more fit under ulimit -d.
bool has_data_for_sessions(size_t count);

// From now on, a lack of memory or threads ends the collector with one line, and the program stops waiting for it.
void give_up_on_shortage(wire::Header& header);

}  // namespace nexus::collector
