# shellcheck shell=bash
# What the scripts share: the project's root, the packages it needs, and the build folder.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build
setup_options=()

build_packages=(
  ca-certificates
  g++
  libabsl-dev
  libboost-test-dev
  libcaf-dev
  libcli11-dev
  libcsv-dev
  libfmt-dev
  libmimalloc-dev
  libprotobuf-dev
  librdkafka-dev
  libspdlog-dev
  libxxhash-dev
  libyaml-cpp-dev
  meson
  ninja-build
  nlohmann-json3-dev
  pkg-config
  protobuf-compiler
)

say() {
  printf '%s\n' "$*" >&2
}

die() {
  say "${0##*/}: $*"
  exit 1
}

# Installs those of the named Debian packages that are missing. Prints only to standard error.
install_packages() {
  [[ -z ${WEIR_NO_INSTALL:-} ]] || return 0
  if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    die "this system has no apt-get. Install its equivalents of these Debian 12 packages," \
      "then run again with WEIR_NO_INSTALL=1: $*"
  fi

  local name missing=() as_root=()
  for name in "$@"; do
    if [[ $(dpkg-query --show --showformat '${db:Status-Status} ' "$name" 2>/dev/null) != installed* ]]; then
      missing+=("$name")
    fi
  done
  ((${#missing[@]} > 0)) || return 0

  if ((EUID != 0)); then
    command -v sudo >/dev/null ||
      die "packages are missing and there is no sudo. As root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "Installing ${missing[*]}"
  # Scripts that run side by side take turns, since an update does not wait for apt's own lock.
  local in_turn=(flock --close "$root/scripts/lib.sh" "${as_root[@]}")
  # One unreachable source fails the update, though the others may hold all that is needed.
  "${in_turn[@]}" apt-get update -qq >&2 || true
  "${in_turn[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes \
    --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}" >&2 </dev/null ||
    die "could not install ${missing[*]}"
}

# Installs what a build needs, with any further packages named, and sets the build folder up.
configure() {
  install_packages "${build_packages[@]}" "$@"
  [[ ! -f $build/build.ninja ]] || return 0
  local output
  output=$(meson setup "${setup_options[@]}" "$build" "$root" 2>&1) || die "meson setup failed:"$'\n'"$output"
}

# configure_sanitized FOLDER [FLAG...]: as `configure`, for a build under ASan and UBSan. With them
# clang takes half the time of g++, and optimising would cost more than the runs save.
configure_sanitized() {
  build=$root/$1
  setup_options=(-Doptimization=0 -Db_lundef=false '-Db_sanitize=address,undefined'
    "-Dcpp_args=-w -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS ${*:2}")
  CXX="$(command -v ccache || true) clang++-19" configure clang-19 libclang-rt-19-dev llvm-19
}

# Builds the named ninja targets. Prints only to standard error.
compile() {
  ninja -C "$build" -j "${WEIR_JOBS:-$(nproc)}" "$@" >&2
}
