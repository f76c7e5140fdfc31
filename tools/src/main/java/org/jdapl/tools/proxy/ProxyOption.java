package org.jdapl.tools.proxy;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.jdapl.tools.cli.Text;
import org.jspecify.annotations.Nullable;

/** The options of {@code mpxyd.conf} that have an effect. An option's name is its constant's name in lower case. */
enum ProxyOption {
    SOCKET_PATH,
    SOCKET_GROUP,
    SOCKET_MODE(0600L, 0, 0777),
    SCIF_LISTEN_QLEN(240L, 1, 65_535),
    MAX_CLIENTS(256L, 1, 1 << 20),
    CLIENT_MAX_OBJECTS(8192L, 1, 1 << 30),
    CLIENT_MAX_PINNED_MB(4096L, 1, 1 << 30),
    CLIENT_MAX_QUEUE_MB(512L, 1, 1 << 30),
    MAX_MESSAGE_MB(2048L, 1, 2048),
    BUFFER_SEGMENT_SIZE(131_072L, 1024, 8 << 20),
    MCM_OP_POLL(1L, 0, 1),
    MCM_PROXY_IN(1L, 0, 1),
    MCM_DEPTH(null, 1, 65_536),
    MCM_REQ_TIMEOUT_MS(null, 1, 3_600_000),
    MCM_REP_TIMEOUT_MS(null, 1, 3_600_000),
    MCM_RETRY_COUNT(null, 1, 30),
    LOG_LEVEL(0L, 0, Integer.MAX_VALUE),
    MCM_COUNTERS(0L, 0, 1);

    /**
     * The other options of C's mpxyd. They concern coprocessors, its bounce buffers and pull protocol, or running as a
     * daemon.
     */
    static final Set<String> IGNORED_C_OPTIONS = Set.of(
            "log_file",
            "lock_file",
            "scif_port_id",
            "mcm_affinity",
            "mcm_affinity_base_mic",
            "mcm_affinity_base_hca",
            "buffer_pool_mb",
            "buffer_pool_shared",
            "buffer_alignment",
            "buffer_inline_threshold",
            "proxy_tx_depth",
            "proxy_rx_depth",
            "mcm_rw_signal_rate",
            "mcm_rr_signal_rate",
            "mcm_rr_max_pending",
            "mcm_eager_completion",
            "mcm_perf_profile",
            "mcm_wr_max",
            "mcm_wc_max",
            "mcm_ib_inline",
            "mcm_mic0_mss",
            "mcm_mic1_mss");

    private final @Nullable Long defaultValue;

    private final boolean numeric;
    private final long min;
    private final long max;

    ProxyOption() {
        defaultValue = null;
        numeric = false;
        min = 0;
        max = 0;
    }

    ProxyOption(@Nullable Long defaultValue, long min, long max) {
        this.defaultValue = defaultValue;
        this.min = min;
        this.max = max;
        numeric = true;
    }

    static Optional<ProxyOption> named(String name) {
        return Arrays.stream(values())
                .filter(option -> option.toString().equals(name))
                .findAny();
    }

    /** Returns a string or a number, or nothing if the value is invalid for this option. */
    Optional<Object> parse(String value) {
        if (!numeric) {
            return Optional.<Object>of(value).filter(text -> !value.isEmpty());
        }
        try {
            boolean hexadecimal = value.regionMatches(true, 0, "0x", 0, 2) && this != SOCKET_MODE;
            long number = hexadecimal
                    ? Long.parseLong(value.substring(2), 16)
                    : Long.parseLong(value, this == SOCKET_MODE ? 8 : 10);
            return number >= min && number <= max ? Optional.of(number) : Optional.empty();
        } catch (NumberFormatException e) {
            return Optional.empty();
        }
    }

    @Nullable
    Long defaultValue() {
        return defaultValue;
    }

    String expected() {
        if (this == SOCKET_MODE) {
            return "permissions in octal, such as 0660";
        }
        return !numeric ? "given" : max == 1 ? "0 or 1" : "a whole number from " + min + " to " + max;
    }

    String show(Object value) {
        return this == SOCKET_MODE ? Text.format("%04o", value) : value.toString();
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
