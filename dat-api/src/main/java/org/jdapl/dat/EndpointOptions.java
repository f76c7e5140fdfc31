package org.jdapl.dat;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The dispatchers and limits of an endpoint (the arguments and attributes of {@code dat_ep_create}). Immutable. */
public final class EndpointOptions {
    private final EventDispatcher requestDispatcher;
    private final EventDispatcher receiveDispatcher;
    private final EventDispatcher connectionDispatcher;
    private final Limit requestDepth;
    private final Limit receiveDepth;
    private final Limit maxSegments;
    private final Limit rdmaReadsIn;
    private final Limit rdmaReadsOut;
    private final ServiceType serviceType;
    private final @Nullable SharedReceiveQueue sharedReceiveQueue;
    private final boolean solicitedWait;
    private final boolean unsignalled;

    private record Limit(int value, boolean isDefault) {
        Limit within(int most) {
            return isDefault ? new Limit(Math.min(value, most), true) : this;
        }
    }

    private EndpointOptions(Builder builder) {
        requestDispatcher = builder.requestDispatcher;
        receiveDispatcher = builder.receiveDispatcher;
        connectionDispatcher = builder.connectionDispatcher;
        requestDepth = builder.requestDepth;
        receiveDepth = builder.receiveDepth;
        maxSegments = builder.maxSegments;
        rdmaReadsIn = builder.rdmaReadsIn;
        rdmaReadsOut = builder.rdmaReadsOut;
        serviceType = builder.serviceType;
        sharedReceiveQueue = builder.sharedReceiveQueue;
        solicitedWait = builder.solicitedWait;
        unsignalled = builder.unsignalled;
    }

    /** Returns a builder with DAT's defaults, which sends all events of the endpoint to one dispatcher. */
    public static Builder builder(EventDispatcher events) {
        return new Builder(Objects.requireNonNull(events, "events"));
    }

    @Override
    public String toString() {
        return serviceType + " with requestDepth " + requestDepth() + ", "
                + (sharedReceiveQueue == null
                        ? "receiveDepth " + receiveDepth()
                        : "the receives of " + sharedReceiveQueue)
                + ", maxSegments " + maxSegments() + ", rdmaReadsIn " + rdmaReadsIn() + ", rdmaReadsOut "
                + rdmaReadsOut()
                + (solicitedWait ? ", solicitedWait" : "") + (unsignalled ? ", unsignalled" : "");
    }

    /** Returns a builder that starts with these options, for example to prepare a call of {@link Endpoint#modify}. */
    public Builder toBuilder() {
        Builder builder = builder(requestDispatcher)
                .receiveDispatcher(receiveDispatcher)
                .connectionDispatcher(connectionDispatcher)
                .serviceType(serviceType)
                .sharedReceiveQueue(sharedReceiveQueue)
                .solicitedWait(solicitedWait)
                .unsignalled(unsignalled);
        builder.requestDepth = requestDepth;
        builder.receiveDepth = receiveDepth;
        builder.maxSegments = maxSegments;
        builder.rdmaReadsIn = rdmaReadsIn;
        builder.rdmaReadsOut = rdmaReadsOut;
        return builder;
    }

    /**
     * Returns these options, with each default value that exceeds an adapter's limit lowered to that limit. A value
     * that was set explicitly is not changed. The provider calls this method when it creates an endpoint, so
     * {@link Endpoint#options} returns the values in use.
     */
    public EndpointOptions withDefaultsWithin(AdapterAttributes limits) {
        Builder builder = toBuilder();
        builder.requestDepth = requestDepth.within(limits.maxQueueDepth());
        builder.receiveDepth = receiveDepth.within(limits.maxQueueDepth());
        builder.maxSegments = maxSegments.within(limits.maxSegments());
        builder.rdmaReadsIn = rdmaReadsIn.within(limits.maxRdmaReads());
        builder.rdmaReadsOut = rdmaReadsOut.within(limits.maxRdmaReads());
        boolean lowered = !List.of(requestDepth, receiveDepth, maxSegments, rdmaReadsIn, rdmaReadsOut)
                .equals(List.of(
                        builder.requestDepth,
                        builder.receiveDepth,
                        builder.maxSegments,
                        builder.rdmaReadsIn,
                        builder.rdmaReadsOut));
        return lowered ? builder.build() : this;
    }

    /** Returns the dispatcher for completions of requests, which are all operations other than receives. */
    public EventDispatcher requestDispatcher() {
        return requestDispatcher;
    }

    /** Returns the dispatcher for completions of receives. */
    public EventDispatcher receiveDispatcher() {
        return receiveDispatcher;
    }

    /** Returns the dispatcher for connection events. */
    public EventDispatcher connectionDispatcher() {
        return connectionDispatcher;
    }

    /**
     * Returns the number of slots in the request queue. A request occupies a slot until you take its event from the
     * dispatcher. A {@linkplain CompletionFlags#SUPPRESS suppressed} request that succeeds has no event, and occupies a
     * slot only until it finishes.
     */
    public int requestDepth() {
        return requestDepth.value();
    }

    /**
     * Returns the number of slots in the receive queue. A receive occupies a slot until you take its event from the
     * dispatcher.
     */
    public int receiveDepth() {
        return receiveDepth.value();
    }

    /** Returns the maximum number of segments in the {@link SegmentList} of one operation. */
    public int maxSegments() {
        return maxSegments.value();
    }

    /** Returns how many RDMA reads from the peer this endpoint can serve at a time. */
    public int rdmaReadsIn() {
        return rdmaReadsIn.value();
    }

    /** Returns how many of this endpoint's RDMA reads can be in flight at a time. Further reads wait in the queue. */
    public int rdmaReadsOut() {
        return rdmaReadsOut.value();
    }

    /** Returns whether this is a reliable endpoint or a datagram endpoint. */
    public ServiceType serviceType() {
        return serviceType;
    }

    /**
     * Returns the shared queue from which the endpoint takes its receives, or empty if the endpoint has a receive queue
     * of its own ({@code dat_ep_create_with_srq}).
     */
    public Optional<SharedReceiveQueue> sharedReceiveQueue() {
        return Optional.ofNullable(sharedReceiveQueue);
    }

    /**
     * Tells whether only solicited messages wake the application. If so, a successful receive wakes a waiting thread,
     * or triggers a notification object, only if the peer sent the message with {@link CompletionFlags#SOLICITED}. The
     * events of other receives are still queued. On a verbs device, a message that closely follows a solicited message
     * may also cause a wake-up.
     */
    public boolean solicitedWait() {
        return solicitedWait;
    }

    /** Tells whether the endpoint's posts may have the flag {@link CompletionFlags#UNSIGNALLED}. */
    public boolean unsignalled() {
        return unsignalled;
    }

    /**
     * Builds {@link EndpointOptions}. The values are checked against {@link AdapterAttributes} when the endpoint is
     * created. A default value that exceeds the adapter's limit is then lowered to that limit.
     */
    public static final class Builder {
        private EventDispatcher requestDispatcher;
        private EventDispatcher receiveDispatcher;
        private EventDispatcher connectionDispatcher;
        private Limit requestDepth = new Limit(16, true);
        private Limit receiveDepth = new Limit(16, true);
        private Limit maxSegments = new Limit(4, true);
        private Limit rdmaReadsIn = new Limit(4, true);
        private Limit rdmaReadsOut = new Limit(4, true);
        private ServiceType serviceType = ServiceType.RELIABLE;
        private @Nullable SharedReceiveQueue sharedReceiveQueue;
        private boolean solicitedWait;
        private boolean unsignalled;

        private Builder(EventDispatcher events) {
            requestDispatcher = events;
            receiveDispatcher = events;
            connectionDispatcher = events;
        }

        /** Sets {@link EndpointOptions#requestDispatcher}. */
        public Builder requestDispatcher(EventDispatcher dispatcher) {
            requestDispatcher = Objects.requireNonNull(dispatcher, "dispatcher");
            return this;
        }

        /** Sets {@link EndpointOptions#receiveDispatcher}. */
        public Builder receiveDispatcher(EventDispatcher dispatcher) {
            receiveDispatcher = Objects.requireNonNull(dispatcher, "dispatcher");
            return this;
        }

        /** Sets {@link EndpointOptions#connectionDispatcher}. */
        public Builder connectionDispatcher(EventDispatcher dispatcher) {
            connectionDispatcher = Objects.requireNonNull(dispatcher, "dispatcher");
            return this;
        }

        /** Sets {@link EndpointOptions#requestDepth}: at least 1, and 16 by default. */
        public Builder requestDepth(int depth) {
            requestDepth = new Limit(depth, false);
            return this;
        }

        /** Sets {@link EndpointOptions#receiveDepth}: at least 1, and 16 by default. */
        public Builder receiveDepth(int depth) {
            receiveDepth = new Limit(depth, false);
            return this;
        }

        /** Sets {@link EndpointOptions#maxSegments}: at least 1, and 4 by default. */
        public Builder maxSegments(int segments) {
            maxSegments = new Limit(segments, false);
            return this;
        }

        /** Sets {@link EndpointOptions#rdmaReadsIn}: 4 by default. With 0, the peer can post no reads. */
        public Builder rdmaReadsIn(int reads) {
            rdmaReadsIn = new Limit(reads, false);
            return this;
        }

        /** Sets {@link EndpointOptions#rdmaReadsOut}: 4 by default. With 0, this endpoint can post no reads. */
        public Builder rdmaReadsOut(int reads) {
            rdmaReadsOut = new Limit(reads, false);
            return this;
        }

        /** Sets {@link EndpointOptions#serviceType}: reliable by default. */
        public Builder serviceType(ServiceType type) {
            serviceType = Objects.requireNonNull(type, "type");
            return this;
        }

        /**
         * Sets {@link EndpointOptions#sharedReceiveQueue}, which must belong to the endpoint's zone. The default is
         * null, which gives the endpoint a receive queue of its own.
         */
        public Builder sharedReceiveQueue(@Nullable SharedReceiveQueue queue) {
            sharedReceiveQueue = queue;
            return this;
        }

        /** Sets {@link EndpointOptions#solicitedWait}: false by default. */
        public Builder solicitedWait(boolean onlySolicited) {
            solicitedWait = onlySolicited;
            return this;
        }

        /** Sets {@link EndpointOptions#unsignalled}: false by default. */
        public Builder unsignalled(boolean allowed) {
            unsignalled = allowed;
            return this;
        }

        /** Returns the options collected so far. */
        public EndpointOptions build() {
            return new EndpointOptions(this);
        }
    }
}
