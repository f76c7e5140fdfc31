# For scripts whose tests connect to senseless ports: runs the script again in a network of its own, where that is allowed.
if [[ -z ${JDAPL_TEST_IN_NETNS:-} ]] && command -v ip >/dev/null && unshare -n true 2>/dev/null; then
    JDAPL_TEST_IN_NETNS=1 exec unshare -n sh -c 'ip link set lo up && exec "$@"' sh "tests/${0##*/}" "$@"
fi
