package org.jdapl.tests.differential;

import static org.jdapl.dat.Operation.FETCH_AND_ADD;
import static org.jdapl.dat.Operation.RDMA_READ;
import static org.jdapl.dat.Operation.RDMA_WRITE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.dat.Privilege.REMOTE_READ;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.testng.Assert.assertFalse;

import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.ServicePoint;

/** Calls on a connected endpoint that must be refused at once, and change nothing. */
enum Mistake {
    RANGE_PAST_ITS_REGION,
    CLOSED_REGION,
    REGION_OF_ANOTHER_ZONE,
    READ_INTO_READ_ONLY_MEMORY,
    RECEIVE_INTO_READ_ONLY_MEMORY,
    TOO_MANY_SEGMENTS,
    RANGE_PAST_THE_REMOTE_REGION,
    MISALIGNED_ATOMIC,
    SOLICITED_WRITE,
    DATAGRAM_OVER_A_CONNECTION,
    WINDOW_OVER_READ_ONLY_MEMORY,
    RESET_WHILE_CONNECTED,
    CONNECT_WHILE_CONNECTED;

    static void makeAny(ScriptFixture fixture, End end) {
        Mistake mistake = fixture.rarestFirst(values()).stream()
                .filter(kind -> end.party.hasWindows || kind != WINDOW_OVER_READ_ONLY_MEMORY)
                .findFirst()
                .orElseThrow();
        fixture.transcript.add(mistake.toString());
        assertFalse(mistake.isTaken(fixture, end), mistake + " was not refused");
        fixture.transcript.cover(mistake);
    }

    private boolean isTaken(ScriptFixture fixture, End end) {
        Memory memory = end.party.memory;
        Range word = new Range(memory.local, 0, Long.BYTES);
        Range readOnly = new Range(memory.readOnly, 0, Long.BYTES);
        Area remote = end.peer.party.memory.open.get(0);
        Requests requests = new Requests(fixture, end);
        Request request =
                switch (this) {
                    case READ_INTO_READ_ONLY_MEMORY -> requests.withMemory(RDMA_READ, Long.BYTES);
                    case MISALIGNED_ATOMIC -> requests.withMemory(FETCH_AND_ADD, Long.BYTES);
                    case DATAGRAM_OVER_A_CONNECTION -> requests.withMemory(SEND, Long.BYTES);
                    default -> requests.withMemory(RDMA_WRITE, Long.BYTES);
                };
        request.local = List.of(word);
        request.target = Target.of(remote.whole());
        switch (this) {
            case RANGE_PAST_ITS_REGION -> request.local = List.of(new Range(memory.local, memory.local.length - 7, 8));
            case CLOSED_REGION -> request.local = List.of(memory.closed.whole());
            case REGION_OF_ANOTHER_ZONE -> request.local = List.of(memory.ofAnotherZone.whole());
            case READ_INTO_READ_ONLY_MEMORY -> request.local = List.of(readOnly);
            case TOO_MANY_SEGMENTS -> request.local = Collections.nCopies(end.options.maxSegments() + 1, word);
            case RANGE_PAST_THE_REMOTE_REGION -> request.target = Target.of(new Range(remote, remote.length - 7, 8));
            case MISALIGNED_ATOMIC -> request.target = Target.of(new Range(remote, fixture.random.between(1, 7), 8));
            case SOLICITED_WRITE -> request.flags = CompletionFlags.SOLICITED;
            case DATAGRAM_OVER_A_CONNECTION ->
                request.destination = end.party.ends.stream()
                        .filter(End::isDatagram)
                        .findFirst()
                        .orElseThrow()
                        .addressHandle();
            case RECEIVE_INTO_READ_ONLY_MEMORY -> {
                return end.inbox.post(List.of(readOnly), CompletionFlags.DEFAULT);
            }
            case WINDOW_OVER_READ_ONLY_MEMORY -> {
                return Windows.post(fixture, end, end.window, readOnly, Set.of(REMOTE_READ));
            }
            case RESET_WHILE_CONNECTED -> {
                return fixture.transcript.call(end + " resets", end.endpoint::reset);
            }
            case CONNECT_WHILE_CONNECTED -> {
                ServicePoint listener = end.peer.party.testEndpoint.servicePoint();
                return fixture.transcript.call(
                        end + " connects",
                        () -> end.endpoint.connect(listener.adapter().address(), listener.qualifier(), TIMEOUT));
            }
        }
        return fixture.random.oneIn(3) ? fixture.postAsBatch(end, List.of(request)) > 0 : fixture.post(end, request);
    }
}
