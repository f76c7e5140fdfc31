# For scripts that run in a guest to source: the settings of JVMs whose NIO provider uses cma.

[[ -z ${JAVA_HOME:-} ]] || PATH=$JAVA_HOME/bin:$PATH
export DAT_OVERRIDE=$PWD/tests/guest/dat.conf JDAPL_JMX=0
# These are properties, since a case cannot hide an environment variable from a provider that must not move.
over_cma=(-Djdapl.nio.local.entry=none -Djdapl.nio.entry=ofa-v2-eth0 -Djdapl.nio.subnets=192.0.2.0/24)
# Under emulation the compilers cost more than they gain, except the simple one on hot code.
export JAVA_TOOL_OPTIONS="-XX:TieredStopAtLevel=1 -XX:CompileThresholdScaling=10 -XX:+UseSerialGC -XX:-UsePerfData"
