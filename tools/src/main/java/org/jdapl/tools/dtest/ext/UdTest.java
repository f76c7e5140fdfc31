package org.jdapl.tools.dtest.ext;

import static org.jdapl.dat.Endpoint.DATAGRAM_HEADER_BYTES;
import static org.jdapl.dat.RemoteRegion.TRIPLET_BYTES;

import java.util.ArrayList;
import java.util.List;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.Event;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Operation;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.dtest.common.PeerChecks;
import org.jdapl.tools.pair.DataPattern;
import org.jdapl.tools.pair.OutOfBandSync;

/**
 * One side of the datagram test, which sends one datagram for each connect. A C peer gets a triplet. For a jdapl peer,
 * the triplet is followed by a pattern up to {@code -b} or the MTU, seeded by the sender's role and the receiver's
 * index.
 */
final class UdTest {
    private final Mode mode;
    private final DtestxRole role;
    private final DtestxReport report;
    private final DtestxResources resources;
    private final List<Endpoint> endpoints = new ArrayList<>();
    private final UdAddressExchange addressExchange;
    private final int maxLength;

    /** The receive buffers, one slot for each datagram. A slot's number is the cookie of its receive. */
    private final LocalMemoryRegion slots;

    /** Holds the datagram to send, or the expected contents of a received datagram. */
    private final LocalMemoryRegion scratch;

    UdTest(DtestxResources resources, OutOfBandSync sync, DtestxRole role, DtestxReport report) {
        this.mode = resources.mode;
        this.role = role;
        this.report = report;
        this.resources = resources;
        maxLength = Math.min(mode.size(), resources.adapter().attributes().mtu());
        slots = resources.allocate(slotOffset(mode.endpoints()), Privilege.LOCAL_WRITE);
        scratch = resources.allocate(maxLength);
        for (int i = 0; i < mode.endpoints(); i++) {
            endpoints.add(resources.newEndpoint(i == 0 && !mode.spread() ? mode.endpoints() : 1));
            endpoints
                    .get(UdAddressExchange.destination(mode, i))
                    .postReceive(slots, slotOffset(i), DATAGRAM_HEADER_BYTES + maxLength, i);
        }
        addressExchange = new UdAddressExchange(resources, endpoints, sync, role);
    }

    void run() throws InterruptedException {
        addressExchange.run(report);
        report.say("Connected! " + mode.endpoints() + " endpoints");
        int length = addressExchange
                .peer()
                .map(peer -> Math.max(TRIPLET_BYTES, Math.min(maxLength, peer.mtu())))
                .orElse(TRIPLET_BYTES);
        if (addressExchange.peer().isPresent()) {
            sendAll(length);
            receiveAll(length);
        } else {
            // Once C has our datagrams it frees its endpoints, and with them any of its own that have not left yet.
            receiveAll(length);
            sendAll(length);
        }
        report.say(role.label + " received " + mode.endpoints() + " datagrams of " + length + " bytes");
    }

    private void sendAll(int length) throws InterruptedException {
        for (int i = 0; i < mode.endpoints(); i++) {
            send(i, length);
        }
    }

    private void receiveAll(int length) throws InterruptedException {
        for (int i = 0; i < mode.endpoints(); i++) {
            check(resources.awaitReceive(Operation.RECEIVE, DATAGRAM_HEADER_BYTES + length), length);
        }
    }

    private void send(int number, int length) throws InterruptedException {
        int destination = UdAddressExchange.destination(mode, number);
        fillScratch(role, destination, length);
        // The peer reads only the triplet's length, so the triplet describes no real buffer.
        scratch.put(0, RemoteRegion.of(0, mode.size(), 0).toTriplet());
        endpoints
                .get(UdAddressExchange.origin(mode, role, number))
                .postSendTo(addressExchange.handle(destination), scratch, 0, length, number);
        resources.awaitRequest(Operation.SEND, length);
    }

    private void check(Event datagram, int length) {
        int number = (int) datagram.cookie();
        int origin = UdAddressExchange.origin(mode, role.peer(), number);
        if (!datagram.isFrom(addressExchange.handle(origin))) {
            throw new CommandException("a datagram came from " + datagram.sender() + ", not from the peer's endpoint "
                    + origin + " at " + addressExchange.handle(origin).address());
        }
        long start = slotOffset(number) + DATAGRAM_HEADER_BYTES;
        PeerChecks.readTriplet(slots, start, mode.size(), "give both sides the same -b");
        fillScratch(role.peer(), UdAddressExchange.destination(mode, number), length);
        int rest = length - TRIPLET_BYTES;
        DataPattern.requireEqual(
                "a datagram",
                scratch.view(TRIPLET_BYTES, rest),
                slots.view(start + TRIPLET_BYTES, rest),
                TRIPLET_BYTES);
    }

    private void fillScratch(DtestxRole sender, int destination, int length) {
        DataPattern.fillRandom(scratch, length, (long) sender.immediate << Integer.SIZE | destination);
    }

    private long slotOffset(int number) {
        return (long) number * (DATAGRAM_HEADER_BYTES + maxLength);
    }
}
