# shellcheck shell=bash

# conda_environment FILE FOLDER: makes the environment that FILE describes in FOLDER, unless it is there already.
conda_environment() {
  local tool
  if cmp --silent "$1" "$2/environment.yml"; then return; fi
  for tool in micromamba mamba conda; do
    command -v "$tool" > /dev/null || continue
    rm -rf "$2"
    "$tool" env create --quiet --yes --file "$1" --prefix "$2" >&2 && cp "$1" "$2/environment.yml"
    return
  done
  echo "This needs conda, mamba or micromamba on the PATH, and there is none." >&2
  return 1
}
