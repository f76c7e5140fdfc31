package org.jdapl.internal.common.config;

import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jdapl.internal.value.BadValueException;
import org.jdapl.internal.value.Values;

/**
 * The table of the providers' settings. Each constant is named after its environment variable, and has the setting's
 * type, default and range. {@link Settings} reads the values, and a test holds {@code docs/reference/settings.md}, which explains
 * them, to this table.
 */
public enum Setting {
    JDAPL_JMX(onOff(true)),
    JDAPL_SCIF_DIR(unparsed(Type.PATH)),
    JDAPL_SPIN_MICROS(duration(Type.MICROSECONDS, 50, 0)),
    DAPL_DBG_TYPE(new Rule(Type.MASK, OptionalLong.of(3), 0, 0xffff_ffffL)),
    DAPL_IB_MTU(new Rule(Type.SIZE, OptionalLong.empty(), 256, 4096)),

    DAPL_MCM_ALWAYS_PROXY(onOff(false)),
    DAPL_MCM_MFO(onOff(false)),
    JDAPL_PROXY_SOCKET(unparsed(Type.PATH)),
    JDAPL_PROXY_TIMEOUT_MS(duration(Type.MILLISECONDS, 60_000, 1)),

    JDAPL_REG_METHODS(unparsed(Type.TEXT)),
    JDAPL_ODP_IMPLICIT(onOff(true)),
    JDAPL_ODP_MAX_SIZE(size(256L << 20)),
    JDAPL_ODP_PREFETCH(onOff(false)),
    JDAPL_CHUNK_THRESHOLD(size(4L << 30)),
    JDAPL_CHUNK_SIZE(size(2L << 30)),
    JDAPL_CHUNK_BIND(onOff(false)),
    JDAPL_NUMA_NODE(unparsed(Type.TEXT)),

    JDAPL_CRITICAL_CALLS(onOff(true)),
    JDAPL_SCATTER_TO_CQE(onOff(true)),
    JDAPL_GID_INDEX(numberWithoutDefault(0, 255)),
    JDAPL_GID_INTERFACE(unparsed(Type.TEXT)),
    JDAPL_SUBNET_PREFIX(unparsed(Type.TEXT)),
    DAPL_MAX_INLINE(new Rule(Type.SIZE, OptionalLong.of(64), 0, 4096)),
    DAPL_WR_MAX(number(65_536, 1, Integer.MAX_VALUE)),
    DAPL_ACK_TIMER(numberWithoutDefault(0, 31)),
    /** C DAPL's default is 7, which Soft-RoCE takes to mean for ever. */
    DAPL_ACK_RETRY(number(6, 0, 7)),
    DAPL_RNR_TIMER(number(12, 0, 31)),
    DAPL_RNR_RETRY(number(7, 0, 7)),
    DAPL_IB_PKEY(number(0, 0, 0xffff)),
    DAPL_IB_SL(number(0, 0, 15)),
    DAPL_GLOBAL_ROUTING(onOff(false)),
    DAPL_HOP_LIMIT(number(255, 0, 255)),
    DAPL_TCLASS(number(0, 0, 255)),

    JDAPL_NIO_LOCAL_ENTRY(unparsed(Type.TEXT)),
    JDAPL_NIO_ENTRY(unparsed(Type.TEXT)),
    JDAPL_NIO_SUBNETS(unparsed(Type.TEXT)),
    JDAPL_NIO_THRESHOLD(size(64 << 10)),
    JDAPL_NIO_HOLD_MS(duration(Type.MILLISECONDS, 0, 0)),
    JDAPL_NIO_RING_SIZE(new Rule(Type.SIZE, OptionalLong.of(1 << 20), 4 << 10, 256 << 20)),
    JDAPL_NIO_SUMMARY(onOff(false)),

    DAPL_SCM_NETDEV(unparsed(Type.TEXT)),

    DAPL_CM_ARP_TIMEOUT_MS(duration(Type.MILLISECONDS, 4000, 1)),
    DAPL_CM_ARP_RETRY_COUNT(number(15, 0, Integer.MAX_VALUE)),
    DAPL_CM_ROUTE_TIMEOUT_MS(duration(Type.MILLISECONDS, 4000, 1)),
    DAPL_CM_ROUTE_RETRY_COUNT(number(15, 0, Integer.MAX_VALUE)),
    DAPL_CM_TOS(number(0, 0, 255)),

    DAPL_UCM_REP_TIME(duration(Type.MILLISECONDS, 100, 1)),
    DAPL_UCM_RTU_TIME(duration(Type.MILLISECONDS, 100, 1)),
    DAPL_UCM_DREP_TIME(duration(Type.MILLISECONDS, 100, 1)),
    DAPL_UCM_RETRY(number(12, 0, 1000)),
    DAPL_UCM_DREQ_RETRY(number(4, 0, 1000)),
    DAPL_UCM_WAIT_TIME(duration(Type.MILLISECONDS, 60_000, 0)),
    DAPL_UCM_QP_SIZE(number(500, 1, 65_536)),
    DAPL_NETWORK_NODES(number(32, 0, Integer.MAX_VALUE)),
    DAPL_NETWORK_PPN(number(32, 0, Integer.MAX_VALUE)),
    DAPL_NETWORK_PROCESS_NUM(numberWithoutDefault(0, Integer.MAX_VALUE)),
    /** The spelling is C DAPL's. */
    DAPL_NETWORK_TRESHOLD(number(1024, 0, Integer.MAX_VALUE));

    /** How a value is written. */
    public enum Type {
        SWITCH,
        /** A whole number, which as in C is octal after a 0. */
        NUMBER,
        MASK,
        SIZE,
        /** A duration, which is read as milliseconds. */
        MILLISECONDS,
        MICROSECONDS,
        PATH,
        /** Text that the reader of the setting interprets. */
        TEXT
    }

    private record Rule(Type type, OptionalLong defaultValue, long min, long max) {}

    private static final Map<String, Setting> BY_NAME =
            Stream.of(values()).collect(Collectors.toUnmodifiableMap(Setting::name, setting -> setting));

    @SuppressWarnings("ImmutableEnumChecker") // The record holds only immutable values.
    private final Rule rule;

    Setting(Rule rule) {
        this.rule = rule;
    }

    public Type type() {
        return rule.type();
    }

    /** Returns the default of a number or a size. It is empty where the reader works out the default. */
    public OptionalLong defaultValue() {
        return rule.defaultValue();
    }

    public long min() {
        return rule.min();
    }

    public long max() {
        return rule.max();
    }

    /** Returns the name of the system property, such as {@code dapl.ucm.retry}. */
    public String property() {
        return name().toLowerCase(Locale.ROOT).replace('_', '.');
    }

    static Optional<Setting> named(String name) {
        return Optional.ofNullable(BY_NAME.get(name));
    }

    boolean isNumeric() {
        return type() != Type.PATH && type() != Type.TEXT;
    }

    /**
     * Reads a numeric value. C DAPL checks no range, so a value for one of its settings may be out of range.
     *
     * @throws BadValueException if the value is not understood, or cannot be used
     */
    long parse(String typed) {
        boolean fromC = name().startsWith("DAPL_");
        String text = type() == Type.SIZE && !fromC ? typed : Values.asInC(typed);
        long value =
                switch (type()) {
                    case SWITCH -> Values.isOn(text) ? 1 : 0;
                    case MASK -> Integer.toUnsignedLong(Values.mask(text));
                    case SIZE -> Values.isNegative(text) ? Values.number(text) : Values.size(text);
                    case MILLISECONDS -> count(text, TimeUnit.MILLISECONDS);
                    case MICROSECONDS -> count(text, TimeUnit.MICROSECONDS);
                    default -> Values.number(text);
                };
        // C cannot connect with a queue of no entries either.
        boolean isTolerated = fromC && (this != DAPL_UCM_QP_SIZE || value >= min());
        if (!isTolerated && (value < min() || value > max())) {
            throw new BadValueException(typed, range());
        }
        return value;
    }

    /** Returns the value to use, which is capped, or nothing if the value is so small that the default is better. */
    OptionalLong fit(long value) {
        if (value < min()) {
            return OptionalLong.empty();
        }
        long capped = Math.min(value, max());
        return OptionalLong.of(this == DAPL_IB_MTU ? Long.highestOneBit(capped) : capped);
    }

    String range() {
        String range = "from " + min() + " to " + max();
        return switch (type()) {
            case SIZE -> this == DAPL_IB_MTU ? "256, 512, 1024, 2048 or 4096" : "a size " + range;
            case MILLISECONDS, MICROSECONDS -> range + " " + type().name().toLowerCase(Locale.ROOT);
            default -> "a whole number " + range;
        };
    }

    private static long count(String text, TimeUnit unit) {
        return Values.isNegative(text) ? Values.number(text) : Values.durationIn(text, unit);
    }

    private static Rule onOff(boolean defaultValue) {
        return new Rule(Type.SWITCH, OptionalLong.of(defaultValue ? 1 : 0), 0, 1);
    }

    private static Rule duration(Type unit, long defaultValue, long min) {
        return new Rule(unit, OptionalLong.of(defaultValue), min, Integer.MAX_VALUE);
    }

    private static Rule number(long defaultValue, long min, long max) {
        return new Rule(Type.NUMBER, OptionalLong.of(defaultValue), min, max);
    }

    private static Rule numberWithoutDefault(long min, long max) {
        return new Rule(Type.NUMBER, OptionalLong.empty(), min, max);
    }

    private static Rule size(long defaultValue) {
        return new Rule(Type.SIZE, OptionalLong.of(defaultValue), 0, Long.MAX_VALUE);
    }

    private static Rule unparsed(Type type) {
        return new Rule(type, OptionalLong.empty(), 0, 0);
    }
}
