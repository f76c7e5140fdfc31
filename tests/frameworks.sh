# For scripts that run the programs in frameworks.

[[ -z ${JAVA_HOME:-} ]] || PATH=$JAVA_HOME/bin:$PATH

# Builds the harness and the named modules, and so downloads only their frameworks.
build_frameworks() {
    local IFS=,
    mvn -B -ntp -q -f frameworks/pom.xml -Plarge -pl "harness,$*" package >&2
}

# Takes a main class of the harness and its arguments, and replaces the shell.
run_harness() {
    exec java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djava.io.tmpdir="${TMPDIR:-/tmp}" \
        -cp "frameworks/harness/target/classes:$(<frameworks/harness/target/classpath)" "org.jdapl.frameworks.harness.$1" "${@:2}"
}
