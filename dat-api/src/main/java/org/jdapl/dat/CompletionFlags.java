package org.jdapl.dat;

/** How a request is carried out and reported (C's completion flags). Combining flags allocates nothing. */
public final class CompletionFlags {
    private static final int SUPPRESS_BIT = 1;
    private static final int FENCE_BIT = 2;
    private static final CompletionFlags[] COMBINATIONS = {
        new CompletionFlags(0), new CompletionFlags(1), new CompletionFlags(2), new CompletionFlags(3)
    };

    /** The request ends with a completion event. */
    public static final CompletionFlags DEFAULT = COMBINATIONS[0];

    /**
     * The request has an event only if it fails. Its memory is free again once a later request of the endpoint has
     * completed, or the peer has answered it.
     */
    public static final CompletionFlags SUPPRESS = COMBINATIONS[SUPPRESS_BIT];

    /** The request starts only after the endpoint's earlier RDMA reads have completed. */
    public static final CompletionFlags FENCE = COMBINATIONS[FENCE_BIT];

    private final int bits;

    private CompletionFlags(int bits) {
        this.bits = bits;
    }

    /** Returns these flags together with others. */
    public CompletionFlags and(CompletionFlags others) {
        return COMBINATIONS[bits | others.bits];
    }

    /** Tells whether these flags include {@link #SUPPRESS}. */
    public boolean isSuppressed() {
        return (bits & SUPPRESS_BIT) != 0;
    }

    /** Tells whether these flags include {@link #FENCE}. */
    public boolean isFenced() {
        return (bits & FENCE_BIT) != 0;
    }

    @Override
    public String toString() {
        if (isSuppressed()) {
            return isFenced() ? "SUPPRESS and FENCE" : "SUPPRESS";
        }
        return isFenced() ? "FENCE" : "DEFAULT";
    }
}
