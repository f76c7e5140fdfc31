package org.jdapl.dat;

import java.util.Arrays;
import java.util.List;

/** How an operation is carried out and reported (C's completion flags). Combining flags allocates nothing. */
public final class CompletionFlags {
    private static final List<String> NAMES = List.of("SUPPRESS", "FENCE", "SOLICITED", "UNSIGNALLED");
    private static final int SUPPRESS_BIT = 1;
    private static final int FENCE_BIT = 2;
    private static final int SOLICITED_BIT = 4;
    private static final int UNSIGNALLED_BIT = 8;
    private static final CompletionFlags[] COMBINATIONS = new CompletionFlags[1 << NAMES.size()];

    static {
        Arrays.setAll(COMBINATIONS, CompletionFlags::new);
    }

    /** The operation ends with a completion event. */
    public static final CompletionFlags DEFAULT = COMBINATIONS[0];

    /**
     * The request has an event only if it fails. Its memory can be reused once a later request of the endpoint has
     * completed, or the peer has answered the request. The request counts against the queue's depth only until it
     * finishes, so a full queue drains without polling. To wait for room, either retry a {@code tryPost}, or leave one
     * request in every {@code requestDepth} unsuppressed and wait for its event.
     *
     * <p>When a connection fails, cards of Intel and Broadcom may report suppressed requests that succeeded as flushed,
     * and give the oldest of them the error of a later request.
     */
    public static final CompletionFlags SUPPRESS = COMBINATIONS[SUPPRESS_BIT];

    /** The request starts only after the endpoint's earlier RDMA reads have completed. */
    public static final CompletionFlags FENCE = COMBINATIONS[FENCE_BIT];

    /** The send, or write with immediate data, wakes a peer that has chosen {@link EndpointOptions#solicitedWait}. */
    public static final CompletionFlags SOLICITED = COMBINATIONS[SOLICITED_BIT];

    /**
     * The event of a success is queued, but ends no wait and triggers no notification object. It needs {@link
     * EndpointOptions#unsignalled}, and is the only flag for a receive. What verbs calls unsignalled is {@link #SUPPRESS}.
     */
    public static final CompletionFlags UNSIGNALLED = COMBINATIONS[UNSIGNALLED_BIT];

    private final int bits;

    private CompletionFlags(int bits) {
        this.bits = bits;
    }

    /** Returns these flags together with others, as C's {@code |} does. */
    public CompletionFlags with(CompletionFlags others) {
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

    /** Tells whether these flags include {@link #SOLICITED}. */
    public boolean isSolicited() {
        return (bits & SOLICITED_BIT) != 0;
    }

    /** Tells whether these flags include {@link #UNSIGNALLED}. */
    public boolean isUnsignalled() {
        return (bits & UNSIGNALLED_BIT) != 0;
    }

    @Override
    public String toString() {
        List<String> set = NAMES.stream()
                .filter(name -> (bits & (1 << NAMES.indexOf(name))) != 0)
                .toList();
        return set.isEmpty() ? "DEFAULT" : String.join(" and ", set);
    }
}
