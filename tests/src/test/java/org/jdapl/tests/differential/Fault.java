package org.jdapl.tests.differential;

import static org.jdapl.dat.Operation.COMPARE_AND_SWAP;
import static org.jdapl.dat.Operation.FETCH_AND_ADD;
import static org.jdapl.dat.Operation.RDMA_READ;
import static org.jdapl.dat.Operation.RDMA_WRITE;
import static org.jdapl.dat.Operation.RDMA_WRITE_WITH_IMMEDIATE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.dat.Privilege.REMOTE_ATOMIC;
import static org.jdapl.dat.Privilege.REMOTE_READ;
import static org.jdapl.dat.Privilege.REMOTE_WRITE;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.Operation;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.RemoteRegion;

/** Requests that only the peer's device can find wrong, and that break the connection. */
enum Fault {
    WRONG_KEY,
    KEY_OF_A_CLOSED_REGION,
    KEY_OF_ANOTHER_ZONE,
    RANGE_PAST_THE_REGION,
    RANGE_BEFORE_THE_REGION,
    REGION_WITHOUT_THE_PRIVILEGE,
    WINDOW_WITHOUT_THE_PRIVILEGE,
    REVOKED_WINDOW_KEY,
    WINDOW_OF_ANOTHER_CONNECTION,
    MESSAGE_TOO_LONG,
    RECEIVE_INTO_A_CLOSED_REGION;

    /** How many requests are drawn for one fault before the next has its turn. */
    private static final int TRIES = 3;

    /** Posts a faulty request among valid ones, in one batch, so that no post races with the connection's end. */
    static void commitAny(ScriptFixture fixture, End end) {
        SeededRandom random = fixture.random;
        int others = random.between(0, end.options.requestDepth() - 1);
        int before = random.between(0, others);
        List<Request> requests = new ArrayList<>(Traffic.some(fixture, end, before));
        Deque<Fault> candidates = new ArrayDeque<>();
        Fault fault;
        Optional<Request> faulty;
        do {
            if (candidates.isEmpty()) {
                fixture.rarestFirst(values()).forEach(kind -> candidates.addAll(Collections.nCopies(TRIES, kind)));
            }
            fault = candidates.remove();
            faulty = fault.request(fixture, end);
        } while (faulty.isEmpty());
        requests.add(faulty.get());
        requests.addAll(Traffic.some(fixture, end, others - before));

        fixture.transcript.add(fault + " in request " + faulty.get().cookie);
        fixture.transcript.cover(fault);
        fixture.postAsBatch(end, requests);
        fixture.expectEnd(end);
        if (faulty.get().operation != SEND) {
            fixture.breaking.add(end.peer);
        }
    }

    /** Returns nothing if things are not right for this fault. */
    private Optional<Request> request(ScriptFixture fixture, End end) {
        return switch (this) {
            case MESSAGE_TOO_LONG, RECEIVE_INTO_A_CLOSED_REGION -> message(fixture, end);
            default -> access(fixture, end);
        };
    }

    private Optional<Request> access(ScriptFixture fixture, End end) {
        Requests requests = new Requests(fixture, end);
        Operation operation = fixture.random.among(
                end.canRead()
                        ? List.of(RDMA_WRITE, RDMA_WRITE_WITH_IMMEDIATE, RDMA_READ, FETCH_AND_ADD, COMPARE_AND_SWAP)
                        : List.of(RDMA_WRITE, RDMA_WRITE_WITH_IMMEDIATE));
        Request request =
                requests.withMemory(operation, fixture.random.oneIn(2) ? Long.BYTES : fixture.random.length());
        int length = Range.lengthOf(request.local);
        RemoteRegion place = length == 0 ? null : forbiddenPlace(fixture.random, end.peer, request, length);
        if (place == null || (request.isAtomic() && place.address() % Long.BYTES != 0)) {
            return Optional.empty();
        }
        if (operation == RDMA_WRITE_WITH_IMMEDIATE) {
            // On Soft-RoCE, the shared receive that such a write was meant for loses its place in the line.
            if (end.peer.sharesReceives() || !requests.provideReceive()) {
                return Optional.empty();
            }
            end.peer.inbox.promise();
        }
        request.target = new Target("forbidden", RemoteRegion.of(place.address(), length, place.key()), 0);
        return Optional.of(request);
    }

    /** Returns an address and a key that the owner must refuse, or null. */
    private RemoteRegion forbiddenPlace(SeededRandom random, End owner, Request request, int length) {
        Memory memory = owner.party.memory;
        RemoteRegion open = random.among(memory.open).remote;
        Window window = owner.window;
        int overhang = request.isAtomic() ? Long.BYTES : 1;
        Privilege needed =
                request.isAtomic() ? REMOTE_ATOMIC : request.operation == RDMA_READ ? REMOTE_READ : REMOTE_WRITE;
        RemoteRegion place =
                switch (this) {
                    case WRONG_KEY -> RemoteRegion.of(open.address(), length, open.key() ^ 1);
                    case KEY_OF_A_CLOSED_REGION -> memory.closed.remote;
                    case KEY_OF_ANOTHER_ZONE -> memory.ofAnotherZone.remote;
                    case RANGE_PAST_THE_REGION ->
                        RemoteRegion.of(open.address() + open.length() - length + overhang, length, open.key());
                    case RANGE_BEFORE_THE_REGION -> RemoteRegion.of(open.address() - overhang, length, open.key());
                    case REGION_WITHOUT_THE_PRIVILEGE ->
                        needed == REMOTE_READ || random.oneIn(2) ? memory.local.remote : memory.readOnly.remote;
                    case WINDOW_WITHOUT_THE_PRIVILEGE ->
                        window.isBound() && !window.privileges.contains(needed) ? window.remote : null;
                    case REVOKED_WINDOW_KEY ->
                        window.isBound() && !window.beingInvalidated ? window.earlier : window.remote;
                    case WINDOW_OF_ANOTHER_CONNECTION ->
                        owner.party.ends.stream()
                                .filter(other -> other != owner && other.window.allows(needed))
                                .map(other -> other.window.remote)
                                .findFirst()
                                .orElse(null);
                    default -> throw new AssertionError(this + " is no access");
                };
        // One fault at a time, so that a check of the range cannot stand in for another.
        return place == null || place.length() < length ? null : place;
    }

    private Optional<Request> message(ScriptFixture fixture, End end) {
        Requests requests = new Requests(fixture, end);
        Inbox inbox = end.peer.inbox;
        if (this == RECEIVE_INTO_A_CLOSED_REGION
                ? !postReceiveIntoClosedRegion(end.peer)
                : !requests.provideReceive()) {
            return Optional.empty();
        }
        int room = inbox.spareLength();
        Request request;
        if (this == MESSAGE_TOO_LONG) {
            request = requests.withMemory(SEND, room + (fixture.random.oneIn(2) ? 1 : fixture.random.between(1, 3000)));
            if (Range.lengthOf(request.local) <= room) {
                return Optional.empty();
            }
        } else {
            request = requests.withMemory(SEND, 0);
            request.local = List.of(end.party.memory.readOnly.whole());
        }
        inbox.promise();
        return Optional.of(request);
    }

    private static boolean postReceiveIntoClosedRegion(End receiver) {
        if (receiver.inbox.hasSpare()) {
            return false;
        }
        Area area = receiver.party.memory.newArea("closing");
        boolean taken = receiver.inbox.post(List.of(area.whole()), CompletionFlags.DEFAULT);
        area.region.close();
        return taken;
    }
}
