package org.jdapl.messaging;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds the {@link MatchQueue} of a pattern. A queue exists only while something refers to it. */
final class MatchIndex {
    // The places in MatchQueue.scopes
    static final int SCOPES = 4;
    static final int SENDER_SCOPE = 1;

    /** The newest queues outlive their last use, or each message of an exchange would create its queues again. */
    private final @Nullable MatchQueue[] recent = new MatchQueue[256];

    private final Map<MatchQueue.Pattern, MatchQueue> queues = new HashMap<>();
    private int nextRecent;
    private @Nullable MatchQueue last;

    @Nullable
    MatchQueue find(@Nullable String peer, long tag) {
        MatchQueue queue = last;
        if (queue != null && queue.references > 0 && queue.pattern.is(peer, tag)) {
            return queue;
        }
        return queues.get(new MatchQueue.Pattern(peer, tag));
    }

    /** Returns a queue, with a reference that the caller must release. */
    MatchQueue acquire(@Nullable String peer, long tag) {
        MatchQueue queue = find(peer, tag);
        if (queue == null) {
            queue = create(peer, tag);
        }
        if (queue != last) {
            last = queue;
        }
        queue.references++;
        return queue;
    }

    void release(MatchQueue queue) {
        if (--queue.references == 0) {
            queues.remove(queue.pattern);
            queue.sibling.unlink();
            for (int scope = 1; scope < queue.scopes.length; scope++) {
                release(queue.scopes[scope]);
            }
        }
    }

    List<MatchQueue> all() {
        return List.copyOf(queues.values());
    }

    private MatchQueue create(@Nullable String peer, long tag) {
        MatchQueue queue = new MatchQueue(new MatchQueue.Pattern(peer, tag));
        if (peer != null && tag != MatchQueue.ANY_TAG) {
            queue.scopes = new MatchQueue[] {
                queue, acquire(peer, MatchQueue.ANY_TAG), acquire(null, tag), acquire(null, MatchQueue.ANY_TAG)
            };
            queue.scopes[SENDER_SCOPE].narrower().addLast(queue.sibling);
        }
        queues.put(queue.pattern, queue);
        queue.references = 1;
        MatchQueue evicted = recent[nextRecent];
        recent[nextRecent] = queue;
        nextRecent = (nextRecent + 1) % recent.length;
        if (evicted != null) {
            release(evicted);
        }
        return queue;
    }
}
