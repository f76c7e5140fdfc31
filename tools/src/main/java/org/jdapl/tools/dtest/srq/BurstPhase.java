package org.jdapl.tools.dtest.srq;

import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.Operation;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.dtest.common.DtestOutput;
import org.jdapl.tools.dtest.common.PeerChecks;
import org.jdapl.tools.pair.EventWaiter;

/**
 * The data phase of dtestsrq. In each round the client sends a burst on every connection. The server receives all the
 * bursts, and then replies with bursts of its own.
 */
final class BurstPhase {
    private final DtestsrqResources resources;
    private final List<SrqConnection> connections;
    private final EventWaiter waiter;
    private final DtestsrqOptions options;
    private final boolean server;
    private final DtestOutput output;
    private final MessagePattern messages;
    private boolean endIsQueued;

    BurstPhase(
            DtestsrqResources resources,
            List<SrqConnection> connections,
            DtestsrqOptions options,
            boolean server,
            DtestOutput output) {
        this.resources = resources;
        this.connections = connections;

        this.options = options;
        this.server = server;
        this.output = output;
        waiter = options.waiter(this::requireConnected);
        messages = new MessagePattern(server, connections.size(), resources.scratch());
    }

    void run() throws InterruptedException {
        for (int round = 0; round < options.rounds; round++) {
            if (server) {
                receiveAll();
                sendAll();
            } else {
                sendAll();
                receiveAll();
            }
            // The client disconnects when it has the last replies, which may flush their completions.
            reapSends(server && round == options.rounds - 1);
        }
    }

    /** Fails if more messages have arrived than the rounds consumed. */
    void requireNoSurplus() {
        resources.receives.poll(
                completion -> {
                    if (completion.status() != CompletionStatus.FLUSHED) {
                        throw surplus();
                    }
                },
                Integer.MAX_VALUE);
    }

    private void sendAll() {
        for (int slot = 0; slot < options.messagesPerRound(); slot++) {
            SrqConnection connection = connections.get(slot / options.burst);
            messages.writeNext(connection.index(), resources.outgoingMessage(slot));
            connection.send(resources.outgoing, (long) slot * resources.size, resources.size, slot);
        }
    }

    private void receiveAll() throws InterruptedException {
        int[] arrived = new int[connections.size()];
        for (int i = 0; i < options.messagesPerRound(); i++) {
            Event receive = awaitCompletion(resources.receives, Operation.RECEIVE, resources.receiveSize, false);
            int index = connectionOf(receive).index();
            if (++arrived[index] > options.burst) {
                throw surplus();
            }
            int sequence = messages.checkNext(index, resources.incomingMessage(receive.cookie()));
            if (options.verbose()) {
                output.trace("Received message " + sequence + " of connection " + index);
            }
            resources.postReceive(receive.cookie());
        }
    }

    private void reapSends(boolean mayBeFlushed) throws InterruptedException {
        BitSet reaped = new BitSet();
        for (int i = 0; i < options.messagesPerRound(); i++) {
            Event send = awaitCompletion(resources.sends, Operation.SEND, resources.size, mayBeFlushed);
            int slot = (int) send.cookie();
            if (reaped.get(slot)
                    || !send.endpoint()
                            .equals(connections.get(slot / options.burst).endpoint())) {
                throw new CommandException("send " + slot + " completed twice, or on another endpoint");
            }
            reaped.set(slot);
        }
    }

    private Event awaitCompletion(EventDispatcher dispatcher, Operation operation, int length, boolean mayBeFlushed)
            throws InterruptedException {
        endIsQueued = resources.connections.size() > 0;
        Event completion = waiter.next(dispatcher, operation == Operation.SEND ? "a send to complete" : "a message");
        if (completion.status() == CompletionStatus.SUCCESS) {
            PeerChecks.requireCompletion(completion, operation, length, "give both sides the same -b");
        } else if (!mayBeFlushed || completion.status() != CompletionStatus.FLUSHED) {
            throw failure(completion);
        }
        if (completion.cookie() < 0 || completion.cookie() >= options.messagesPerRound()) {
            throw new CommandException("a " + operation + " completed with the unknown cookie " + completion.cookie());
        }
        return completion;
    }

    /**
     * The end of a connection flushes no receive of an SRQ, so only the connection event shows the end. A connection's
     * completions precede that event, so a wait fails only if the event was queued before the wait found nothing.
     */
    private void requireConnected() {
        if (endIsQueued) {
            throw CommandException.endedEarly(resources.connections.poll().orElseThrow());
        }
        endIsQueued = resources.connections.size() > 0;
    }

    private CommandException failure(Event completion) throws InterruptedException {
        Optional<Event> end = completion.status() == CompletionStatus.FLUSHED
                ? resources.connections.await(EventWaiter.CHECK_INTERVAL)
                : Optional.empty();
        return end.map(CommandException::endedEarly).orElseGet(() -> CommandException.ofSizedTest(completion));
    }

    private SrqConnection connectionOf(Event receive) {
        for (SrqConnection connection : connections) {
            if (connection.received(receive)) {
                return connection;
            }
        }
        throw new CommandException("a message came from an endpoint that is not the peer's");
    }

    private static CommandException surplus() {
        return new CommandException("the peer sent more messages than expected; give both sides the same -B and -t");
    }
}
