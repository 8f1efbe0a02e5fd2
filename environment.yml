# The whole toolchain from conda-forge, for a machine where apt cannot install it:
#   conda env create -f environment.yml && conda activate nexus && ./examples/quickstart.sh
name: nexus
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clangdev =22
  - clangxx
  # What is built against these headers runs on glibc 2.28 and later.
  - sysroot_linux-64 =2.28
  - cmake
  - ninja
  - patchelf
  - cli11
  - elfutils
  - libabseil
  - libevent
  - liblzma-devel
  - libprotobuf
  - zlib
  - zstd
