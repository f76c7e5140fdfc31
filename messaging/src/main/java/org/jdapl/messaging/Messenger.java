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
 * Sends tagged messages to any number of other messengers, its <em>peers</em>, with no connections to manage. Each peer
 * receives its messages exactly once and in order. A messenger uses one unreliable datagram (UD) endpoint, which is
 * RDMA's counterpart of a UDP socket, and retransmits the datagrams that get lost.
 *
 * <p>The methods use these terms:
 *
 * <ul>
 *   <li>A <em>tag</em> is a number that you choose to tell kinds of message apart. A receive selects messages by their
 *       tag and their sender.
 *   <li>The <em>peer table</em> maps each peer's name to its {@link Contact}, which is its address. You add a peer with
 *       {@link #setPeer}. An unknown messenger that contacts this one is <em>learnt</em>: it is added under its own
 *       name.
 *   <li>A peer is <em>lost</em> when it closes, restarts, dies or stops answering.
 *   <li>An <em>unexpected message</em> has arrived but matches no receive. The messenger keeps such messages for later
 *       receives, up to {@link MessengerOptions#maxUnexpectedBytes}.
 * </ul>
 *
 * <p>A messenger is thread-safe, and calls take effect in the order in which they were made. Its futures fail with a
 * {@link MessagingException}. Closing the adapter closes the messenger.
 *
 * <p>Each messenger has a thread of its own. To save a thread switch, an application thread that sends, or that waits
 * in {@code join} or {@code get} of one of the futures, does the messenger's work itself. The futures' dependent
 * actions, such as those of {@code thenRun}, run on the messenger's thread. They must not block, because no messages
 * are sent or received while one runs.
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
     * Opens a messenger on an adapter, which is an open device from {@code Dat.open}. The adapter must have
     * {@link org.jdapl.dat.Capability#DATAGRAMS}.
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

    /**
     * Returns this messenger's {@code ud://} contact, which a peer can pass to {@link #setPeer}. The contact differs
     * each time that a messenger opens. For a contact that survives a restart, use {@link #listen}.
     */
    public Contact contact() {
        return loop.contact;
    }

    /**
     * Returns this messenger's <em>incarnation</em>: a random number that distinguishes it from earlier and later
     * messengers of the same name. Peers see the number as {@link Message#senderIncarnation}.
     */
    public long incarnation() {
        return loop.openParams.incarnation();
    }

    /**
     * Listens on a port until this messenger closes, and returns the host and the port as a contact. Unlike the result
     * of {@link #contact}, this contact stays valid after a restart. A peer can use the contact only if its entry of
     * {@code dat.conf} has the same connection manager (scm, cma, ucm or mcm) as this messenger's entry.
     *
     * @param port from 1 to 65535, or 0 for any free port. Like the port of a channel, this number is what the DAT API
     *     calls a connection qualifier, and not the TCP port of the same number
     * @throws DatException {@code CONN_QUAL_IN_USE} if the port is in use, or {@code MODEL_NOT_SUPPORTED} if the
     *     adapter lacks {@link org.jdapl.dat.Capability#HOST_ADDRESSING}
     */
    public Contact listen(int port) {
        MessengerOptions.inRange("the port", port, 0, MAX_PORT);
        loop.requireOpen();
        return loop.ports.listen(port);
    }

    /**
     * Adds a peer to the peer table, or changes a peer's contact. Changing the contact fails the pending sends to that
     * peer. The name need not be the one that the peer gave itself. A contact can have only one name: if the contact is
     * already in the table under another name, that peer is renamed, and the receives for its old name fail.
     *
     * <p>If the contact starts with {@code ud://}, this call sends nothing. If the contact is a host and a port, the
     * messenger starts to look for the peer there, and looks again whenever it loses the peer. Meanwhile sends wait,
     * for at most {@link MessengerOptions#peerTimeout}. {@link PeerListener#onLearnt} is called each time that the peer
     * has been found.
     *
     * @throws DatException {@code INVALID_PARAMETER} if the name is this messenger's own but the contact is not, or the
     *     other way round. {@code MODEL_NOT_SUPPORTED} if the contact is a host and a port, and the adapter lacks
     *     {@link org.jdapl.dat.Capability#HOST_ADDRESSING}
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
                    "cannot set the contact of the peer " + peer + " to " + contact + ": this messenger is " + this
                            + ", and its own name and its own contact can only be used together");
        }
        if (!ownName && contact.hasHost()) {
            loop.ports.requireHosts();
            loop.submitOrThrow(() -> loop.peers.setPort(peer, contact));
        } else if (!ownName) {
            loop.submitOrThrow(() -> loop.peers.setEndpoint(peer, contact));
        }
    }

    /**
     * Removes a peer from the peer table, if it is there, and notifies the peer. Pending sends and pings to the peer
     * fail, and so do receives that name the peer.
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
     * Returns a copy of the peer table, without this messenger. The call waits until this messenger has carried out the
     * earlier calls, such as {@link #setPeer}. So do not make it in a callback of another messenger, which the wait
     * would block.
     *
     * <p>In three cases the call returns the table as it is, which may not reflect the earlier calls yet: on this
     * messenger's own thread, after an interrupt, and when a callback has blocked this messenger's thread for five
     * seconds.
     */
    public Map<String, Contact> peers() {
        return query(loop.peers::snapshot);
    }

    /**
     * Sends one message, which consists of the bytes between the position and the limit of each buffer. The call does
     * not block, and does not change the buffers' positions. The future completes when the peer's messenger has the
     * whole message. Do not modify the bytes until then. Cancelling the future does not stop the send.
     *
     * <p>A send that fails with the reason {@code TOO_MANY_SENDS} or {@code TOO_LARGE}, or because a buffer cannot be
     * read, does not affect other sends. A buffer of a confined {@code Arena} is copied during the call, because other
     * threads cannot read it.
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
     * Receives the next message that has the given tag, from any peer. If several pending receives match a message, the
     * oldest receive gets it.
     *
     * <p>To stop waiting without losing a message, cancel the returned future or call
     * {@link CompletableFuture#orTimeout} on it. If only {@code get} times out, or the timeout is on a dependent
     * future, the receive stays pending and still consumes a message.
     */
    public CompletableFuture<Message> receive(int tag) {
        return loop.callers.receive(null, tag);
    }

    /**
     * Receives the next message that has the given tag, from one peer. The receive fails if that peer is lost first. If
     * the name is not in the peer table, for example because a learnt peer has left, the receive waits for a peer of
     * that name to make contact.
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
     * Calls a handler for each message that has the given tag, from any peer, starting with the messages that have
     * arrived already. The calls run on the executor, one at a time and in order. The handler may block, unless the
     * executor runs tasks directly on the thread that submits them. If the handler throws, the exception is logged and
     * the subscription continues.
     *
     * <p>Messages that wait for the handler count as unexpected messages, so a slow handler eventually makes its
     * senders wait. If a pending receive matches the same tag, each message goes either to that receive or to the
     * handler.
     */
    public Subscription subscribe(int tag, Executor executor, Consumer<Message> handler) {
        TagSubscription subscription = new TagSubscription(
                loop, tag, Objects.requireNonNull(executor, "executor"), Objects.requireNonNull(handler, "handler"));
        subscription.start();
        return subscription;
    }

    /**
     * Measures the round-trip time to a peer. The peer's messenger answers by itself, even if messages to that peer are
     * waiting.
     */
    public CompletableFuture<Duration> ping(String peer, Duration timeout) {
        Objects.requireNonNull(peer, "peer");
        PendingPing ping = new PendingPing(
                loop, peer, MessengerOptions.inRange("the timeout", timeout, Duration.ofNanos(1), Duration.ofDays(1)));
        loop.submit(ping);
        return ping;
    }

    /**
     * Returns all counters, even after the messenger is closed. The call waits for earlier calls, as {@link #peers}
     * does.
     */
    public Map<MessengerCounter, Long> counters() {
        return query(loop.counters::snapshot);
    }

    /**
     * Closes this messenger and fails all pending operations, so wait for your sends first. A second close does
     * nothing.
     *
     * <p>The call notifies the peers, and waits up to a second for their replies. It does not wait if it is made on the
     * thread of any messenger, as in a callback. After an interrupt, or after five seconds in all, the call returns and
     * the close continues in the background.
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
