package org.jdapl.internal.nio.move;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jdapl.internal.channel.endpoint.ConnectionLimits;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.value.BadValueException;

/**
 * The provider's settings, checked against each other.
 *
 * @param sharesDirectory whether {@code scif0} reaches beyond this network namespace
 * @param thresholdBytes the traffic after which a client makes its offer
 */
record NioSettings(
        Optional<String> localEntry,
        Optional<String> remoteEntry,
        List<Subnet> subnets,
        boolean sharesDirectory,
        long thresholdBytes,
        long holdNanos,
        ConnectionLimits limits,
        boolean printsSummary) {
    private static final String DEFAULT_LOCAL_ENTRY = "ofa-v2-scif0-m";
    private static final int LEAST_THRESHOLD_CALLS = 16;
    private static final int BYTES_PER_CALL = 4 << 10;

    /** About as long as the kernel keeps trying to deliver for a closed socket. */
    private static final long LINGER_NANOS = TimeUnit.MINUTES.toNanos(2);

    /** Throws a {@code DatException} that names the first bad setting. */
    static NioSettings of(Settings settings) {
        Optional<String> remote = unlessNone(settings.text(Setting.JDAPL_NIO_ENTRY));
        boolean sharesDirectory = settings.path(Setting.JDAPL_SCIF_DIR).isPresent();
        List<Subnet> subnets;
        try {
            subnets = Subnet.parseAll(settings.text(Setting.JDAPL_NIO_SUBNETS).orElse(""));
        } catch (BadValueException e) {
            throw settings.invalid(Setting.JDAPL_NIO_SUBNETS, e.expected());
        }
        if (remote.isPresent() && subnets.isEmpty()) {
            throw settings.invalid(
                    Setting.JDAPL_NIO_SUBNETS,
                    "the subnets to trust, such as 192.0.2.0/24 or 2001:db8::/64, because JDAPL_NIO_ENTRY is set");
        }
        if (!subnets.isEmpty() && settings.text(Setting.JDAPL_NIO_ENTRY).isEmpty() && !sharesDirectory) {
            throw settings.invalid(
                    Setting.JDAPL_NIO_ENTRY, "a cma entry of dat.conf, because JDAPL_NIO_SUBNETS is set");
        }
        int ringSize = (int) settings.bytes(Setting.JDAPL_NIO_RING_SIZE);
        if (Integer.bitCount(ringSize) != 1) {
            throw settings.invalid(Setting.JDAPL_NIO_RING_SIZE, "a power of two, such as 256K");
        }
        return new NioSettings(
                unlessNone(settings.text(Setting.JDAPL_NIO_LOCAL_ENTRY).or(() -> Optional.of(DEFAULT_LOCAL_ENTRY))),
                remote,
                subnets,
                sharesDirectory,
                settings.bytes(Setting.JDAPL_NIO_THRESHOLD),
                TimeUnit.MILLISECONDS.toNanos(settings.number(Setting.JDAPL_NIO_HOLD_MS)),
                new ConnectionLimits(
                        ringSize, !settings.overridesDefault(Setting.JDAPL_NIO_RING_SIZE), 0, LINGER_NANOS),
                settings.isOn(Setting.JDAPL_NIO_SUMMARY));
    }

    /** Returns the number of reads and writes that count as much as {@link #thresholdBytes}. */
    long thresholdCalls() {
        return Math.max(LEAST_THRESHOLD_CALLS, thresholdBytes / BYTES_PER_CALL);
    }

    private static Optional<String> unlessNone(Optional<String> entry) {
        return entry.filter(name -> !name.equalsIgnoreCase("none"));
    }
}
