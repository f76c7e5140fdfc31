# For scripts that run in a guest to source: the settings of its JVMs.

[[ -z ${JAVA_HOME:-} ]] || PATH=$JAVA_HOME/bin:$PATH
export DAT_OVERRIDE=$PWD/tests/guest/dat.conf JDAPL_JMX=0
# Under emulation the compilers cost more than they gain, except the simple one on hot code.
export JAVA_TOOL_OPTIONS="-XX:TieredStopAtLevel=1 -XX:CompileThresholdScaling=10 -XX:+UseSerialGC -XX:-UsePerfData"
