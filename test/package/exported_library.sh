#!/usr/bin/env bash
# Whoever imports an instrumented library, shared or static, needs no Nexus package, and gets its profile.
# shellcheck source=test/package/common.sh
source "${BASH_SOURCE[0]%/*}/common.sh"

mkdir library user
echo 'int answer() { return 42; }' > library/answer.cpp
cat > library/CMakeLists.txt << 'END'
cmake_minimum_required(VERSION 3.21)
project(Answer CXX)
find_package(Nexus REQUIRED)
foreach(type SHARED STATIC)
  add_library(${type}_answer ${type} answer.cpp)
  nexus_instrument(${type}_answer PROFILE answer)
  install(TARGETS ${type}_answer EXPORT AnswerConfig)
endforeach()
install(EXPORT AnswerConfig DESTINATION lib/cmake/Answer)
END
echo 'int answer(); int main() { return answer() - 42; }' > user/main.cpp
cat > user/CMakeLists.txt << 'END'
cmake_minimum_required(VERSION 3.21)
project(User CXX)
find_package(Answer REQUIRED)
foreach(type SHARED STATIC)
  add_executable(with_${type} main.cpp)
  target_link_libraries(with_${type} ${type}_answer)
endforeach()
END

cmake -S library -B library/out -DCMAKE_PREFIX_PATH="$BUILD" -DCMAKE_INSTALL_PREFIX="$PWD/prefix"
cmake --build library/out --target install
cmake -S user -B user/out -DCMAKE_PREFIX_PATH="$PWD/prefix"
cmake --build user/out
for type in SHARED STATIC; do
  rm -f answer.pb
  "user/out/with_$type"
  "$BUILD/bin/nexus" top --json answer.pb | grep '"calls": *1\b'
done
