package org.jdapl.tools.doctor;

import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventType;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.ReturnType;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.dtest.common.PrivateDataPattern;
import org.jdapl.tools.pair.DataPattern;
import org.jdapl.tools.pair.EventWaiter;
import org.jspecify.annotations.Nullable;

/** Opens an entry twice, connects one adapter to the other, and moves checked bytes between them. */
final class LoopbackCheck {
    static final int BYTES = 128 << 10;

    private static final int QUEUE_DEPTH = 4;
    private static final int DISPATCHER_CAPACITY = 16;
    // This range lies above the kernel's ephemeral ports, also when scm adds 1000.
    private static final int FIRST_QUALIFIER = 64_001;
    private static final int LAST_QUALIFIER = 64_500;

    /** The steps of the check, in order. */
    enum Step {
        OPEN("opening it"),
        REGISTER("creating queues and registering memory"),
        CONNECT("connecting to itself"),
        SEND("sending"),
        RDMA("writing and reading by RDMA"),
        CLOSE("disconnecting");

        final String description;

        Step(String description) {
            this.description = description;
        }
    }

    /** Where and why the check failed. The type is null unless the library threw an exception. */
    record CheckFailure(Step step, String reason, @Nullable ReturnType type) {}

    private final Supplier<InterfaceAdapter> opener;
    private final Duration timeout;
    private volatile Step step = Step.OPEN;

    LoopbackCheck(Supplier<InterfaceAdapter> opener, Duration timeout) {
        this.opener = opener;
        this.timeout = timeout;
    }

    /** Runs the check on a thread of its own, so that the timeout holds even if a driver never returns. */
    Optional<CheckFailure> run() throws InterruptedException {
        FutureTask<Boolean> task = new FutureTask<>(this::exchange);
        Thread thread = new Thread(task, "jdapl-doctor");
        thread.setDaemon(true);
        thread.start();
        try {
            task.get(timeout.toNanos(), TimeUnit.NANOSECONDS);
            return Optional.empty();
        } catch (TimeoutException e) {
            return Optional.of(new CheckFailure(
                    step, "not done after " + timeout.toSeconds() + " s (--timeout allows more)", null));
        } catch (ExecutionException e) {
            return Optional.of(explain(Objects.requireNonNull(e.getCause())));
        } finally {
            task.cancel(true);
        }
    }

    private CheckFailure explain(Throwable failure) {
        if (failure instanceof DatException thrown) {
            // The registry prefixes the provider's message with the entry's name, which the report prints already.
            Throwable told = step == Step.OPEN && thrown.getCause() instanceof DatException cause ? cause : thrown;
            return new CheckFailure(step, String.valueOf(told.getMessage()), thrown.type());
        }
        return new CheckFailure(
                step,
                failure instanceof CommandException ? String.valueOf(failure.getMessage()) : failure.toString(),
                null);
    }

    private boolean exchange() throws InterruptedException {
        try (InterfaceAdapter first = opener.get();
                InterfaceAdapter second = opener.get()) {
            step = Step.REGISTER;
            Side client = new Side(first, 1);
            Side server = new Side(second, 2);
            server.endpoint.postReceive(server.target, 0, BYTES, 0);
            step = Step.CONNECT;
            connect(client, server);
            step = Step.SEND;
            send(client, server);
            step = Step.RDMA;
            writeAndRead(client, server);
            step = Step.CLOSE;
            client.endpoint.disconnect();
            client.expect(EventType.DISCONNECTED);
            server.expect(EventType.DISCONNECTED);
        }
        return true;
    }

    private void connect(Side client, Side server) throws InterruptedException {
        InterfaceAdapter listener = server.events.adapter();
        client.endpoint.connect(listener.address(), listen(server), timeout, PrivateDataPattern.REQUEST.bytes());
        Optional<Event> request = Optional.empty();
        while (request.isEmpty()) {
            Optional<Event> rejection = client.events.poll();
            if (rejection.isPresent()) {
                throw unexpected(rejection.get());
            }
            request = server.events.await(EventWaiter.CHECK_INTERVAL);
        }
        ConnectionRequest asked =
                require(EventType.CONNECTION_REQUEST, request.get()).request();
        PrivateDataPattern.REQUEST.check(asked.privateData());
        asked.accept(server.endpoint, PrivateDataPattern.ACCEPT.bytes());
        PrivateDataPattern.ACCEPT.check(client.expect(EventType.ESTABLISHED).privateData());
        server.expect(EventType.ESTABLISHED);
    }

    private static long listen(Side server) {
        for (int qualifier = FIRST_QUALIFIER; ; qualifier++) {
            try {
                return server.events
                        .adapter()
                        .createPublicServicePoint(qualifier, server.events)
                        .qualifier();
            } catch (DatException e) {
                if (e.type() != ReturnType.CONN_QUAL_IN_USE || qualifier == LAST_QUALIFIER) {
                    throw e;
                }
            }
        }
    }

    private static void send(Side client, Side server) throws InterruptedException {
        client.endpoint.postSend(client.source, 0, BYTES, 0);
        client.expect(EventType.COMPLETION);
        long length = server.expect(EventType.COMPLETION).length();
        if (length != BYTES) {
            throw new CommandException("a message of " + BYTES + " bytes arrived with " + length);
        }
        DataPattern.requireEqual("a message", client.source, server.target, 0, BYTES);
    }

    private static void writeAndRead(Side client, Side server) throws InterruptedException {
        server.target.fill(0, BYTES, (byte) 0);
        client.endpoint.postRdmaWrite(client.source, 0, BYTES, server.target.remote(), 0, 0);
        client.expect(EventType.COMPLETION);
        client.endpoint.postRdmaRead(client.target, 0, BYTES, server.source.remote(), 0, 0);
        client.expect(EventType.COMPLETION);
        // On iWARP only the read's completion shows that the write before it has landed.
        DataPattern.requireEqual("an RDMA write", client.source, server.target, 0, BYTES);
        DataPattern.requireEqual("an RDMA read", server.source, client.target, 0, BYTES);
    }

    private static Event require(EventType type, Event event) {
        if (event.type() != type || (type == EventType.COMPLETION && event.status() != CompletionStatus.SUCCESS)) {
            throw unexpected(event);
        }
        return event;
    }

    private static CommandException unexpected(Event event) {
        return new CommandException(
                event.type() == EventType.COMPLETION
                        ? "a " + event.operation() + " ended with the status " + event.status()
                        : ("the connection reported " + event.type() + " " + event.reason()).strip());
    }

    /** One end of the connection. Closing its adapter frees all of its objects. */
    private static final class Side {
        final EventDispatcher events;
        final LocalMemoryRegion source;
        final LocalMemoryRegion target;
        final Endpoint endpoint;

        Side(InterfaceAdapter adapter, long seed) {
            ProtectionZone zone = adapter.createProtectionZone();
            events = adapter.createEventDispatcher(DISPATCHER_CAPACITY);
            source = zone.allocate(BYTES, Privilege.LOCAL_WRITE, Privilege.REMOTE_READ);
            target = zone.allocate(BYTES, Privilege.LOCAL_WRITE, Privilege.REMOTE_WRITE);
            endpoint = zone.createEndpoint(EndpointOptions.builder(events)
                    .requestDepth(QUEUE_DEPTH)
                    .receiveDepth(QUEUE_DEPTH)
                    .build());
            DataPattern.fillRandom(source, BYTES, seed);
        }

        /** Waits for an event of this type. The check's timeout ends the wait by an interrupt. */
        Event expect(EventType type) throws InterruptedException {
            return require(
                    type, EventWaiter.blocking(EventWaiter.LivenessCheck.NONE).next(events));
        }
    }
}
