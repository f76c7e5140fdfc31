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
 * Sends tagged messages to any number of peers over one datagram endpoint. Each peer gets them exactly once and in order.
 *
 * <p>It is thread-safe, and calls take effect in the order in which they were made. Its futures fail with a {@link
 * MessagingException}. They complete on the messenger's own thread, so what depends on one must not block: no messages move
 * meanwhile. Closing the adapter closes the messenger.
 */
public final class Messenger implements AutoCloseable {
    /** The longest message that any messenger takes: 1 GiB. */
    public static final int MAX_MESSAGE_SIZE = 1 << 30;

    private final String name;
    private final MessengerOptions options;
    private final MessengerLoop engine;
    private final SendPermits sends;

    private Messenger(InterfaceAdapter adapter, String name, MessengerOptions options) {
        this.name = MessengerNames.checked(name);
        this.options = options;
        sends = new SendPermits(options.maxPendingSends());
        engine = new MessengerLoop(adapter, name, options);
        engine.start();
    }

    /** Opens a messenger with default options. */
    public static Messenger open(InterfaceAdapter adapter, String name) {
        return open(adapter, name, MessengerOptions.builder().build());
    }

    /**
     * Opens a messenger on an adapter that has {@link org.jdapl.dat.Capability#DATAGRAMS}.
     *
     * @param name by which peers learn it: 1 to 128 bytes of UTF-8, with no control characters. No two that share a peer may
     *     have one name at a time, since that peer would take each for a restart of the other.
     */
    public static Messenger open(InterfaceAdapter adapter, String name, MessengerOptions options) {
        return new Messenger(adapter, name, options);
    }

    /** Returns its name, under which it can send to itself. */
    public String name() {
        return name;
    }

    /** Returns the options that it was opened with. */
    public MessengerOptions options() {
        return options;
    }

    /** Returns where peers reach it. */
    public Contact contact() {
        return engine.contact;
    }

    /**
     * Adds a peer, or gives it another contact, which fails its pending sends. The name need not be the peer's own. A contact has
     * one name, so if it is in the table under another, it is renamed, and the receives for the old name fail. It sends nothing.
     *
     * @throws DatException {@code INVALID_PARAMETER} if just one of the two is this messenger's own
     */
    public void setPeer(String peer, Contact contact) {
        boolean ownName = MessengerNames.checked(peer).equals(name);
        if (ownName != contact.identity().equals(contact().identity())) {
            throw new DatException(
                    ReturnType.INVALID_PARAMETER,
                    "cannot set " + peer + " to " + contact + ": this messenger is " + this);
        }
        if (!ownName) {
            engine.change(() -> engine.peers.set(peer, contact));
        }
    }

    /** Forgets a peer, if it is there, and tells it so. Its sends and pings, and the receives that name it, fail. */
    public void removePeer(String peer) {
        Objects.requireNonNull(peer, "peer");
        engine.change(() -> engine.peers.remove(peer));
    }

    /** Drops the messages of a peer, in the table or not, that are held because no receive has asked for them. */
    public void discardUnexpected(String peer) {
        Objects.requireNonNull(peer, "peer");
        engine.change(() -> engine.mailbox.discard(peer));
    }

    /**
     * Returns the peer table, without this messenger. It waits for the messenger's thread, so do not call it on another
     * messenger's. On its own it answers at once, ahead of earlier calls.
     */
    public Map<String, Contact> peers() {
        return engine.ask(engine.peers::snapshot);
    }

    /**
     * Sends the bytes between the position and the limit of each buffer as one message. It does not block, and moves no
     * position. Leave the bytes alone until the future completes, as it does when the peer has the message. Cancelling it does not
     * stop the send. Later sends go on after one that fails as {@code TOO_MANY_SENDS} or {@code TOO_LARGE}.
     *
     * @throws DatException {@code LENGTH_ERROR} above {@link #MAX_MESSAGE_SIZE}
     */
    public CompletableFuture<Void> send(String peer, int tag, ByteBuffer... buffers) {
        Objects.requireNonNull(peer, "peer");
        PendingSend message = new PendingSend(tag, buffers, () -> sends.giveBack(peer));
        if (!sends.tryTake(peer)) {
            return CompletableFuture.failedFuture(new MessagingException(
                    MessagingException.Reason.TOO_MANY_SENDS,
                    this + " has " + options.maxPendingSends() + " sends to " + peer
                            + " under way (maxPendingSends); wait for some"));
        }
        engine.submit(() -> engine.peers.send(peer, message), message::complete);
        return message.future;
    }

    /**
     * Takes the next message with a tag from any peer. Receives that match the same message are served in order. One that is
     * cancelled or times out ({@link CompletableFuture#orTimeout}) loses no message; one that is only given up on still takes one, as
     * does one where only a dependent future has the timeout. A long message takes its receive when it begins to arrive.
     */
    public CompletableFuture<Message> receive(int tag) {
        return post(null, tag);
    }

    /**
     * Takes the next message with a tag from one peer. It fails if that peer is lost meanwhile. For a name that is not in the table, such
     * as that of a learnt peer which has left, it waits until one of that name calls.
     */
    public CompletableFuture<Message> receive(String peer, int tag) {
        return post(MessengerNames.checked(peer), tag);
    }

    /** Asks a peer for an answer, which its messenger gives however many messages wait. The result is how long that took. */
    public CompletableFuture<Duration> ping(String peer, Duration timeout) {
        Objects.requireNonNull(peer, "peer");
        PendingPing ping = new PendingPing(
                MessengerOptions.inRange("the timeout", timeout, Duration.ofNanos(1), Duration.ofDays(1)));
        engine.submit(() -> engine.peers.ping(peer, ping), ping.future::completeExceptionally);
        return ping.future;
    }

    /** Returns each count, also once it is closed. It waits as {@link #peers} does. */
    public Map<MessengerCounter, Long> counters() {
        return engine.ask(engine.tally::snapshot);
    }

    /**
     * Fails all that is pending, so wait for your sends first. It tells its peers, and waits up to a second for their answers,
     * unless it is called on a messenger's thread. Closing twice does nothing.
     */
    @Override
    public void close() {
        engine.close();
    }

    @Override
    public String toString() {
        return name + " at " + contact();
    }

    private CompletableFuture<Message> post(@Nullable String peer, int tag) {
        TagMatcher.Receive receive = new TagMatcher.Receive(peer, tag, new CompletableFuture<>());
        engine.submit(() -> engine.peers.receive(receive), receive.future()::completeExceptionally);
        return receive.future();
    }
}
