# For scripts that run the suites without Maven.

[[ -z ${JAVA_HOME:-} ]] || PATH=$JAVA_HOME/bin:$PATH
[[ -f tests/target/classpath ]] || { echo "$0: the tests are not built. Run mvn package -DskipTests first." >&2; exit 2; }
class_path=tests/target/test-classes:$(<tests/target/classpath)

# Sorts a script's arguments into $flags, which are for the JVM, and $selections. The script's first comment is its usage.
read_arguments() {
    local argument
    flags=() selections=()
    for argument; do
        case $argument in
            -D* | -X*) flags+=("$argument") ;;
            -*) selections=() && break ;;
            *) selections+=("$argument") ;;
        esac
    done
    ((${#selections[@]} == 0)) || return 0
    sed -n '1d; /^#/!q; s/^# \?//p' "tests/${0##*/}" >&2
    exit 2
}

# Takes flags for the JVM, then --, then the tests to run. The largest transfer registers a direct buffer of 1 GiB.
run_suites() {
    local flags=(${assertion_log:+"-Djdapl.test.assertionLog=$assertion_log"})
    while [[ $1 != -- ]]; do flags+=("$1") && shift; done
    java -ea --enable-native-access=ALL-UNNAMED -XX:MaxDirectMemorySize=4g -cp "$class_path" "${flags[@]}" \
        org.jdapl.tests.runner.Suites "${@:2}"
}

# Runs unit tests of provider-common, named from org.jdapl.internal.common on, for a JVM in which Maven cannot run.
# With -Xbatch a hot method has been compiled before a test goes on.
run_common_units() {
    local IFS=,
    java -ea --enable-native-access=ALL-UNNAMED -Xbatch -cp "provider-common/target/test-classes:$class_path" \
        org.testng.TestNG -usedefaultlisteners false -listener org.jdapl.tests.runner.CaseReport \
        -testclass "${*/#/org.jdapl.internal.common.}"
}
