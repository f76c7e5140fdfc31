package org.jdapl.messaging;

import org.jspecify.annotations.Nullable;

/** A receive. */
final class PostedReceive extends MessengerFuture<Message> {
    /** If this is null, any sender fits. */
    final @Nullable String peer;

    /** A tag, or {@link MatchQueue#ANY_TAG}. */
    final long tag;

    // These describe the receive while it is posted.
    final ListNode<PostedReceive> node = new ListNode<>(this);

    @Nullable
    MatchQueue queue;

    long order;

    PostedReceive(MessengerLoop loop, @Nullable String peer, long tag) {
        super(loop);
        this.peer = peer;
        this.tag = tag;
    }

    @Override
    void begin() {
        if (isDecided()) {
            unfinished.unlink();
        } else if (loop.matcher.post(this) && peer != null) {
            loop.peers.await(peer);
        }
    }

    @Override
    void onWithdrawn() {
        loop.submit(() -> {
            loop.matcher.withdraw(this);
            unfinished.unlink();
        });
    }
}
