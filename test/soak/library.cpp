#include "work.h"

extern "C" [[nexus::profile]] void in_library() { work(); }
