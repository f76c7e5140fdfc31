package org.jdapl.internal.common.core.endpoint;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jdapl.dat.Counter;
import org.jdapl.dat.Counters;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.EndpointState;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.common.config.Escaping;
import org.jdapl.internal.common.core.base.AdapterContext;
import org.jdapl.internal.common.core.base.Checks;
import org.jdapl.internal.common.core.base.CounterSet;
import org.jdapl.internal.common.core.base.Resource;
import org.jdapl.internal.common.device.PeerMemory;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.os.Futures;
import org.jspecify.annotations.Nullable;

/**
 * An endpoint (EP), with the calls that change its state. This object lasts, while each reset and modify replaces its
 * {@link EndpointResources}.
 */
public final class DatEp extends AbstractEndpoint {
    private static final int MAX_NAME_LENGTH = 256;

    /** Counts the endpoint's connections, and keeps the counts of work queues that have been replaced. */
    private final CounterSet counters = new CounterSet();

    private final AdapterContext adapter;

    /** Replaced under the control lock, and read without a lock. */
    private volatile EndpointResources resources;

    private volatile String name = "";

    private DatEp(EndpointConfig config) {
        super(config.zone().resource());
        adapter = config.adapter();
        resources = EndpointResources.create(this, config);
        postTo(resources);
    }

    /**
     * Creates an endpoint. The caller does not hold the control lock.
     *
     * @param alsoOpen further objects that must stay open until the endpoint exists
     * @param firstUse runs under the control lock as soon as the endpoint exists. If it throws, the endpoint is
     *     discarded
     */
    public static DatEp create(EndpointConfig config, List<Resource> alsoOpen, Consumer<DatEp> firstUse) {
        List<Resource> needed = config.parents();
        needed.addAll(alsoOpen);
        return config.zone()
                .resource()
                .create(
                        needed,
                        () -> new DatEp(config),
                        endpoint -> {
                            endpoint.resources.attach();
                            firstUse.accept(endpoint);
                            endpoint.dependOn(config.parents());
                            return endpoint;
                        },
                        unused -> unused.resources.discard());
    }

    @Override
    public Optional<String> name() {
        return Optional.of(name).filter(given -> !given.isEmpty());
    }

    @Override
    public void setName(String newName) {
        requireOpen();
        Checks.range("the length of an endpoint's name", newName.length(), 0, MAX_NAME_LENGTH);
        name = newName;
    }

    @Override
    public String toString() {
        return super.toString()
                + name().map(given -> " \"" + Escaping.escape(given) + "\"").orElse("");
    }

    @Override
    public ProtectionZone zone() {
        return resources.config.zone().protectionZone();
    }

    @Override
    public EndpointOptions options() {
        return resources.config.options();
    }

    @Override
    public EndpointState state() {
        EndpointResources current = resources;
        EndpointState state = current.stateMachine.state();
        // A state machine that has been replaced reports DISCONNECTED, which is not the state of the endpoint.
        return current == resources ? state : state();
    }

    @Override
    public Optional<IaAddress> remoteAddress() {
        return resources.stateMachine.remoteAddress();
    }

    @Override
    public OptionalLong remoteQualifier() {
        return resources.stateMachine.target().stream()
                .mapToLong(EndpointStateMachine.Target::qualifier)
                .findAny();
    }

    @Override
    public IaAddress localAddress() {
        synchronized (control) {
            requireOpen();
            return resources.config.isDatagram()
                    ? new QueuePairAddress(
                                    adapter.device().address(),
                                    resources.queuePair().number())
                            .toDatagramAddress()
                    : adapter.cm().address();
        }
    }

    @Override
    public Counters counters() {
        synchronized (control) {
            CounterSet sum = new CounterSet();
            counters.addCountsTo(sum);
            resources.addCountsTo(sum);
            return sum.snapshot();
        }
    }

    @Override
    public void modify(ProtectionZone zone, EndpointOptions options) {
        EndpointConfig config;
        synchronized (control) {
            requireOpen();
            config = sibling(zone, EndpointFactory.class).configure(options);
            if (config.isDatagram() || resources.config.isDatagram()) {
                throw Checks.invalid("only a reliable endpoint can be modified,"
                        + " and its service type cannot change; create a new endpoint instead");
            }
            requireModifiable();
        }
        replaceResources(config, next -> {
            EndpointState state = requireModifiable();
            resources.receives.handOver(next.receives);
            next.stateMachine.setState(state);
            return true;
        });
    }

    @Override
    public void reset() {
        EndpointResources old;
        synchronized (control) {
            requireOpen();
            if (requireState("be reset", EndpointState.DISCONNECTED, EndpointState.UNCONNECTED)
                    == EndpointState.UNCONNECTED) {
                return;
            }
            old = resources;
        }
        // Another thread's reset may come first.
        replaceResources(old.config, next -> resources == old);
    }

    @Override
    public void connect(IaAddress address, long qualifier, Duration timeout, byte[] privateData) {
        CmStart start;
        synchronized (control) {
            requireOpen();
            EndpointStateMachine.Target target =
                    new EndpointStateMachine.Target(Objects.requireNonNull(address, "address"), qualifier);
            Checks.qualifier(qualifier);
            if (Checks.nanos(timeout) == 0) {
                throw Checks.invalid("the timeout of a connect must be more than zero");
            }
            byte[] data = Checks.privateData(privateData, adapter.attributes());
            requireState("connect", EndpointState.UNCONNECTED);
            start = resources.stateMachine.connect(target, timeout, data);
        }
        start.await();
    }

    @Override
    public void connectLike(Endpoint connected, Duration timeout, byte[] privateData) {
        EndpointStateMachine.Target target;
        synchronized (control) {
            requireOpen();
            DatEp model = sibling(connected, DatEp.class);
            model.requireState("be passed to connectLike", EndpointState.CONNECTED);
            target = model.resources
                    .stateMachine
                    .target()
                    .orElseThrow(() -> new DatException(
                            ReturnType.INVALID_STATE,
                            model + " has accepted its connection, so its peer has no qualifier to"
                                    + " connect to; pass connectLike an endpoint that called connect"));
        }
        connect(target.address(), target.qualifier(), timeout, privateData);
    }

    @Override
    public void disconnect() {
        CompletableFuture<Void> flushed;
        synchronized (control) {
            requireOpen();
            resources.stateMachine.disconnect();
            flushed = resources.steps.drained();
        }
        Futures.await(flushed, this::isClosed);
    }

    @Override
    public void disconnectGracefully(Duration timeout) {
        CompletableFuture<Void> flushed;
        synchronized (control) {
            requireOpen();
            resources.stateMachine.disconnectGracefully(Checks.nanos(timeout));
            flushed = resources.steps.drained();
        }
        Futures.await(flushed, this::isClosed);
    }

    @Override
    protected void release() {
        assert holdsControlLock();
        retainUntil(resources.close(counters));
        freeLater(resources::free);
    }

    /** Tells whether {@link #mapPeerRegion} can ever succeed. */
    public boolean mapsPeerRegions() {
        return currentQueuePair().mapsPeerRegions();
    }

    /** See {@link QueuePair#mapPeerRegion}. The region has less than 2 GiB. */
    public @Nullable PeerMemory mapPeerRegion(RemoteRegion region) {
        return currentQueuePair().mapPeerRegion(region.key(), region.address(), Math.toIntExact(region.length()));
    }

    private QueuePair currentQueuePair() {
        synchronized (control) {
            requireOpen();
            return resources.queuePair();
        }
    }

    EndpointStateMachine stateMachine() {
        return resources.stateMachine;
    }

    /** Runs a device call that may take long on a worker thread. */
    CompletableFuture<Void> runOnWorker(Runnable call) {
        return CompletableFuture.runAsync(call, calls::executeOnWorker);
    }

    /** Counts the outcome of a connection or of an attempt. */
    void count(Counter counter) {
        assert holdsControlLock();
        counters.add(counter, 1);
        adapter.count(counter, 1);
    }

    /** Returns the state, or throws if it is not one of those allowed. */
    public EndpointState requireState(String action, EndpointState... allowed) {
        assert holdsControlLock();
        EndpointState state = state();
        List<String> names = Arrays.stream(allowed).map(EndpointState::name).toList();
        if (!names.contains(state.name())) {
            throw new DatException(
                    ReturnType.INVALID_STATE,
                    this + " is " + state + ", and can " + action + " only when it is " + String.join(" or ", names)
                            + (state == EndpointState.DISCONNECTED && allowed[0] == EndpointState.UNCONNECTED
                                    ? "; reset it first"
                                    : ""));
        }
        return state;
    }

    private EndpointState requireModifiable() {
        return requireState(
                "be modified",
                EndpointState.UNCONNECTED,
                EndpointState.RESERVED,
                EndpointState.PASSIVE_CONNECTION_PENDING,
                EndpointState.TENTATIVE_CONNECTION_PENDING);
    }

    /**
     * Creates new resources, and frees the old ones, both without the control lock.
     *
     * @param takeOver prepares the new resources under the control lock, and returns false or throws if they are not
     *     wanted
     */
    private void replaceResources(EndpointConfig config, Predicate<EndpointResources> takeOver) {
        List<Resource> needed = config.parents();
        needed.add(this);
        CompletableFuture<Void> freed = new CompletableFuture<>();
        EndpointResources unused = create(
                needed,
                () -> EndpointResources.create(this, config),
                next -> {
                    EndpointResources loser = takeOver.test(next) ? resources : next;
                    retainUntil(freed);
                    loser.config.parents().forEach(parent -> parent.retainUntil(freed));
                    if (loser != next) {
                        retainUntil(loser.close(counters));
                        next.attach();
                        postTo(next);
                        resources = next;
                        dependOn(config.parents());
                    }
                    return loser;
                },
                EndpointResources::discard);
        calls.execute(() -> {
            try {
                unused.discard();
            } finally {
                freed.complete(null);
            }
        });
        awaitFreeing(freed);
    }
}
