# Sets NEXUS_CLANG_MAJOR, the default Clang, and NEXUS_LLVM_ROOT, the prefix of its LLVM.
set(NEXUS_CLANG_MAJOR 19)
set(NEXUS_LLVM_ROOT /usr/lib/llvm-19)
