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
import org.jdapl.tools.pair.DataPattern;
import org.jdapl.tools.pair.OutOfBandSync;

/**
 * One side of the datagram test: a datagram goes along each connect. For C it is a triplet. For jdapl, bytes that follow
 * from the sender's role and the receiver's index fill it up to {@code -b} or the MTU.
 */
final class UdTest {
    private final Mode mode;
    private final DtestxRole role;
    private final DtestxReport report;
    private final DtestxWaits waits;
    private final List<Endpoint> endpoints = new ArrayList<>();
    private final UdAddressExchange resolution;
    private final int longest;

    /** A slot for each datagram, whose number is the cookie of its receive. */
    private final LocalMemoryRegion slots;

    /** A datagram to send, or to compare with. */
    private final LocalMemoryRegion draft;

    UdTest(DtestxResources resources, OutOfBandSync meeting, DtestxRole role, DtestxReport report) {
        this.mode = resources.mode;
        this.role = role;
        this.report = report;
        waits = new DtestxWaits(resources, meeting::requirePeer, report);
        longest = Math.min(mode.size(), resources.adapter.attributes().mtu());
        slots = resources.zone.allocate(slotOffset(mode.endpoints()), Privilege.LOCAL_WRITE);
        draft = resources.zone.allocate(longest);
        for (int i = 0; i < mode.endpoints(); i++) {
            endpoints.add(resources.newEndpoint(i == 0 && !mode.spread() ? mode.endpoints() : 1));
            endpoints
                    .get(UdAddressExchange.destination(mode, i))
                    .postReceive(slots, slotOffset(i), DATAGRAM_HEADER_BYTES + longest, i);
        }
        resolution = new UdAddressExchange(resources, endpoints, meeting, role, waits);
    }

    void run() throws InterruptedException {
        resolution.run(report);
        report.say("Connected! " + mode.endpoints() + " endpoints");
        int length = resolution
                .peer()
                .map(peer -> Math.max(TRIPLET_BYTES, Math.min(longest, peer.mtu())))
                .orElse(TRIPLET_BYTES);
        for (int i = 0; i < mode.endpoints(); i++) {
            send(i, length);
        }
        for (int i = 0; i < mode.endpoints(); i++) {
            check(waits.receive(Operation.RECEIVE, DATAGRAM_HEADER_BYTES + length), length);
        }
        report.say(role.word + " received " + mode.endpoints() + " datagrams of " + length + " bytes");
    }

    private void send(int number, int length) throws InterruptedException {
        int destination = UdAddressExchange.destination(mode, number);
        fillDraft(role, destination, length);
        // Only its length is ever read, so there is no buffer behind it.
        draft.put(0, RemoteRegion.of(0, mode.size(), 0).toTriplet());
        endpoints
                .get(UdAddressExchange.origin(mode, role, number))
                .postSendTo(resolution.handle(destination), draft, 0, length, number);
        waits.request(Operation.SEND, length);
    }

    private void check(Event datagram, int length) {
        int number = (int) datagram.cookie();
        int origin = UdAddressExchange.origin(mode, role.peer(), number);
        if (!datagram.isFrom(resolution.handle(origin))) {
            throw new CommandException("a datagram came from " + datagram.sender() + ", not from the peer's endpoint "
                    + origin + " at " + resolution.handle(origin).address());
        }
        long start = slotOffset(number) + DATAGRAM_HEADER_BYTES;
        Triplets.read(slots, start, mode);
        fillDraft(role.peer(), UdAddressExchange.destination(mode, number), length);
        int rest = length - TRIPLET_BYTES;
        DataPattern.requireEqual(
                "a datagram", draft.view(TRIPLET_BYTES, rest), slots.view(start + TRIPLET_BYTES, rest), TRIPLET_BYTES);
    }

    private void fillDraft(DtestxRole sender, int destination, int length) {
        DataPattern.fillRandom(draft, length, (long) sender.immediate << Integer.SIZE | destination);
    }

    private long slotOffset(int number) {
        return (long) number * (DATAGRAM_HEADER_BYTES + longest);
    }
}
