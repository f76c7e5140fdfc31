# For scripts that run in a guest to source: every NIO provider there moves its connections over cma.

[[ -z ${JAVA_HOME:-} ]] || PATH=$JAVA_HOME/bin:$PATH
export DAT_OVERRIDE=$PWD/tests/guest/dat.conf JDAPL_JMX=0
export JDAPL_NIO_LOCAL_ENTRY=none JDAPL_NIO_ENTRY=ofa-v2-eth0 JDAPL_NIO_SUBNETS=192.0.2.0/24
# Under emulation the compilers cost more than they gain, except the simple one on hot code.
export JAVA_TOOL_OPTIONS="-XX:TieredStopAtLevel=1 -XX:CompileThresholdScaling=10 -XX:+UseSerialGC -XX:-UsePerfData"
