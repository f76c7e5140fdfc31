package org.jdapl.tests.differential;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BiConsumer;
import org.jdapl.dat.EndpointState;

/** The kinds of step, each with how likely it is for an endpoint that is connected, that is not, and for datagrams. */
enum ScriptStep {
    BURST(Traffic::burst, 24, 0, 0),
    OVERFILL(Traffic::overfill, 2, 0, 0),
    RELAY(Traffic::relay, 4, 0, 0),
    SEND_EARLY(Traffic::sendEarly, 4, 0, 0),
    POST_UNCONNECTED(Traffic::postUnconnected, 0, 3, 1),
    POST_RECEIVES(Receives::post, 5, 3, 2),
    RESIZE_SHARED_QUEUE(Receives::resizeShared, 1, 0, 1),
    SET_WATERMARK(Receives::setWatermark, 2, 0, 1),
    BIND_WINDOW(Windows::bind, 16, 1, 0),
    UNBIND_WINDOW(Windows::unbind, 2, 1, 0),
    MISTAKE(Mistake::makeAny, 10, 0, 0),
    FAULT(Fault::commitAny, 10, 0, 0),
    CONNECT(Connections::connect, 0, 20, 0),
    RESET(Connections::reset, 0, 2, 0),
    DISCONNECT(Connections::disconnect, 3, 0, 0),
    REPLACE(Connections::replace, 0, 3, 1),
    SEND_DATAGRAMS(DatagramTraffic::send, 0, 0, 10),
    OVERRUN_SHARED_RECEIVE(DatagramTraffic::overrunSharedReceive, 0, 0, 3),
    SEND_IN_VAIN(DatagramTraffic::sendWithoutReceive, 0, 0, 1);

    @SuppressWarnings("ImmutableEnumChecker") // All actions are references to static methods.
    private final BiConsumer<ScriptFixture, End> action;

    private final int connected;
    private final int unconnected;
    private final int datagram;

    ScriptStep(BiConsumer<ScriptFixture, End> action, int connected, int unconnected, int datagram) {
        this.action = action;
        this.connected = connected;
        this.unconnected = unconnected;
        this.datagram = datagram;
    }

    /** Picks an endpoint and takes a step with it. Some steps do nothing unless things are right for them. */
    static ScriptStep makeAny(ScriptFixture fixture) {
        boolean datagrams = fixture.random.oneIn(7);
        End end = fixture.random.among(fixture.ends().stream()
                .filter(candidate -> candidate.isDatagram() == datagrams)
                .toList());
        List<ScriptStep> candidates = new ArrayList<>();
        for (ScriptStep step : values()) {
            candidates.addAll(Collections.nCopies(step.weightFor(end), step));
        }
        ScriptStep step = fixture.random.among(candidates);
        step.action.accept(fixture, end);
        return step;
    }

    private int weightFor(End end) {
        if (!end.party.hasWindows && (this == BIND_WINDOW || this == UNBIND_WINDOW)) {
            return 0;
        }
        return end.isDatagram() ? datagram : end.is(EndpointState.CONNECTED) ? connected : unconnected;
    }
}
