package org.jdapl.messaging;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jdapl.dat.DatException;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.ReturnType;
import org.jspecify.annotations.Nullable;

/**
 * Sends tagged messages to any number of peers over one datagram (UD) endpoint. Each peer receives its messages exactly
 * once and in order.
 *
 * <p>A messenger is thread-safe, and calls take effect in the order in which they were made. Its futures fail with a
 * {@link MessagingException}. They complete on the messenger's own thread, so a dependent action must not block: no
 * messages are sent or received while it runs. Closing the adapter closes the messenger.
 */
public final class Messenger implements AutoCloseable {
    /** The longest message that any messenger accepts: 1 GiB. */
    public static final int MAX_MESSAGE_SIZE = 1 << 30;

    private final String name;
    private final MessengerOptions options;
    private final MessengerLoop loop;
    private final SendPermits sendPermits;

    private Messenger(InterfaceAdapter adapter, String name, MessengerOptions options) {
        this.name = MessengerNames.checked(name);
        this.options = options;
        sendPermits = new SendPermits(options.maxPendingSends());
        loop = new MessengerLoop(adapter, name, options);
        loop.start();
    }

    /** Opens a messenger with default options. */
    public static Messenger open(InterfaceAdapter adapter, String name) {
        return open(adapter, name, MessengerOptions.builder().build());
    }

    /**
     * Opens a messenger on an adapter that has {@link org.jdapl.dat.Capability#DATAGRAMS}.
     *
     * @param name the name under which peers learn this messenger: 1 to 128 bytes of UTF-8, with no control characters.
     *     Messengers that share a peer must have different names, or that peer would treat each as a restart of the
     *     other.
     */
    public static Messenger open(InterfaceAdapter adapter, String name, MessengerOptions options) {
        return new Messenger(adapter, name, options);
    }

    /** Returns this messenger's name. A messenger can send to itself under this name. */
    public String name() {
        return name;
    }

    /** Returns the options that this messenger was opened with. */
    public MessengerOptions options() {
        return options;
    }

    /** Returns the contact at which peers reach this messenger. */
    public Contact contact() {
        return loop.contact;
    }

    /**
     * Adds a peer, or changes its contact. A change of contact fails the peer's pending sends. The name need not be the
     * one that the peer gave itself. A contact has only one name: if it is already in the table, it is renamed, and the
     * receives for the old name fail. This call sends nothing to the new contact.
     *
     * @throws DatException {@code INVALID_PARAMETER} if either the name or the contact is this messenger's own, but not
     *     both
     */
    public void setPeer(String peer, Contact contact) {
        boolean ownName = MessengerNames.checked(peer).equals(name);
        if (ownName != contact.identity().equals(contact().identity())) {
            throw new DatException(
                    ReturnType.INVALID_PARAMETER,
                    "cannot set " + peer + " to " + contact + ": this messenger is " + this);
        }
        if (!ownName) {
            loop.submitOrThrow(() -> loop.peers.set(peer, contact));
        }
    }

    /**
     * Removes a peer, if it is in the table, and notifies it. Sends and pings to the peer fail, and so do receives that
     * name it.
     */
    public void removePeer(String peer) {
        Objects.requireNonNull(peer, "peer");
        loop.submitOrThrow(() -> loop.peers.remove(peer));
    }

    /**
     * Drops a peer's unexpected messages: those that have arrived but match no receive. The peer need not be in the
     * table.
     */
    public void discardUnexpected(String peer) {
        Objects.requireNonNull(peer, "peer");
        loop.submitOrThrow(() -> loop.matcher.discard(peer));
    }

    /**
     * Returns the peer table, without this messenger. The call waits for this messenger's thread, so do not make it on
     * another messenger's thread. It returns the table as it is, ahead of earlier calls, on this messenger's own
     * thread, after an interrupt, and if a callback holds that thread up for five seconds.
     */
    public Map<String, Contact> peers() {
        return loop.query(loop.peers::snapshot);
    }

    /**
     * Sends the bytes between the position and the limit of each buffer as one message. The call does not block, and
     * does not change the buffers' positions. Do not modify the bytes until the future completes, which happens when
     * the peer has the whole message. Cancelling the future does not stop the send. A send that fails as
     * {@code TOO_MANY_SENDS} or {@code TOO_LARGE}, or because a buffer cannot be read, does not affect other sends. A
     * buffer of a confined {@code Arena} is copied during the call.
     *
     * @throws DatException {@code LENGTH_ERROR} if the message is longer than {@link #MAX_MESSAGE_SIZE}
     */
    public CompletableFuture<Void> send(String peer, int tag, ByteBuffer... buffers) {
        Objects.requireNonNull(peer, "peer");
        PendingSend message = new PendingSend(tag, buffers, () -> sendPermits.release(peer));
        message.copyUnlessAccessibleBy(loop.outsider);
        MessagingException unreadable = message.readFailure();
        if (unreadable != null) {
            return CompletableFuture.failedFuture(unreadable);
        }
        if (!sendPermits.tryAcquire(peer)) {
            return CompletableFuture.failedFuture(new MessagingException(
                    MessagingException.Reason.TOO_MANY_SENDS,
                    this + " has " + options.maxPendingSends() + " sends to " + peer
                            + " pending (maxPendingSends); wait for some to complete"));
        }
        loop.submit(() -> loop.peers.send(peer, message), message::complete);
        return message.future;
    }

    /**
     * Receives the next message with a tag from any peer. Receives that match the same message are served in order.
     *
     * <p>Cancelling the future, or letting it time out by {@link CompletableFuture#orTimeout}, loses no message. If the
     * caller merely stops waiting, or puts the timeout on a dependent future, the receive stays posted and still takes
     * a message. A message longer than one datagram is matched to a receive when its transfer starts.
     */
    public CompletableFuture<Message> receive(int tag) {
        return post(null, tag);
    }

    /**
     * Receives the next message with a tag from one peer. The receive fails if that peer is lost first. If the name is
     * not in the table, for example because a learnt peer has left, the receive waits for a peer of that name to make
     * contact.
     */
    public CompletableFuture<Message> receive(String peer, int tag) {
        return post(MessengerNames.checked(peer), tag);
    }

    /** Measures the round-trip time to a peer. The peer's messenger answers however many messages are waiting. */
    public CompletableFuture<Duration> ping(String peer, Duration timeout) {
        Objects.requireNonNull(peer, "peer");
        PendingPing ping = new PendingPing(
                MessengerOptions.inRange("the timeout", timeout, Duration.ofNanos(1), Duration.ofDays(1)));
        loop.submit(() -> loop.peers.ping(peer, ping), ping.future::completeExceptionally);
        return ping.future;
    }

    /** Returns all counters, even after the messenger is closed. The call waits as {@link #peers} does. */
    public Map<MessengerCounter, Long> counters() {
        return loop.query(loop.counters::snapshot);
    }

    /**
     * Closes this messenger and fails all pending operations, so wait for your sends first. The call notifies the peers
     * and waits up to a second for their replies, unless it is made on a messenger's thread. After an interrupt,
     * or five seconds in all, the call returns and the close goes on in the background. A second close does nothing.
     */
    @Override
    public void close() {
        loop.close();
    }

    @Override
    public String toString() {
        return name + " at " + contact();
    }

    private CompletableFuture<Message> post(@Nullable String peer, int tag) {
        TagMatcher.Receive receive = new TagMatcher.Receive(peer, tag, new CompletableFuture<>());
        loop.submit(() -> loop.peers.receive(receive), receive.future()::completeExceptionally);
        return receive.future();
    }
}
