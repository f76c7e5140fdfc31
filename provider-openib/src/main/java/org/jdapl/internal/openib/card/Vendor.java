package org.jdapl.internal.openib.card;

/** The makers of devices whose drivers have a quirk that no attribute reports. */
public enum Vendor {
    /** The drivers mlx4 and mlx5. */
    MELLANOX,

    /** The driver irdma. */
    INTEL,

    SOFT_ROCE,

    /** The kernel's software iWARP. */
    SIW,

    OTHER;

    /** The entries that mlx5's send queue has room for, if they have no more than an endpoint's default of segments. */
    private static final int MLX5_SEND_ENTRIES = 8192;

    static Vendor of(int id, boolean hasAtomics) {
        return switch (id) {
            case 0x2c9 -> MELLANOX;
            case 0x8086 -> INTEL;
            case 0x62_6d74 -> SIW;
            case 0xff_ffff -> SOFT_ROCE;
            // Soft-RoCE has no vendor under older kernels. Nor has mana, which unlike it has no atomics.
            case 0 -> hasAtomics ? SOFT_ROCE : OTHER;
            default -> OTHER;
        };
    }

    /** Before rdma-core 44, the library of irdma sends only the first segment of inline data. */
    public boolean inlinesSeveralSegments() {
        return this != INTEL;
    }

    /** Tells whether the iWARP driver gives an event's two read depths in each other's place. */
    public boolean swapsReadDepths(boolean inRequest) {
        return this == INTEL || (this == SIW && !inRequest);
    }

    /** Tells whether a CQ can be armed for solicited completions alone. siw then raises no event at all. */
    public boolean notifiesOfSolicited() {
        return this != SIW;
    }

    /** Tells whether a deregistration returns while the kernel still copies a peer's write on another CPU. */
    public boolean writesAfterDeregistration() {
        return this == SIW;
    }

    /** Tells whether the driver is known to post and to poll without a system call. */
    public boolean bypassesKernel() {
        return this == MELLANOX;
    }

    /**
     * Under older kernels mlx5 reports a send queue's blocks of 64 bytes, of which an entry takes four. That count is a
     * power of two, which mlx4's correct one is not.
     */
    boolean mayOverstate(int sendEntries) {
        return this == MELLANOX && sendEntries > MLX5_SEND_ENTRIES && Integer.bitCount(sendEntries) == 1;
    }
}
