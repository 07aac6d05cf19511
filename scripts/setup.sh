# shellcheck shell=bash
# Sourced by the other scripts: installs the packages they need and builds the tree.

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
PATH=$PATH:/usr/sbin:/sbin

# The distribution's Python sees the distribution's packages; another one on PATH may not.
python=$(PATH=/usr/bin:$PATH command -v python3 || echo /usr/bin/python3)

# The services that packages bring. The tests and benchmarks start private ones.
declare -A services=(
    [munge]=munge [prometheus]=prometheus [redis-server]=redis-server [slurmctld]=slurmctld
    [slurmd]=slurmd [nfs-kernel-server]="nfs-server nfs-blkmap" [rpcbind]=rpcbind
)

# shellcheck disable=SC2034 # For the scripts that source this one.
sanitizer_flags='-O1 -g -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all'

heading() {
    printf '\n== %s\n' "$*"
}

die() {
    echo "${0##*/}: $*" >&2
    exit 1
}

# quietly LOG COMMAND...: shows the command's output only if it fails.
quietly() {
    local log=$1
    shift
    "$@" >"$log" 2>&1 || {
        tail -n 60 "$log" >&2
        die "'$*' failed; its whole output is in $log"
    }
}

# Open MPI 4 and 5 otherwise refuse to run as root, or with more ranks than cores.
allow_mpirun() {
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
}

has_apt() {
    command -v apt-get >/dev/null && command -v dpkg-query >/dev/null
}

# is_present PACKAGE KIND NAME [COMPILER]: one row of packages.txt.
is_present() {
    if has_apt; then
        dpkg-query --show --showformat '${db:Status-Status}\n' "$1" | grep -qx installed
        return
    fi
    case $2 in
    command) command -v "$3" ;;
    module) pkg-config --exists "$3" ;;
    header) echo "#if __has_include(<$3>)"$'\nfound\n#endif' | "${4:-cc}" -E - | grep -qx found ;;
    python) "$python" -c "import $3" ;;
    file) test -e "$3" ;;
    esac
} >/dev/null 2>&1

# Runs as root, in a shell of its own. Leaves no new service running, now or after a reboot.
apt_install() {
    local policy=/usr/sbin/policy-rc.d package
    if [[ ! -e $policy ]]; then
        # shellcheck disable=SC2064 # $policy is out of scope by then.
        trap "rm -f $policy" EXIT
        printf '#!/bin/sh\nexit 101\n' >$policy
        chmod +x $policy
    fi
    apt-get update -qq || echo "Going on with the package lists at hand." >&2
    DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@"
    for package; do
        if [[ ${services[$package]-} ]] && command -v systemctl >/dev/null; then
            xargs systemctl --quiet disable <<<"${services[$package]}"
        fi
    done
}

# need_packages GROUP...: installs what is missing of these groups in packages.txt, or says what is.
need_packages() {
    local group package kind name compiler missing=() wanted=() sudo=()
    while read -r group package kind name compiler; do
        if [[ " $* " == *" $group "* ]] && ! is_present "$package" "$kind" "$name" "$compiler"; then
            missing+=("$package")
            wanted+=("$kind $name (Debian package $package)")
        fi
    done <"$top/scripts/packages.txt"
    ((${#missing[@]})) || return 0

    ((EUID == 0)) || sudo=(sudo)
    if ! has_apt || ! "${sudo[@]}" true; then
        die "please install these first:$(printf '\n  %s' "${wanted[@]}")"
    fi
    heading "Installing ${missing[*]}"
    # shellcheck disable=SC2016 # The inner shell expands them.
    "${sudo[@]}" bash -ec 'source "$0"; apt_install "$@"' "$top/scripts/setup.sh" "${missing[@]}"
}

# configure_tree NAME [CONFIGURE ARGUMENT...]: configures build/NAME, and sets $build to it.
configure_tree() {
    build=$top/build/$1
    shift
    mkdir -p "$build"
    # Both every time: the sources may have changed, and optional packages may have arrived.
    quietly "$build/autoreconf.log" autoreconf --install "$top"
    (cd "$build" && quietly "$build/configure.log" ../../configure "$@") || exit
}

# build_tree NAME [CONFIGURE ARGUMENT...]: configures and builds build/NAME, and sets $build to it.
build_tree() {
    configure_tree "$@"
    quietly "$build/make.log" make -C "$build" -j"$(nproc)"
}
