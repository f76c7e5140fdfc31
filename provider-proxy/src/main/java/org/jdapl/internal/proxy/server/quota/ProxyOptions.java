package org.jdapl.internal.proxy.server.quota;

import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The configuration of a proxy. The manual explains the options of {@code mpxyd.conf} that these values come from.
 *
 * @param settings defaults for the devices and CMs, which the settings of the proxy's process override
 */
public record ProxyOptions(
        Access access,
        Limits limits,
        int segmentBytes,
        boolean spins,
        boolean proxyIn,
        boolean logsCounters,
        Map<String, String> settings) {
    /** Who may connect. The setting {@code JDAPL_PROXY_SOCKET} overrides the path here. */
    public record Access(Optional<Path> socket, Set<PosixFilePermission> mode, Optional<String> group, int backlog) {}

    /** How many clients each user may have, and the limits for each client. */
    public record Limits(int clients, int objects, long pinnedBytes, long queueBytes, long transferBytes) {}
}
