package org.jdapl.messaging;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jdapl.dat.DatException;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.ReturnType;

/**
 * Sends tagged messages to any number of peers over one datagram (UD) endpoint. Each peer receives its messages exactly
 * once and in order.
 *
 * <p>A messenger is thread-safe, and calls take effect in the order in which they were made. Its futures fail with a
 * {@link MessagingException}. A thread that sends, or that waits in {@code join} or {@code get} of such a future, does the
 * messenger's work itself. Dependent actions run on the messenger's own thread, and must not block: no messages are sent
 * or received while one runs. Closing the adapter closes the messenger.
 */
public final class Messenger implements AutoCloseable {
    /** The longest message that any messenger accepts: 1 GiB. */
    public static final int MAX_MESSAGE_SIZE = 1 << 30;

    /** How long a call waits for the messenger's thread. */
    private static final long PATIENCE_MILLIS = 5000;

    /** An interrupted close waits this much longer, so that the peers are told before the caller closes the adapter. */
    private static final long GRACE_MILLIS = 100;

    private static final int MAX_PORT = 0xffff;

    private final String name;
    private final MessengerOptions options;
    private final MessengerLoop loop;
    private final Thread outsider = MessengerThreads.outsider();

    private Messenger(InterfaceAdapter adapter, String name, MessengerOptions options) {
        this.name = MessengerNames.checked(name);
        this.options = options;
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

    /** Returns the contact of this messenger's endpoint, which differs each time that a messenger opens. */
    public Contact contact() {
        return loop.contact;
    }

    /**
     * Returns the random number that tells this messenger from earlier and later ones of the same name. Its peers see it as
     * {@link Message#senderIncarnation}.
     */
    public long incarnation() {
        return loop.openParams.incarnation();
    }

    /**
     * Listens on a port until this messenger closes, and returns the host and the port as a contact. Unlike {@link #contact},
     * that contact survives a restart. Peers that use it need the same connection manager as this messenger.
     *
     * @param port from 1 to 65535, or 0 for any free one. It is a connection qualifier, like the port of a channel
     * @throws DatException {@code CONN_QUAL_IN_USE} if something listens there already, or {@code MODEL_NOT_SUPPORTED}
     *     without {@link org.jdapl.dat.Capability#HOST_ADDRESSING}
     */
    public Contact listen(int port) {
        MessengerOptions.inRange("the port", port, 0, MAX_PORT);
        loop.requireOpen();
        return loop.ports.listen(port);
    }

    /**
     * Adds a peer, or changes its contact. A change of contact fails the peer's pending sends. The name need not be the
     * one that the peer gave itself. A contact has only one name: if it is already in the table, it is renamed, and the
     * receives for the old name fail. This call sends nothing to a contact that starts with {@code ud://}.
     *
     * <p>If the contact is a host and a port, the messenger starts to look for the peer there, and does so again whenever
     * it loses the peer. Meanwhile sends wait, for at most {@link MessengerOptions#peerTimeout}. The listener's
     * {@link PeerListener#onLearnt} is called each time that the peer has been found.
     *
     * @throws DatException {@code INVALID_PARAMETER} if either the name or the contact is this messenger's own, but not
     *     both, or {@code MODEL_NOT_SUPPORTED} for a host without {@link org.jdapl.dat.Capability#HOST_ADDRESSING}
     */
    public void setPeer(String peer, Contact contact) {
        boolean ownName = MessengerNames.checked(peer).equals(name);
        // Whether a host is this one shows only when it is looked up.
        boolean ownContact = contact.hasHost()
                ? ownName && loop.ports.ports().contains(contact.port())
                : contact.identity().equals(contact().identity());
        if (ownName != ownContact) {
            throw new DatException(
                    ReturnType.INVALID_PARAMETER,
                    "cannot set " + peer + " to " + contact + ": this messenger is " + this);
        }
        if (!ownName && contact.hasHost()) {
            loop.ports.requireHosts();
            loop.submitOrThrow(() -> loop.peers.setPort(peer, contact));
        } else if (!ownName) {
            loop.submitOrThrow(() -> loop.peers.setEndpoint(peer, contact));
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
        return query(loop.peers::snapshot);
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
        PendingSend message = new PendingSend(loop, Objects.requireNonNull(peer, "peer"), tag, buffers);
        message.copyUnlessAccessibleBy(outsider);
        MessagingException unreadable = message.readFailure();
        if (unreadable != null) {
            return CompletableFuture.failedFuture(unreadable);
        }
        // A messenger that is closing aborts the send, whatever the count.
        if (!message.tryAcquirePermit() && !loop.isClosing()) {
            return CompletableFuture.failedFuture(new MessagingException(
                    MessagingException.Reason.TOO_MANY_SENDS,
                    this + " has " + options.maxPendingSends() + " sends to " + peer
                            + " pending (maxPendingSends); wait for some to complete"));
        }
        loop.callers.send(message);
        return message;
    }

    /**
     * Sends one message to each of several peers, as {@link #send} would. A peer that is slow or lost affects only its own
     * future. Do not modify the bytes until all the futures have completed.
     *
     * @param peers the names, such as {@code peers().keySet()}. A name that occurs twice gets one message
     * @return each peer's future, in the order of the names
     */
    public Map<String, CompletableFuture<Void>> sendToAll(Collection<String> peers, int tag, ByteBuffer... buffers) {
        Map<String, CompletableFuture<Void>> sends = new LinkedHashMap<>();
        // The copy refuses a null before anything is sent.
        for (String peer : List.copyOf(peers)) {
            sends.computeIfAbsent(peer, unused -> send(peer, tag, buffers));
        }
        return Collections.unmodifiableMap(sends);
    }

    /**
     * Receives the next message with a tag from any peer. Receives that match the same message are served in order.
     *
     * <p>Cancelling the future, or letting it time out by {@link CompletableFuture#orTimeout}, loses no message. If the
     * caller merely stops waiting, or puts the timeout on a dependent future, the receive stays posted and still takes
     * a message.
     */
    public CompletableFuture<Message> receive(int tag) {
        return loop.callers.receive(null, tag);
    }

    /**
     * Receives the next message with a tag from one peer. The receive fails if that peer is lost first. If the name is
     * not in the table, for example because a learnt peer has left, the receive waits for a peer of that name to make
     * contact.
     */
    public CompletableFuture<Message> receive(String peer, int tag) {
        return loop.callers.receive(MessengerNames.checked(peer), tag);
    }

    /** Receives the next message from any peer, whatever its tag. Otherwise it is like {@link #receive(int)}. */
    public CompletableFuture<Message> receiveAnyTag() {
        return loop.callers.receive(null, MatchQueue.ANY_TAG);
    }

    /** Receives the next message from one peer, whatever its tag. Otherwise it is like {@link #receive(String, int)}. */
    public CompletableFuture<Message> receiveAnyTag(String peer) {
        return loop.callers.receive(MessengerNames.checked(peer), MatchQueue.ANY_TAG);
    }

    /**
     * Calls a handler for each message with a tag from any peer, starting with those that have arrived already. The calls
     * run on the executor, one at a time and in order. They may block, unless the executor runs them on the thread that
     * submits them. Messages that wait for the handler count as unexpected, so a slow handler holds back its senders. What
     * the handler throws is logged, and the subscription goes on. A receive that fits the tag competes with the subscription
     * for each message.
     */
    public Subscription subscribe(int tag, Executor executor, Consumer<Message> handler) {
        TagSubscription subscription = new TagSubscription(
                loop, tag, Objects.requireNonNull(executor, "executor"), Objects.requireNonNull(handler, "handler"));
        subscription.start();
        return subscription;
    }

    /** Measures the round-trip time to a peer. The peer's messenger answers however many messages are waiting. */
    public CompletableFuture<Duration> ping(String peer, Duration timeout) {
        Objects.requireNonNull(peer, "peer");
        PendingPing ping = new PendingPing(
                loop, peer, MessengerOptions.inRange("the timeout", timeout, Duration.ofNanos(1), Duration.ofDays(1)));
        loop.submit(ping);
        return ping;
    }

    /** Returns all counters, even after the messenger is closed. The call waits as {@link #peers} does. */
    public Map<MessengerCounter, Long> counters() {
        return query(loop.counters::snapshot);
    }

    /**
     * Closes this messenger and fails all pending operations, so wait for your sends first. The call notifies the peers
     * and waits up to a second for their replies, unless it is made on a messenger's thread. After an interrupt,
     * or five seconds in all, the call returns and the close goes on in the background. A second close does nothing.
     */
    @Override
    public void close() {
        loop.close();
        // Messenger threads do not wait, or two messengers that close each other from callbacks would deadlock.
        if (!MessengerThreads.isLoopThread() && !loop.holdsLock() && !join(PATIENCE_MILLIS)) {
            join(GRACE_MILLIS);
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public String toString() {
        return name + " at " + contact();
    }

    /** Reads the messenger's state, after the earlier calls if those take effect in time. The query is safe on any thread. */
    private <T> T query(Supplier<T> query) {
        if (!loop.holdsLock() && !loop.isClosing()) {
            MessengerFuture<T> result = new MessengerFuture<>(loop) {
                @Override
                void begin() {
                    succeed(query.get());
                }
            };
            loop.submit(result);
            try {
                return result.get(PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            } catch (TimeoutException | ExecutionException heldUp) {
                // A callback blocks, or the messenger has closed.
            }
        }
        return query.get();
    }

    /** Waits for the messenger's thread to end, and returns false if this thread was interrupted. */
    private boolean join(long millis) {
        try {
            loop.thread.join(millis);
            return true;
        } catch (InterruptedException e) {
            return false;
        }
    }
}
