# For shards that run on several JDKs. Leaves the home of one JDK of each version from 17 on in $jdks, and fails without 25.

find_jdks() {
    local home version
    jdks=()
    for home in /usr/lib/jvm/* ${JDAPL_TEST_JDK21:+"$JDAPL_TEST_JDK21"} ${JDAPL_TEST_JDK25:+"$JDAPL_TEST_JDK25"}; do
        [[ -x $home/bin/javac && -f $home/release ]] || continue
        version=$(sed -n 's/^JAVA_VERSION="\([0-9]*\).*/\1/p' "$home/release")
        ((version < 17)) || jdks[version]=$home
    done
}

find_jdks
if [[ -z ${jdks[25]:-} && -z ${JDAPL_TEST_JDK25:-} ]]; then
    packages=(openjdk-25-jdk-headless)
    source tests/packages.sh
    install_packages
    find_jdks
fi
[[ -n ${jdks[25]:-} && ${jdks[25]} == "${JDAPL_TEST_JDK25:-${jdks[25]}}" ]] || {
    echo "$0: there is no JDK 25 in ${JDAPL_TEST_JDK25:-/usr/lib/jvm}. Set JDAPL_TEST_JDK25 to the directory of one." >&2
    exit 1
}
