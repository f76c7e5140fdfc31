# For scripts that run in a guest to source: the settings of JVMs whose NIO provider uses cma.

source tests/guest/java.sh
# These are properties, since a case cannot hide an environment variable from a provider that must not move.
over_cma=(-Djdapl.nio.local.entry=none -Djdapl.nio.entry=ofa-v2-eth0 -Djdapl.nio.subnets=192.0.2.0/24)
