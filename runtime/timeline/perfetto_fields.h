// The numbers of Perfetto's trace schema that Nexus writes, one namespace per message.
#pragma once

#include <cstdint>

namespace nexus::timeline::perfetto {

namespace trace {
constexpr int kPacket = 1;
}
namespace packet {
constexpr int kClockSnapshot = 6;
constexpr int kTimestamp = 8;
constexpr int kSequenceId = 10;
constexpr int kTrackEvent = 11;
constexpr int kInternedData = 12;
constexpr int kSequenceFlags = 13;
constexpr int kDefaults = 59;
constexpr int kTrackDescriptor = 60;
constexpr uint64_t kStateCleared = 1;
constexpr uint64_t kNeedsState = 2;
}  // namespace packet
namespace defaults {
constexpr int kTrackEvent = 11;
constexpr int kClockId = 58;
}  // namespace defaults
namespace snapshot {
constexpr int kClocks = 1;
}
namespace clock {
constexpr int kId = 1;
constexpr int kTimestamp = 2;
constexpr int kIsIncremental = 3;
constexpr uint64_t kBootTime = 6;
constexpr uint64_t kFirstOfSequence = 64;
}  // namespace clock
namespace track {
constexpr int kUuid = 1;
constexpr int kName = 2;
constexpr int kProcess = 3;
constexpr int kThread = 4;
constexpr int kParentUuid = 5;
}  // namespace track
namespace process {
constexpr int kPid = 1;
constexpr int kName = 6;
}  // namespace process
namespace thread {
constexpr int kPid = 1;
constexpr int kTid = 2;
constexpr int kName = 5;
}  // namespace thread
namespace event {
constexpr int kAnnotations = 4;
constexpr int kType = 9;
constexpr int kNameIid = 10;
constexpr int kTrackUuid = 11;
constexpr int kName = 23;
constexpr int kFlowIds = 47;
constexpr int kTerminatingFlowIds = 48;
constexpr uint64_t kSliceBegin = 1;
constexpr uint64_t kSliceEnd = 2;
constexpr uint64_t kInstant = 3;
}  // namespace event
namespace annotation {
constexpr int kNumberValue = 3;
constexpr int kSignedValue = 4;
constexpr int kStringValue = 6;
constexpr int kName = 10;
}  // namespace annotation
namespace interned {
constexpr int kEventNames = 2;
constexpr int kIid = 1;
constexpr int kName = 2;
}  // namespace interned

}  // namespace nexus::timeline::perfetto
