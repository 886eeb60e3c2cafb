# shellcheck shell=bash
# What the scripts share: the project's root, the packages it needs, and the build folder.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build
setup_options=()

build_packages=(
  ca-certificates
  g++
  libabsl-dev
  libboost-dev
  libbpf-dev
  libcaf-dev
  libcli11-dev
  libcsv-dev
  libcurl4-openssl-dev
  libfmt-dev
  libjs-chart.js
  libmimalloc-dev
  libnftables-dev
  libnl-route-3-dev
  libprotobuf-dev
  librdkafka-dev
  libre2-dev
  libsimdjson-dev
  libspdlog-dev
  libssl-dev
  libxxhash-dev
  libyaml-cpp-dev
  meson
  ninja-build
  nlohmann-json3-dev
  pkg-config
  prometheus-cpp-dev
  protobuf-compiler
  tzdata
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
configure_product() {
  install_packages "${build_packages[@]}" "$@"
  [[ -f $build/build.ninja ]] || set_up "${setup_options[@]}"
}

# The same, with the tests and the benchmarks.
configure() {
  configure_product libboost-test-dev "$@"
  grep -qF '"name": "tests", "value": true' "$build/meson-info/intro-buildoptions.json" ||
    set_up --reconfigure -Dtests=true
}

set_up() {
  local output
  output=$(meson setup "$@" "$build" "$root" 2>&1) || die "meson setup failed:"$'\n'"$output"
}

# configure_sanitized FOLDER [FLAG...]: as `configure`, for a build under ASan and UBSan. With them
# clang takes half the time of g++, and optimising would cost more than the runs save.
configure_sanitized() {
  build=$root/$1
  setup_options=(-Doptimization=0 -Db_lundef=false '-Db_sanitize=address,undefined'
    "-Dcpp_args=-w -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS ${*:2}")
  CXX="$(command -v ccache || true) clang++-19" configure clang-19 libclang-rt-19-dev llvm-19
}

# unpack_program PROGRAM PACKAGE: puts it on the PATH. Installing the package would start a server.
unpack_program() {
  local folder=$root/.cache/$2
  PATH=$PATH:$folder/usr/bin
  if [[ -n ${WEIR_NO_INSTALL:-} ]] || command -v "$1" >/dev/null; then
    return
  fi
  mkdir -p "$folder"
  (cd "$folder" && apt-get download -qq "$2" && dpkg-deb --extract "$2"_*.deb .) >&2 ||
    die "could not fetch the package $2; run apt-get update, and try again"
}

install_promtool() {
  unpack_program promtool prometheus
}

# Debian has no Telegraf, so it is built from its Go module, with only the plugins that the tests
# use. Debian's Go is too old for that, and fetches a newer one.
install_collectors() {
  unpack_program prometheus-node-exporter prometheus-node-exporter
  local version=v1.37.2 toolchain folder source
  folder=$root/.cache/telegraf-$version
  PATH=$PATH:$folder
  if [[ -n ${WEIR_NO_INSTALL:-} ]] || command -v telegraf >/dev/null; then
    return
  fi
  install_packages golang-1.19-go jq
  say "Building Telegraf $version, which takes a few minutes"
  mkdir -p "$folder"
  (
    cd "$folder"
    unset GOROOT
    fetch() { /usr/lib/go-1.19/bin/go mod download -json "$1" | jq --exit-status --raw-output .Dir; }
    toolchain=$(fetch "golang.org/toolchain@v0.0.1-go1.25.5.linux-$(dpkg --print-architecture)") &&
      source=$(fetch "github.com/influxdata/telegraf@$version") &&
      chmod -R a+x "$toolchain/bin" "$toolchain/pkg/tool" &&
      CGO_ENABLED=0 "$toolchain/bin/go" build -C "$source" -buildvcs=false -gcflags='all=-N -l' \
        -ldflags=-w -o "$folder/telegraf" \
        -tags custom,inputs.cpu,inputs.mem,inputs.net,outputs.kafka,serializers.influx,serializers.json \
        ./cmd/telegraf
  ) >&2 || die "could not build Telegraf"
}

# What hosts in network namespaces need.
# shellcheck disable=SC2034 # Other scripts use it.
lab_packages=(iproute2 nftables python3-jsonschema python3-yaml)

# Builds the named ninja targets. Prints only to standard error.
compile() {
  ninja -C "$build" -j "${WEIR_JOBS:-$(nproc)}" "$@" >&2
}
