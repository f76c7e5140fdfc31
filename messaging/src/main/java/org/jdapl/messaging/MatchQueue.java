package org.jdapl.messaging;

import java.util.Comparator;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The receives, the unexpected messages and the arrivals of one pattern: a sender or any, and a tag or any. A message
 * fits four patterns, so matching looks at the heads of four queues and never searches.
 */
final class MatchQueue {
    /** Stands for any tag, and equals none. */
    static final long ANY_TAG = Long.MAX_VALUE;

    /** The sender and the tag of a queue. If {@code peer} is null, any sender fits. */
    static final class Pattern implements Comparable<Pattern> {
        private static final Comparator<Pattern> ORDER = Comparator.<Pattern>comparingLong(pattern -> pattern.tag)
                .thenComparing(pattern -> Objects.requireNonNullElse(pattern.peer, ""));

        final @Nullable String peer;
        final long tag;

        Pattern(@Nullable String peer, long tag) {
            this.peer = peer;
            this.tag = tag;
        }

        boolean is(@Nullable String otherPeer, long otherTag) {
            return tag == otherTag && Objects.equals(peer, otherPeer);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Pattern that && is(that.peer, that.tag);
        }

        @Override
        public int hashCode() {
            return Objects.hashCode(peer) * 0x9e37_79b9 + Long.hashCode(tag);
        }

        /** Keeps a hash table fast even if peers choose names and tags that collide. */
        @Override
        public int compareTo(Pattern other) {
            return ORDER.compare(this, other);
        }
    }

    final Pattern pattern;

    /** For one sender and one tag, the four queues that such a message fits, narrowest first. Otherwise it is empty. */
    MatchQueue[] scopes = {};

    final ListNode<PostedReceive> receives = new ListNode<>();
    final ListNode<UnexpectedMessages.Entry> messages = new ListNode<>();
    int receiveCount;

    /** How many arrivals have claimed one of the receives. A claim is on the queue, not on a particular receive. */
    int claimCount;

    /** How many things refer to this queue. See {@link MatchIndex}. */
    int references;

    /** Links a queue for one sender and one tag into {@link #narrower} of that sender's queue for any tag. */
    final ListNode<MatchQueue> sibling = new ListNode<>(this);

    // Most queues never need these lists.
    private @Nullable ListNode<Arrival> claims;
    private @Nullable ListNode<Arrival> waiters;
    private @Nullable ListNode<MatchQueue> narrower;

    /** For one sender's queue for any tag, the number of receives that name this sender. */
    int namedReceives;

    MatchQueue(Pattern pattern) {
        this.pattern = pattern;
    }

    boolean hasUnclaimedReceive() {
        return receiveCount > claimCount;
    }

    boolean hasWaiters() {
        return waiters != null && waiters.isLinked();
    }

    ListNode<Arrival> claims() {
        if (claims == null) {
            claims = new ListNode<>();
        }
        return claims;
    }

    ListNode<Arrival> waiters() {
        if (waiters == null) {
            waiters = new ListNode<>();
        }
        return waiters;
    }

    ListNode<MatchQueue> narrower() {
        if (narrower == null) {
            narrower = new ListNode<>();
        }
        return narrower;
    }
}
