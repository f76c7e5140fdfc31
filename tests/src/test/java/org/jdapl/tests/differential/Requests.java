package org.jdapl.tests.differential;

import static org.jdapl.dat.Operation.COMPARE_AND_SWAP;
import static org.jdapl.dat.Operation.FETCH_AND_ADD;
import static org.jdapl.dat.Operation.RDMA_READ;
import static org.jdapl.dat.Operation.RDMA_WRITE;
import static org.jdapl.dat.Operation.RDMA_WRITE_WITH_IMMEDIATE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.dat.Operation.SEND_WITH_INVALIDATE;
import static org.jdapl.dat.Privilege.REMOTE_ATOMIC;
import static org.jdapl.dat.Privilege.REMOTE_READ;
import static org.jdapl.dat.Privilege.REMOTE_WRITE;

import java.util.List;
import java.util.Optional;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.Operation;
import org.jdapl.dat.Privilege;

/** Makes valid requests for one endpoint, whose memory overlaps that of no other operation. */
final class Requests {
    private final ScriptFixture fixture;
    private final SeededRandom random;
    private final End end;
    private final Window window;

    Requests(ScriptFixture fixture, End end) {
        this.fixture = fixture;
        this.end = end;
        random = fixture.random;
        window = end.peer.window;
    }

    /** Returns a request of any kind. If it needs a receive, the peer has one for it. */
    Request any() {
        if (random.oneIn(2) || !provideReceive()) {
            return oneSided();
        }
        int room = end.peer.inbox.promise();
        if (random.oneIn(3)) {
            return transfer(RDMA_WRITE_WITH_IMMEDIATE, REMOTE_WRITE);
        }
        int length = random.oneIn(3) ? room : random.between(0, room);
        if (window.beingInvalidated || !window.isBound() || !random.oneIn(3)) {
            return withMemory(SEND, length);
        }
        window.beingInvalidated = true;
        Request request = withMemory(SEND_WITH_INVALIDATE, length);
        request.target = Target.through(window, window.range);
        return request;
    }

    /** Returns a request that needs no receive. */
    Request oneSided() {
        if (!end.canRead() || random.oneIn(3)) {
            return transfer(RDMA_WRITE, REMOTE_WRITE);
        }
        return random.oneIn(2) ? transfer(RDMA_READ, REMOTE_READ) : atomic();
    }

    /** Makes sure that the peer has a spare receive, unless its queue is full. */
    boolean provideReceive() {
        return end.peer.inbox.hasSpare() || end.peer.inbox.post(random.length(), CompletionFlags.DEFAULT);
    }

    /** Returns a request with flags and at most a length of local memory, but no target. */
    Request withMemory(Operation operation, int length) {
        Request request = new Request(operation, end.party.nextCookie());
        request.operand = random.word();
        request.flags = flags(operation);
        request.local =
                request.isAtomic() ? List.of(word()) : end.party.memory.claim(length, end.options.maxSegments());
        request.local.forEach(fixture::holdForStep);
        return request;
    }

    CompletionFlags flags(Operation operation) {
        boolean message =
                operation == SEND || operation == SEND_WITH_INVALIDATE || operation == RDMA_WRITE_WITH_IMMEDIATE;
        return maybe(fixture.scope.suppression(), CompletionFlags.SUPPRESS, Feature.SUPPRESS)
                .with(maybe(true, CompletionFlags.FENCE, Feature.FENCE))
                .with(maybe(message, CompletionFlags.SOLICITED, Feature.SOLICITED))
                .with(maybe(end.options.unsignalled(), CompletionFlags.UNSIGNALLED, Feature.UNSIGNALLED));
    }

    /** Returns a write or a read. */
    Request transfer(Operation operation, Privilege privilege) {
        boolean windowed = window.allows(privilege) && random.oneIn(2);
        Range within = reach(windowed);
        Range remote = within.area().claim(within, random.length(), random);
        return aim(withMemory(operation, remote.length()), remote, windowed);
    }

    private Request atomic() {
        boolean windowed = window.allows(REMOTE_ATOMIC) && random.oneIn(2);
        Range within = reach(windowed);
        Range remote = within.area().claimWord(within, random).orElse(null);
        if (remote == null) {
            return oneSided();
        }
        Request request = withMemory(random.oneIn(2) ? FETCH_AND_ADD : COMPARE_AND_SWAP, Long.BYTES);
        if (random.oneIn(2)) {
            request.operand = remote.area().region.getLong(remote.offset());
        }
        return aim(request, remote, windowed);
    }

    private Range reach(boolean windowed) {
        return windowed
                ? window.range
                : random.among(end.peer.party.memory.open).whole();
    }

    private Request aim(Request request, Range remote, boolean windowed) {
        fixture.holdForStep(remote);
        request.target = windowed ? Target.through(window, remote) : Target.of(remote);
        if (windowed) {
            fixture.transcript.cover(Feature.THROUGH_A_WINDOW);
        }
        return request;
    }

    private Range word() {
        Optional<Range> word;
        do {
            Area area = end.party.memory.anyWritable();
            word = area.claimWord(area.whole(), random);
        } while (word.isEmpty());
        return word.get();
    }

    private CompletionFlags maybe(boolean allowed, CompletionFlags flag, Feature feature) {
        if (!allowed || !random.oneIn(4)) {
            return CompletionFlags.DEFAULT;
        }
        fixture.transcript.cover(feature);
        return flag;
    }
}
