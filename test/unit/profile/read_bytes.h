#pragma once

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <string>
#include <string_view>

#include "profile/read_file.h"

namespace nexus::profile {

inline absl::StatusOr<Reading> read_bytes(std::string_view bytes) {
  const int file = memfd_create("input", 0);
  EXPECT_EQ(pwrite(file, bytes.data(), bytes.size(), 0), static_cast<ssize_t>(bytes.size()));
  absl::StatusOr<Reading> reading = read_descriptor(file);
  close(file);
  return reading;
}

inline Reading read_valid(std::string_view bytes) {
  absl::StatusOr<Reading> reading = read_bytes(bytes);
  if (!reading.ok()) throw std::runtime_error(std::string(reading.status().message()));
  return *std::move(reading);
}

inline std::string error_of(std::string_view bytes) {
  return std::string(read_bytes(bytes).status().message());
}

}  // namespace nexus::profile
