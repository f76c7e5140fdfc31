package org.jdapl.internal.proxy.server.quota;

import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * How a proxy runs. The manual explains the options of {@code mpxyd.conf} that these come from.
 *
 * @param settings for the devices and handshakes, where the process has none
 */
public record ProxyOptions(
        Access access,
        Caps caps,
        int segmentBytes,
        boolean spins,
        boolean proxyIn,
        boolean logsCounters,
        Map<String, String> settings) {
    /** Who gets in. The setting for the socket comes before the path here. */
    public record Access(Optional<Path> socket, Set<PosixFilePermission> mode, Optional<String> group, int backlog) {}

    /** What each client may have, and how many clients each user. */
    public record Caps(int clients, int objects, long pinnedBytes, long queueBytes, long transferBytes) {}
}
