package org.jdapl.tests.differential;

import static org.jdapl.dat.Operation.RDMA_READ;
import static org.jdapl.dat.Operation.RDMA_WRITE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.dat.Privilege.REMOTE_READ;
import static org.jdapl.dat.Privilege.REMOTE_WRITE;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jdapl.dat.CompletionFlags;

/** Steps that move data over a connection, and leave it up. */
final class Traffic {
    private Traffic() {}

    /** Posts as many requests as fit, or fewer, at one end or at both. */
    static void burst(ScriptFixture fixture, End end) {
        List<End> senders = fixture.random.oneIn(3) ? List.of(end, end.peer) : List.of(end);
        // All requests are made first, since making a request reads state that posting changes.
        List<List<Request>> bursts = senders.stream()
                .map(sender -> some(fixture, sender, fixture.random.between(1, sender.options.requestDepth())))
                .toList();
        for (int i = 0; i < senders.size(); i++) {
            fixture.postEitherWay(senders.get(i), bursts.get(i));
        }
    }

    static List<Request> some(ScriptFixture fixture, End end, int count) {
        return Stream.generate(new Requests(fixture, end)::any).limit(count).toList();
    }

    /**
     * Posts more than fits. No request is suppressed, since that would free its place at a time of the device's choice.
     */
    static void overfill(ScriptFixture fixture, End end) {
        List<Request> requests = Stream.generate(new Requests(fixture, end)::oneSided)
                .limit(end.options.requestDepth() + 2L)
                .toList();
        requests.forEach(request -> request.flags = CompletionFlags.DEFAULT);
        if (fixture.random.oneIn(2)) {
            if (fixture.postAsBatch(end, requests) < requests.size()) {
                fixture.transcript.cover(Feature.PART_OF_A_BATCH);
            }
            return;
        }
        for (Request request : requests) {
            if (!fixture.post(end, request)) {
                fixture.transcript.cover(Feature.FULL_QUEUE);
            }
        }
    }

    /** Reads, passes on what was read behind a fence, and reads that back. */
    static void relay(ScriptFixture fixture, End end) {
        if (!end.canRead() || end.options.requestDepth() < 3) {
            return;
        }
        Requests requests = new Requests(fixture, end);
        Request write = requests.transfer(RDMA_WRITE, REMOTE_WRITE);
        Request read = requests.transfer(RDMA_READ, REMOTE_READ);
        if (Range.lengthOf(read.local) > Range.lengthOf(write.local)) {
            return;
        }
        write.local = read.local;
        write.flags = write.flags.with(CompletionFlags.FENCE);
        fixture.post(end, read);
        fixture.post(end, write);
        if (!write.target.name().equals("window")) {
            Request check = requests.withMemory(RDMA_READ, Range.lengthOf(write.local));
            check.target = write.target;
            fixture.post(end, check);
        }
    }

    /** Posts a send that has to wait, with requests behind it, and only then its receive. */
    static void sendEarly(ScriptFixture fixture, End end) {
        Inbox inbox = end.peer.inbox;
        if (inbox.hasSpare()) {
            return;
        }
        List<Range> room = end.peer.party.memory.claim(fixture.random.length(), inbox.maxSegments);
        stall(fixture, end, Range.lengthOf(room));
        inbox.post(room, CompletionFlags.DEFAULT);
        inbox.promise();
    }

    /** Posts a send of at most a length to a peer that has no receive, and requests behind it. */
    static void stall(ScriptFixture fixture, End end, int length) {
        Requests requests = new Requests(fixture, end);
        List<Request> stalled = new ArrayList<>(List.of(requests.withMemory(SEND, length)));
        for (int left = fixture.random.between(0, end.options.requestDepth()); left > 0; left--) {
            stalled.add(requests.oneSided());
        }
        // When Soft-RoCE resends a fenced request, it waits for ever for the reads that follow it.
        boolean readFollows = false;
        for (int i = stalled.size() - 1; i >= 0; i--) {
            Request request = stalled.get(i);
            readFollows |= request.operation == RDMA_READ || request.isAtomic();
            if (readFollows && request.flags.isFenced()) {
                request.flags = CompletionFlags.DEFAULT;
            }
        }
        stalled.forEach(request -> fixture.post(end, request));
    }

    /** Posts requests with no connection: they are refused before one, and flushed after one. */
    static void postUnconnected(ScriptFixture fixture, End end) {
        Requests requests = new Requests(fixture, end);
        fixture.postEitherWay(end, List.of(requests.withMemory(SEND, fixture.random.length()), requests.oneSided()));
    }
}
