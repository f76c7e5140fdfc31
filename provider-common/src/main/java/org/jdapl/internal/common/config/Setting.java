package org.jdapl.internal.common.config;

import java.util.Locale;
import java.util.OptionalLong;

/**
 * The table of the providers' settings. Each constant is named after its environment variable, and has the setting's
 * type, default and range. {@link Settings} reads the values, and a test holds {@code docs/settings.md}, which explains
 * them, to this table.
 */
public enum Setting {
    JDAPL_JMX(number(1, 0, 1)),
    JDAPL_SCIF_DIR(text()),
    JDAPL_SPIN_MICROS(number(50, 0, Integer.MAX_VALUE)),
    DAPL_DBG_TYPE(number(3, 0, 0xffff_ffffL)),
    DAPL_IB_MTU(numberWithoutDefault(256, 4096)),

    DAPL_MCM_ALWAYS_PROXY(number(0, 0, Integer.MAX_VALUE)),
    DAPL_MCM_MFO(number(0, 0, Integer.MAX_VALUE)),
    JDAPL_PROXY_SOCKET(text()),
    JDAPL_PROXY_TIMEOUT_MS(number(60_000, 1, Integer.MAX_VALUE)),

    JDAPL_REG_METHODS(text()),
    JDAPL_ODP_IMPLICIT(number(1, 0, 1)),
    JDAPL_ODP_MAX_SIZE(size(256L << 20)),
    JDAPL_ODP_PREFETCH(number(0, 0, 1)),
    JDAPL_CHUNK_THRESHOLD(size(4L << 30)),
    JDAPL_CHUNK_SIZE(size(2L << 30)),
    JDAPL_CHUNK_BIND(number(0, 0, 1)),

    JDAPL_GID_INDEX(numberWithoutDefault(0, 255)),
    JDAPL_SUBNET_PREFIX(text()),
    DAPL_MAX_INLINE(number(64, 0, 4096)),
    DAPL_WR_MAX(number(65_536, 1, Integer.MAX_VALUE)),
    DAPL_ACK_TIMER(number(20, 0, 31)),
    /** C DAPL's default is 7, which Soft-RoCE takes to mean for ever. */
    DAPL_ACK_RETRY(number(6, 0, 7)),
    DAPL_RNR_TIMER(number(12, 0, 31)),
    DAPL_RNR_RETRY(number(7, 0, 7)),
    DAPL_IB_PKEY(number(0, 0, 0xffff)),
    DAPL_IB_SL(number(0, 0, 15)),
    DAPL_GLOBAL_ROUTING(number(0, 0, Integer.MAX_VALUE)),
    DAPL_HOP_LIMIT(number(255, 0, 255)),
    DAPL_TCLASS(number(0, 0, 255)),

    DAPL_SCM_NETDEV(text()),

    DAPL_CM_ARP_TIMEOUT_MS(number(4000, 1, Integer.MAX_VALUE)),
    DAPL_CM_ARP_RETRY_COUNT(number(15, 0, Integer.MAX_VALUE)),
    DAPL_CM_ROUTE_TIMEOUT_MS(number(4000, 1, Integer.MAX_VALUE)),
    DAPL_CM_ROUTE_RETRY_COUNT(number(15, 0, Integer.MAX_VALUE)),
    DAPL_CM_TOS(number(0, 0, 255)),

    DAPL_UCM_REP_TIME(number(100, 1, Integer.MAX_VALUE)),
    DAPL_UCM_RTU_TIME(number(100, 1, Integer.MAX_VALUE)),
    DAPL_UCM_DREP_TIME(number(100, 1, Integer.MAX_VALUE)),
    DAPL_UCM_RETRY(number(12, 1, 1000)),
    DAPL_UCM_DREQ_RETRY(number(4, 0, 1000)),
    DAPL_UCM_WAIT_TIME(number(60_000, 0, Integer.MAX_VALUE)),
    DAPL_UCM_QP_SIZE(number(500, 1, 65_536)),
    DAPL_NETWORK_NODES(number(32, 0, Integer.MAX_VALUE)),
    DAPL_NETWORK_PPN(number(32, 0, Integer.MAX_VALUE)),
    DAPL_NETWORK_PROCESS_NUM(numberWithoutDefault(0, Integer.MAX_VALUE)),
    /** The spelling is C DAPL's. */
    DAPL_NETWORK_TRESHOLD(number(1024, 0, Integer.MAX_VALUE));

    /** How a value is written. */
    public enum Type {
        /** A whole number as C reads it: decimal, hexadecimal after {@code 0x}, or octal after {@code 0}. */
        NUMBER,
        /** A decimal number of bytes, which may end in K, M, G or T for a power of 1024. */
        SIZE,
        /** Text that the reader of the setting interprets. */
        TEXT
    }

    private record Values(Type type, OptionalLong defaultValue, long min, long max) {}

    @SuppressWarnings("ImmutableEnumChecker") // The record holds only immutable values.
    private final Values values;

    Setting(Values values) {
        this.values = values;
    }

    public Type type() {
        return values.type();
    }

    /** Returns the default of a number or a size. It is empty where the reader works out the default. */
    public OptionalLong defaultValue() {
        return values.defaultValue();
    }

    public long min() {
        return values.min();
    }

    public long max() {
        return values.max();
    }

    /** Returns the name of the system property, such as {@code dapl.ucm.retry}. */
    public String property() {
        return name().toLowerCase(Locale.ROOT).replace('_', '.');
    }

    private static Values number(long defaultValue, long min, long max) {
        return new Values(Type.NUMBER, OptionalLong.of(defaultValue), min, max);
    }

    private static Values numberWithoutDefault(long min, long max) {
        return new Values(Type.NUMBER, OptionalLong.empty(), min, max);
    }

    private static Values size(long defaultValue) {
        return new Values(Type.SIZE, OptionalLong.of(defaultValue), 0, Long.MAX_VALUE);
    }

    private static Values text() {
        return new Values(Type.TEXT, OptionalLong.empty(), 0, 0);
    }
}
