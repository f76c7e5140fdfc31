package org.jdapl.tools.dtest.srq;

import java.util.BitSet;
import java.util.List;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Event;
import org.jdapl.dat.Operation;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.dtest.common.DtestOutput;

/** In each round the client sends a burst on every link, and the server, once it has them all, answers likewise. */
final class BurstPhase {
    private final DtestsrqResources resources;
    private final List<SrqConnection> links;
    private final DtestsrqWaiter waiter;
    private final DtestsrqOptions flags;
    private final boolean server;
    private final DtestOutput transcript;
    private final MessagePattern messages;

    BurstPhase(
            DtestsrqResources resources,
            List<SrqConnection> links,
            DtestsrqWaiter waiter,
            DtestsrqOptions flags,
            boolean server,
            DtestOutput transcript) {
        this.resources = resources;
        this.links = links;
        this.waiter = waiter;
        this.flags = flags;
        this.server = server;
        this.transcript = transcript;
        messages = new MessagePattern(server, links.size(), resources.scratch());
    }

    void run() throws InterruptedException {
        for (int round = 0; round < flags.rounds; round++) {
            if (server) {
                receiveAll();
                sendAll();
            } else {
                sendAll();
                receiveAll();
            }
            reapSends();
        }
    }

    /** Fails if more has arrived than the rounds took. */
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
        for (int slot = 0; slot < flags.messagesPerRound(); slot++) {
            SrqConnection link = links.get(slot / flags.burst);
            messages.writeNext(link.index(), resources.outgoingMessage(slot));
            link.send(resources.outgoing, (long) slot * resources.size, resources.size, slot);
        }
    }

    private void receiveAll() throws InterruptedException {
        int[] arrived = new int[links.size()];
        for (int i = 0; i < flags.messagesPerRound(); i++) {
            Event receive = take(waiter.nextCompletion(resources.receives), Operation.RECEIVE, resources.receiveSize);
            int index = carrierOf(receive).index();
            if (++arrived[index] > flags.burst) {
                throw surplus();
            }
            int sequence = messages.checkNext(index, resources.incomingMessage(receive.cookie()));
            if (flags.verbose) {
                transcript.trace("Received message " + sequence + " of connection " + index);
            }
            resources.postReceive(receive.cookie());
        }
    }

    private void reapSends() throws InterruptedException {
        BitSet reaped = new BitSet();
        for (int i = 0; i < flags.messagesPerRound(); i++) {
            Event send = take(waiter.nextCompletion(resources.sends), Operation.SEND, resources.size);
            int slot = (int) send.cookie();
            if (reaped.get(slot)
                    || !send.endpoint().equals(links.get(slot / flags.burst).endpoint())) {
                throw new CommandException("send " + slot + " completed twice, or on another endpoint");
            }
            reaped.set(slot);
        }
    }

    private Event take(Event completion, Operation operation, int length) {
        if (completion.operation() != operation || completion.length() != length) {
            throw new CommandException("expected a " + operation + " of " + length + " bytes, but got a "
                    + completion.operation() + " of " + completion.length() + "; give both sides the same -b");
        }
        if (completion.cookie() < 0 || completion.cookie() >= flags.messagesPerRound()) {
            throw new CommandException("a " + operation + " completed with the unknown cookie " + completion.cookie());
        }
        return completion;
    }

    private SrqConnection carrierOf(Event receive) {
        for (SrqConnection link : links) {
            if (link.carried(receive)) {
                return link;
            }
        }
        throw new CommandException("a message came from an endpoint that is not the peer's");
    }

    private static CommandException surplus() {
        return new CommandException("the peer sent more messages than were due; give both sides the same -B and -t");
    }
}
