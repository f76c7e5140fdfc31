package org.jdapl.tests.differential;

import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.RECEIVE_IMMEDIATE;
import static org.jdapl.dat.Operation.RECEIVE_INVALIDATE;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventType;
import org.jdapl.dat.Operation;
import org.jdapl.dat.SharedReceiveQueue;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Waiting;

/** Waits until a step has had all its effects, and writes them down. */
final class Observer {
    /** On an emulated machine, polling without a pause would keep the adapters' threads from running. */
    private static final long PAUSE_NANOS = 2_000_000;

    private final ScriptFixture fixture;
    private final Transcript transcript;

    /** The API orders the events of one queue, but not those of different ones. */
    private final Map<String, List<String>> eventsByQueue = new TreeMap<>();

    private final Set<End> ended = new HashSet<>();

    Observer(ScriptFixture fixture) {
        this.fixture = fixture;
        transcript = fixture.transcript;
    }

    void awaitQuiescence() {
        try {
            Waiting.until("the step has had its effects", () -> {
                boolean quiescent = isQuiescent();
                if (!quiescent) {
                    LockSupport.parkNanos(PAUSE_NANOS);
                }
                return quiescent;
            });
            fixture.parties.forEach(this::takeEvents);
        } finally {
            eventsByQueue.forEach((queue, events) -> events.forEach(event -> transcript.add(queue + ": " + event)));
            fixture.parties.forEach(this::noteState);
        }
    }

    private boolean isQuiescent() {
        fixture.parties.forEach(this::takeEvents);
        if (!ended.containsAll(fixture.ending) || !fixture.breaking.isEmpty()) {
            return false;
        }
        return fixture.ends().stream().allMatch(this::isIdle)
                && fixture.parties.stream()
                        .noneMatch(party -> party.watermarkSet && party.sharedQueue.lowWatermark() == 0);
    }

    private boolean isIdle(End end) {
        return switch (end.endpoint.state()) {
            case DISCONNECTED -> true;
            case CONNECTED, UNCONNECTED ->
                end.endpoint.outstandingRequests() == 0 && (!fixture.ending.isEmpty() || !end.inbox.awaitsMessages());
            default -> false;
        };
    }

    private void takeEvents(Party party) {
        for (Event event : Events.drain(party.testEndpoint.events())) {
            transcript.cover(event.type());
            End end = party.endOf(event.endpoint());
            if (event.type() == EventType.COMPLETION) {
                noteCompletion(end, event);
            } else {
                note(end + " connection", event.type().toString());
                if (event.type().isTerminal()) {
                    ended.add(end);
                }
            }
        }
        for (Event event : Events.drain(party.testEndpoint.adapter().asyncDispatcher())) {
            transcript.cover(event.type());
            if (event.type() == EventType.ENDPOINT_BROKEN) {
                End end = party.endOf(event.endpoint());
                fixture.breaking.remove(end);
                note(end + " asynchronous", event.type().toString());
            } else {
                party.watermarkSet &= event.type() != EventType.LOW_WATERMARK;
                note(party + " asynchronous", event.type().toString());
            }
        }
    }

    private void noteCompletion(End end, Event event) {
        Operation operation = event.operation();
        transcript.cover(event.status() == CompletionStatus.SUCCESS ? operation : event.status());
        String text = operation + " " + event.cookie() + " " + event.status() + ", " + event.length() + " bytes"
                + (ended.contains(end) ? ", after the terminal event" : "");
        if (operation == RECEIVE || operation == RECEIVE_IMMEDIATE || operation == RECEIVE_INVALIDATE) {
            note(end + " receives", text + takeReceive(end, event));
        } else {
            note(end + " requests", text);
        }
    }

    /** Returns what else there is to say of a receive. */
    private String takeReceive(End end, Event event) {
        List<Range> memory = end.inbox.completed(event.cookie());
        if (event.status() != CompletionStatus.SUCCESS) {
            if (event.status() != CompletionStatus.FLUSHED) {
                Range.blank(memory, Range.lengthOf(memory));
            }
            return "";
        }
        if (end.sharesReceives()) {
            transcript.cover(Feature.SHARED_RECEIVE);
        }
        if (end.isDatagram()) {
            transcript.cover(Feature.DATAGRAM_RECEIVED);
            Range.blank(memory, Endpoint.DATAGRAM_HEADER_BYTES);
            return event.sender().equals(end.peer.endpoint.localAddress()) ? ", from its peer" : ", from a stranger";
        }
        return switch (event.operation()) {
            case RECEIVE_IMMEDIATE -> ", with " + event.immediateData();
            case RECEIVE_INVALIDATE ->
                event.invalidatedKey() == end.window.remote.key() ? ", of its window" : ", of another key";
            default -> "";
        };
    }

    private void note(String queue, String event) {
        eventsByQueue.computeIfAbsent(queue, unused -> new ArrayList<>()).add(event);
    }

    private void noteState(Party party) {
        for (End end : party.ends) {
            if (!end.endpoint.isClosed()) {
                transcript.add(end + " is " + end.endpoint.state() + " with " + end.endpoint.outstandingRequests()
                        + " requests and " + end.endpoint.outstandingReceives() + " receives; its window allows "
                        + end.window.grantedNow());
            }
        }
        SharedReceiveQueue shared = party.sharedQueue;
        transcript.add(party + " has " + shared.available() + " shared receives available, " + shared.outstanding()
                + " outstanding, and the watermark " + shared.lowWatermark());
        transcript.add(party + "'s checksums: " + party.memory.checksums());
    }
}
