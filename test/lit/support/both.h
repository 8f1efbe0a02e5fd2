/* For tests that count the calls of a function in its profile and in its trace. */
#pragma once

#define BOTH __attribute__((nexus_profile("calls.pb"), nexus_trace))

#define REQUIRE(condition) ((condition) ? (void)0 : __builtin_abort())
