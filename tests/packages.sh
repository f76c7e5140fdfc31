# For the scripts here to source: install_packages installs the Debian packages in $packages, and leaves in $missing
# those that it could not.

find_missing() {
    missing=()
    local package
    for package in "${packages[@]}"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
    done
}

apt_get() {
    local command=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=120 "$@")
    if ((EUID == 0)); then "${command[@]}"; else sudo "${command[@]}"; fi
}

install_packages() {
    local package
    find_missing
    if ((${#missing[@]})) && command -v apt-get >/dev/null; then
        echo "$0: installing ${missing[*]}" >&2
        apt_get update || true
        if ! apt_get install -y --no-install-recommends "${missing[@]}"; then
            # One at a time, so that a package which this release lacks does not hold back the others.
            for package in "${missing[@]}"; do
                apt_get install -y --no-install-recommends "$package" || true
            done
        fi
        find_missing
    fi
}
