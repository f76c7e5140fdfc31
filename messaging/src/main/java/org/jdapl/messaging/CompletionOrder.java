package org.jdapl.messaging;

import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Publishes the outcomes of operations, and the calls of the listener, in the order in which they were decided. Only the
 * messenger's own thread runs the application's callbacks, so any other thread stops at the first item that has one. The
 * messenger's lock guards this class.
 */
final class CompletionOrder {
    private final Queue<Item> decided = new ArrayDeque<>();
    private final ListNode<MessengerFuture<?>> unfinished = new ListNode<>();
    private final CallbackWatchdog watchdog;

    /** Something that the application has to be told. */
    @FunctionalInterface
    interface Item {
        void publish();

        default boolean hasCallbacks() {
            return true;
        }
    }

    /** Who publishes. */
    enum Publisher {
        OWN_THREAD,
        WAITING_CALLER,
        /**
         * Completes only sends. If a send completed the receive that its caller has just posted, a callback that posts
         * the next receive would recurse once for each unexpected message.
         */
        SENDING_CALLER
    }

    CompletionOrder(CallbackWatchdog watchdog) {
        this.watchdog = watchdog;
    }

    /** Makes sure that a future ends with the messenger, whatever has become of the rest of its state. */
    void track(MessengerFuture<?> future) {
        unfinished.addLast(future.unfinished);
    }

    void add(Item item) {
        decided.add(item);
    }

    boolean isEmpty() {
        return decided.isEmpty();
    }

    boolean needsOwnThread() {
        Item next = decided.peek();
        return next != null && next.hasCallbacks();
    }

    /** Publishes what the publisher may, and tells whether a callback has run. */
    boolean publish(Publisher publisher) {
        boolean calledBack = false;
        for (Item item = decided.peek(); item != null; item = decided.peek()) {
            if (item.hasCallbacks()) {
                if (publisher != Publisher.OWN_THREAD) {
                    break;
                }
                calledBack = true;
                watchdog.publish(item);
            } else if (publisher != Publisher.SENDING_CALLER || item instanceof PendingSend) {
                item.publish();
            } else {
                break;
            }
            decided.remove();
            if (item instanceof MessengerFuture<?> future) {
                future.unfinished.unlink();
            }
        }
        return calledBack;
    }

    /** Ends every future. If this throws for lack of memory, it can be called again. */
    void failAll(MessagingException cause) {
        publish(Publisher.OWN_THREAD);
        for (MessengerFuture<?> future = unfinished.first(); future != null; future = unfinished.first()) {
            future.decide(cause);
            future.publish();
            future.unfinished.unlink();
        }
    }
}
