package org.jdapl.messaging;

/** Work that any thread can hand to a {@link MessengerLoop}. */
@FunctionalInterface
interface LoopCommand {
    /** Runs under the messenger's lock. */
    void run();

    /** Runs instead of {@link #run} once the messenger is closed. */
    default void abort(MessagingException cause) {}
}
