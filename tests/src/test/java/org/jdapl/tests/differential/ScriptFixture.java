package org.jdapl.tests.differential;

import static org.jdapl.dat.Operation.RDMA_READ;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jdapl.dat.RequestBatch;
import org.jdapl.dat.ServiceType;
import org.jdapl.tests.support.TestEndpoint;

/** The two parties of a script, and what the step that is under way leaves to wait for. */
final class ScriptFixture {
    private static final int CONNECTIONS = 2;

    final Script.Scope scope;
    final SeededRandom random;
    final Transcript transcript;
    final List<Party> parties;

    /** The endpoints whose connection or attempt this step ends. */
    final List<End> ending = new ArrayList<>();

    /** The endpoints that the asynchronous dispatcher has yet to report as broken. */
    final List<End> breaking = new ArrayList<>();

    private final List<Range> held = new ArrayList<>();
    private int pairs;

    ScriptFixture(
            TestEndpoint first, TestEndpoint second, Script.Scope scope, SeededRandom random, Transcript transcript) {
        this.scope = scope;
        this.random = random;
        this.transcript = transcript;
        parties = List.of(
                new Party("a", first, scope.windows(), random, transcript),
                new Party("b", second, scope.windows(), random, transcript));
        for (int i = 0; i < CONNECTIONS; i++) {
            addPair(ServiceType.RELIABLE);
        }
        addPair(ServiceType.DATAGRAM);
    }

    void addPair(ServiceType type) {
        End first = new End(parties.get(0), pairs, type, random);
        End second = new End(parties.get(1), pairs++, type, random);
        first.peer = second;
        second.peer = first;
    }

    List<End> ends() {
        return parties.stream().flatMap(party -> party.ends.stream()).toList();
    }

    /** Returns some kinds in a random order, but with those first that have not come up yet. */
    <T> List<T> rarestFirst(T[] kinds) {
        List<T> order = random.shuffled(List.of(kinds));
        order.sort(Comparator.comparing(transcript.covered()::contains));
        return order;
    }

    /** Has a claimed range released when the step is over. */
    void holdForStep(Range range) {
        held.add(range);
    }

    void expectEnd(End end) {
        ending.add(end);
        ending.add(end.peer);
    }

    /** Posts one request, and tells whether the queue accepted it. */
    boolean post(End end, Request request) {
        cover(request);
        return transcript.attempt(end + " posts " + request, () -> request.tryPost(end.endpoint));
    }

    /** Posts requests in one call, and returns how many were taken. */
    int postAsBatch(End end, List<Request> requests) {
        RequestBatch batch = end.endpoint.createBatch();
        for (Request request : requests) {
            cover(request);
            transcript.call(end + " batches " + request, () -> request.addTo(batch));
        }
        transcript.cover(Feature.BATCH);
        int added = batch.size();
        transcript.call(end + " posts the batch", () -> transcript.add("the queue takes " + batch.post()));
        return added - batch.size();
    }

    void postEitherWay(End end, List<Request> requests) {
        if (random.oneIn(3)) {
            postAsBatch(end, requests);
        } else {
            requests.forEach(request -> post(end, request));
        }
    }

    void endStep() {
        held.forEach(range -> range.area().release(range));
        held.clear();
        ending.clear();
        for (End end : ends()) {
            end.inbox.forgetPromises();
            end.window.beingInvalidated = false;
        }
        parties.forEach(party -> party.ends.removeIf(end -> end.endpoint.isClosed()));
        transcript.endStep();
    }

    private void cover(Request request) {
        if (request.local.size() > 1) {
            transcript.cover(request.operation == RDMA_READ ? Feature.SCATTER : Feature.GATHER);
        }
        if (Range.lengthOf(request.local) == 0) {
            transcript.cover(Feature.NO_BYTES);
        }
    }
}
