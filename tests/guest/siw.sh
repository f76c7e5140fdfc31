# For shards to source: their guests have software iWARP. This installs what the build of its module needs.

packages=(make binutils libelf1 gcc-12)
source tests/packages.sh
install_packages
export JDAPL_GUEST_KERNEL=siw
