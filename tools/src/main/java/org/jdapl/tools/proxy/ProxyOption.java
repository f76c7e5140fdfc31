package org.jdapl.tools.proxy;

import static org.jdapl.tools.proxy.OptionValue.BYTES;
import static org.jdapl.tools.proxy.OptionValue.COUNT;
import static org.jdapl.tools.proxy.OptionValue.FILE_MODE;
import static org.jdapl.tools.proxy.OptionValue.MASK;
import static org.jdapl.tools.proxy.OptionValue.MEBIBYTES;
import static org.jdapl.tools.proxy.OptionValue.MILLISECONDS;
import static org.jdapl.tools.proxy.OptionValue.NAME;
import static org.jdapl.tools.proxy.OptionValue.PATH;
import static org.jdapl.tools.proxy.OptionValue.SWITCH;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jdapl.internal.value.BadValueException;
import org.jdapl.internal.value.Values;
import org.jspecify.annotations.Nullable;

/** The options of {@code mpxyd.conf} that have an effect. An option's name is its constant's name in lower case. */
enum ProxyOption {
    SOCKET_PATH(PATH, null),
    SOCKET_GROUP(NAME, null),
    SOCKET_MODE(FILE_MODE, 0600L),
    SCIF_LISTEN_QLEN(COUNT, 240L, 1, 65_535),
    MAX_CLIENTS(COUNT, 256L, 1, 1 << 20),
    CLIENT_MAX_OBJECTS(COUNT, 8192L, 1, 1 << 30),
    CLIENT_MAX_PINNED_MB(MEBIBYTES, 4096L, 1, 1 << 30),
    CLIENT_MAX_QUEUE_MB(MEBIBYTES, 512L, 1, 1 << 30),
    MAX_MESSAGE_MB(MEBIBYTES, 2048L, 1, 2048),
    BUFFER_SEGMENT_SIZE(BYTES, 131_072L, 1024, 8 << 20),
    MCM_OP_POLL(SWITCH, 1L),
    MCM_PROXY_IN(SWITCH, 1L),
    MCM_DEPTH(COUNT, null, 1, 65_536),
    MCM_REQ_TIMEOUT_MS(MILLISECONDS, null, 1, Integer.MAX_VALUE),
    MCM_REP_TIMEOUT_MS(MILLISECONDS, null, 1, Integer.MAX_VALUE),
    MCM_RETRY_COUNT(COUNT, null, 1, 1000),
    LOG_LEVEL(MASK, 0L),
    MCM_COUNTERS(SWITCH, 0L);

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

    private static final Pattern REMARK = Pattern.compile("(.{1,40}) +[\\p{Alpha}(].*");

    final OptionValue kind;
    private final @Nullable Long defaultValue;
    private final long min;
    private final long max;

    ProxyOption(OptionValue kind, @Nullable Long defaultValue) {
        this(kind, defaultValue, 0, Long.MAX_VALUE);
    }

    ProxyOption(OptionValue kind, @Nullable Long defaultValue, long min, long max) {
        this.kind = kind;
        this.defaultValue = defaultValue;
        this.min = min;
        this.max = max;
    }

    static Optional<ProxyOption> named(String name) {
        return Arrays.stream(values())
                .filter(option -> option.toString().equals(name))
                .findAny();
    }

    /** Tells whether C's mpxyd has this option too, and so runs with any number for it, or with none. */
    boolean isFromC() {
        return switch (this) {
            case SOCKET_PATH, SOCKET_GROUP, SOCKET_MODE -> false;
            case MAX_CLIENTS, CLIENT_MAX_OBJECTS, CLIENT_MAX_PINNED_MB, CLIENT_MAX_QUEUE_MB -> false;
            default -> true;
        };
    }

    /** Returns a string, or a number that has been brought within the option's range, which is told to a consumer. */
    Object parse(String typed, Consumer<String> notices) {
        Object value = parseFirstWords(typed, notices);
        if (!(value instanceof Long number) || (number >= min && number <= max)) {
            return value;
        }
        // Whoever sets a limit of 0 may mean no limit, so it is not raised to 1.
        if (number < min && !isFromC()) {
            throw new BadValueException(typed, "at least " + min);
        }
        long capped = number < min ? min : max;
        notices.accept(this + " is " + Values.quoted(typed) + ", and is " + (number < min ? "raised to " : "capped at ")
                + capped);
        return capped;
    }

    /** C reads only the first word of a value, so its files may have a remark after that. */
    private Object parseFirstWords(String typed, Consumer<String> notices) {
        try {
            return kind.parse(typed);
        } catch (BadValueException e) {
            Matcher words = REMARK.matcher(typed);
            if (!isFromC() || !words.matches()) {
                throw e;
            }
            Object value = parseFirstWords(words.group(1), remark -> {});
            notices.accept(this + " is " + Values.quoted(typed) + ", and is read as " + value);
            return value;
        }
    }

    @Nullable
    Long defaultValue() {
        return defaultValue;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
