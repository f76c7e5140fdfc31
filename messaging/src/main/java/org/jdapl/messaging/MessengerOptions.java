package org.jdapl.messaging;

import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jspecify.annotations.Nullable;

/** The options of a {@link Messenger}. Immutable. */
public final class MessengerOptions {
    private static final PeerListener NO_LISTENER = (peer, cause) -> {};

    private final int maxMessageSize;
    private final long maxUnexpectedBytes;
    private final int maxPendingSends;
    private final int maxPeers;
    private final Duration peerTimeout;
    private final @Nullable Duration keepAlive;
    private final @Nullable Duration unexpectedTimeout;
    private final PeerListener listener;

    private MessengerOptions(Builder builder) {
        maxMessageSize = builder.maxMessageSize;
        maxUnexpectedBytes = builder.maxUnexpectedBytes;
        maxPendingSends = builder.maxPendingSends;
        maxPeers = builder.maxPeers;
        peerTimeout = builder.peerTimeout;
        keepAlive = builder.keepAlive;
        unexpectedTimeout = builder.unexpectedTimeout;
        listener = builder.listener;
    }

    /** Returns a builder that starts with the default options. */
    public static Builder builder() {
        return new Builder();
    }

    /**
     * Returns the length of the longest message that the messenger accepts, from 4,096 bytes to
     * {@link Messenger#MAX_MESSAGE_SIZE}. The default is 256 MiB.
     */
    public int maxMessageSize() {
        return maxMessageSize;
    }

    /**
     * Returns the limit in bytes on unexpected messages: those that have arrived but match no receive. All peers share
     * the limit, and each message counts as its length plus 128 bytes. The default is 16 MiB.
     *
     * <p>A message that does not fit is <em>held back</em>: it waits at its sender, and so do all that sender's later
     * messages, whatever their tags. To end a stall, as when a receive waits for one of those later messages, the
     * messenger may accept unexpected messages up to twice the limit.
     */
    public long maxUnexpectedBytes() {
        return maxUnexpectedBytes;
    }

    /** Returns how many sends to one peer can be pending. The default is 65,536. */
    public int maxPendingSends() {
        return maxPendingSends;
    }

    /**
     * Returns the size of the peer table at which the messenger starts to reject unknown peers that contact it. The
     * default is 65,536.
     */
    public int maxPeers() {
        return maxPeers;
    }

    /** Returns how long a peer may fail to answer before it is lost, from 100 ms to a day. The default is 10 s. */
    public Duration peerTimeout() {
        return peerTimeout;
    }

    /**
     * Returns how long a peer may be idle before the messenger checks that the peer is alive, from 10 ms to a day. A
     * dead peer is then reported as lost after this time plus {@link #peerTimeout}. By default there is no keep-alive,
     * and the messenger checks only the peers that it is waiting for, and those whose contact is a host and a port.
     */
    public Optional<Duration> keepAlive() {
        return Optional.ofNullable(keepAlive);
    }

    /**
     * Returns how long an unexpected message is kept before it is dropped, from 1 ms to a year. By default it is kept until
     * it is received or discarded. A message whose tag has a subscription does not expire.
     */
    public Optional<Duration> unexpectedTimeout() {
        return Optional.ofNullable(unexpectedTimeout);
    }

    /**
     * Returns the listener that is called when a peer is learnt, lost or held back. The default listener does nothing.
     */
    public PeerListener listener() {
        return listener;
    }

    boolean hasListener() {
        return listener != NO_LISTENER;
    }

    /**
     * Builds {@link MessengerOptions}. For a value that is out of range, each method throws a {@link DatException} of
     * the type {@code INVALID_PARAMETER}.
     */
    public static final class Builder {
        private int maxMessageSize = 256 << 20;
        private long maxUnexpectedBytes = 16 << 20;
        private int maxPendingSends = 1 << 16;
        private int maxPeers = 1 << 16;
        private Duration peerTimeout = Duration.ofSeconds(10);
        private @Nullable Duration keepAlive;
        private @Nullable Duration unexpectedTimeout;
        private PeerListener listener = NO_LISTENER;

        private Builder() {}

        /** Sets {@link MessengerOptions#maxMessageSize}. */
        public Builder maxMessageSize(int bytes) {
            maxMessageSize = inRange("maxMessageSize", bytes, 4096, Messenger.MAX_MESSAGE_SIZE);
            return this;
        }

        /** Sets {@link MessengerOptions#maxUnexpectedBytes}. */
        public Builder maxUnexpectedBytes(long bytes) {
            maxUnexpectedBytes = inRange("maxUnexpectedBytes", bytes, 0L, Long.MAX_VALUE);
            return this;
        }

        /** Sets {@link MessengerOptions#maxPendingSends}. */
        public Builder maxPendingSends(int sends) {
            maxPendingSends = inRange("maxPendingSends", sends, 1, Integer.MAX_VALUE);
            return this;
        }

        /** Sets {@link MessengerOptions#maxPeers}. */
        public Builder maxPeers(int peers) {
            maxPeers = inRange("maxPeers", peers, 0, Integer.MAX_VALUE);
            return this;
        }

        /** Sets {@link MessengerOptions#peerTimeout}. */
        public Builder peerTimeout(Duration timeout) {
            peerTimeout = inRange("peerTimeout", timeout, Duration.ofMillis(100), Duration.ofDays(1));
            return this;
        }

        /** Sets {@link MessengerOptions#keepAlive}. */
        public Builder keepAlive(Duration interval) {
            keepAlive = inRange("keepAlive", interval, Duration.ofMillis(10), Duration.ofDays(1));
            return this;
        }

        /** Sets {@link MessengerOptions#unexpectedTimeout}. */
        public Builder unexpectedTimeout(Duration timeout) {
            unexpectedTimeout = inRange("unexpectedTimeout", timeout, Duration.ofMillis(1), Duration.ofDays(366));
            return this;
        }

        /** Sets {@link MessengerOptions#listener}. */
        public Builder listener(PeerListener listener) {
            this.listener = Objects.requireNonNull(listener, "listener");
            return this;
        }

        /** Returns the options. */
        public MessengerOptions build() {
            return new MessengerOptions(this);
        }
    }

    static <T extends Comparable<? super T>> T inRange(String name, T value, T min, T max) {
        if (value.compareTo(min) < 0 || value.compareTo(max) > 0) {
            throw new DatException(
                    ReturnType.INVALID_PARAMETER, name + " is " + value + ", but must be from " + min + " to " + max);
        }
        return value;
    }
}
