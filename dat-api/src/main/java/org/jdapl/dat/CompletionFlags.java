package org.jdapl.dat;

import java.util.Arrays;
import java.util.List;

/**
 * Flags that control how a posted operation is carried out and reported (C's completion flags). Combine flags with
 * {@link #with}, which allocates nothing.
 */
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

    /** No flags: the operation ends with a completion event. */
    public static final CompletionFlags DEFAULT = COMBINATIONS[0];

    /**
     * The request produces a completion event only if it fails. You can reuse the request's memory once a later request
     * of the same endpoint has completed, or once the peer has answered the request.
     *
     * <p>A suppressed request frees its slot in the request queue as soon as it finishes, so a full queue drains
     * without polling. To wait for a free slot, either retry a {@code tryPost} method, or post one request in every
     * {@link EndpointOptions#requestDepth} without this flag and wait for its event.
     *
     * <p>When a connection fails, Intel and Broadcom cards may report suppressed requests as flushed although they
     * succeeded. Those cards may also report the error of a later request on the oldest of these requests.
     */
    public static final CompletionFlags SUPPRESS = COMBINATIONS[SUPPRESS_BIT];

    /** The request starts only after the endpoint's earlier RDMA reads have completed. */
    public static final CompletionFlags FENCE = COMBINATIONS[FENCE_BIT];

    /**
     * The message wakes a peer that waits only for solicited messages ({@link EndpointOptions#solicitedWait}). This
     * flag applies to a send, and to an RDMA write with immediate data.
     */
    public static final CompletionFlags SOLICITED = COMBINATIONS[SOLICITED_BIT];

    /**
     * If the operation succeeds, its event is queued, but does not wake a waiting thread or trigger a notification
     * object. The endpoint must have the option {@link EndpointOptions#unsignalled}. This is the only flag that a
     * receive can have.
     *
     * <p>The word has another meaning in verbs: for an unsignalled request in that sense, use {@link #SUPPRESS}.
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
