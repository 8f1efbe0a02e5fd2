#pragma once

namespace db {
inline int from_library() { return 1; }
}  // namespace db
