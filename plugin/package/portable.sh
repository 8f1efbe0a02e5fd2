#!/usr/bin/env bash
# Makes a tarball of the runtime, its header and `nexus` that needs only glibc 2.28, and prints its path.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
source plugin/package/conda.sh

readonly FLOOR=2.28
work=$PWD/build/portable
toolchain=$work/toolchain

conda_environment environment.yml "$toolchain"
export PATH=$toolchain/bin:$PATH
CC=clang CXX=clang++ cmake -G Ninja -S . -B "$work/build" -DCMAKE_PREFIX_PATH="$toolchain" --log-level=WARNING >&2
cmake --build "$work/build" --parallel "$(nproc)" --target nexus nexus_rt_installed nexus_rt_installed_static >&2

version=$("$work/build/bin/nexus" --version)
name=${version/ /-portable-}-linux-$(uname -m)
prefix=$work/$name
rm -rf "$prefix"
cmake --install "$work/build" --prefix "$prefix" --component runtime > /dev/null

# Profiled programs search lib/ for the runtime, and must not find this libstdc++ there.
mkdir "$prefix/lib/nexus"
while read -r soname library; do
  library=$(realpath "$library")
  [[ $library == "$(realpath "$toolchain")"/* ]] || continue
  strip --strip-debug "$library" -o "$prefix/lib/nexus/$soname"
  record=$(grep -lF "\"lib/${library##*/}\"" "$toolchain"/conda-meta/*.json)
  package=$(sed -n 's/^ *"extracted_package_dir": "\(.*\)",$/\1/p' "$record")
  notices=$prefix/share/doc/nexus/libraries/${package##*/}
  mkdir -p "$notices"
  # This names the licence and the source's home. Most packages hold the licence's text too.
  cp "$package/info/about.json" "$notices"
  if [[ -d $package/info/licenses ]]; then cp -r "$package/info/licenses" "$notices"; fi
done < <(ldd "$work/build/bin/nexus" | sed -n 's/^\s*\(\S*\) => \(.*\) (0x.*/\1 \2/p')
# shellcheck disable=SC2016 # The loader expands it.
patchelf --force-rpath --set-rpath '$ORIGIN/../lib/nexus' "$prefix/bin/nexus"
patchelf --remove-rpath "$prefix/lib/libnexus_rt.so"

newest=$(readelf --version-info "$prefix"/{bin/nexus,lib/libnexus_rt.so,lib/nexus/*} |
  sed -n 's/.*Name: GLIBC_\([0-9.]\+\) .*/\1/p' | sort -V - <(echo "$FLOOR") | tail -n 1)
if [[ $newest != "$FLOOR" ]]; then
  echo "A file in $prefix needs glibc $newest, not $FLOOR." >&2
  exit 1
fi
tar -C "$work" --owner=0 --group=0 -czf "$prefix.tar.gz" "$name"
echo "$prefix.tar.gz"
