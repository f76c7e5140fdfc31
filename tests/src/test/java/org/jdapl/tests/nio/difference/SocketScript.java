package org.jdapl.tests.nio.difference;

import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.nio.channels.ServerSocketChannel;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import org.jdapl.tests.support.TestScale;

/** The script of a seed: connections that each reach the switch in one way, take random steps, and end. */
final class SocketScript {
    static final int CONNECTIONS = TestScale.of(3, 16, 100);

    private static final int STEPS = 30;
    private static final int STEPS_AFTER_AN_ENDING = 8;

    /** More than TCP takes, with the send buffer that scripts set, from a peer that does not read. */
    private static final int LONG_WRITE = 600_000;

    private final SwitchPoint point;
    private final long seed;
    private final Outcomes outcomes = new Outcomes();
    private final Outcomes reference;

    /** With a reference, the run fails at the first step that differs, since later steps might wait in vain. */
    SocketScript(SwitchPoint point, long seed, Outcomes reference) {
        this.point = point;
        this.seed = seed;
        this.reference = reference;
    }

    @CanIgnoreReturnValue
    Outcomes run(Route route) {
        // The first values of neighbouring seeds are alike unless the seeds are spread.
        Random seeds = new Random(seed * 0x9e37_79b9_7f4a_7c15L + point.name().hashCode());
        try (ServerSocketChannel listener = route.provider().openServerSocketChannel()) {
            listener.bind(Trial.anyPort());
            if (route == Route.EAGER) {
                new Trial(route).run(trial -> awaitServicePoint(trial, listener));
            }
            for (int i = 0; i < CONNECTIONS; i++) {
                log("connection " + i);
                Random random = new Random(seeds.nextLong());
                new Trial(route).run(trial -> runConnection(trial, listener, random));
            }
        } catch (AssertionError | IOException | RuntimeException e) {
            throw new AssertionError("seed " + seed + " on " + route + ", after\n    " + outcomes.tail() + "\n" + e, e);
        }
        return outcomes;
    }

    /** The adapter opens in the background, and until then no offer can succeed. */
    private static void awaitServicePoint(Trial trial, ServerSocketChannel listener) throws Exception {
        Counts start = Counts.of(trial.route());
        Pair pair = trial.pair(listener);
        Io.await("a first connection moves", () -> {
            Io.write(pair.client(), "x");
            Io.read(pair.server(), 1);
            return Counts.of(trial.route()).since(start).moved() >= 2;
        });
    }

    private void runConnection(Trial trial, ServerSocketChannel listener, Random random) throws Exception {
        Route route = trial.route();
        Counts start = Counts.of(route);
        ScriptEnd client = new ScriptEnd("client", trial.connect(listener));
        ScriptEnd server = new ScriptEnd("server", trial.own(listener.accept()));
        client.join(server);
        SocketSteps steps = new SocketSteps(
                random, List.of(trial.emptySelector(), trial.emptySelector()), afterMetReset(route), this::log);
        Supplier<ScriptEnd> anyEnd = () -> random.nextBoolean() ? client : server;

        reachSwitch(steps, client, random, () -> awaitMove(route, start));
        Counts atSwitch = Counts.of(route).since(start);
        for (int i = random.nextInt(2 * STEPS); i > 0; i--) {
            steps.use(anyEnd.get());
        }
        while (client.channel().isOpen() || server.channel().isOpen()) {
            ScriptEnd end = anyEnd.get();
            steps.finish(end);
            for (int i = random.nextInt(2 * STEPS_AFTER_AN_ENDING); i > 0; i--) {
                steps.use(random.nextBoolean() ? end.peer() : anyEnd.get());
            }
            steps.readToTheEnd(end.peer());
        }
        if (route != Route.JDK) {
            assertCounts(atSwitch, Counts.of(route).since(start), client.received() + server.received());
        }
    }

    private void reachSwitch(SocketSteps steps, ScriptEnd client, Random random, Trial.Action awaitMove)
            throws Exception {
        ScriptEnd either = random.nextBoolean() ? client : client.peer();
        switch (point) {
            case OFFSET_0 -> awaitMove.run();
            case OFFSET_1 -> {
                // The byte stays unread, so the reader later has to go from TCP to the ring.
                steps.send(client, 1);
                awaitMove.run();
            }
            case MID_WRITE -> steps.stream(client, LONG_WRITE, awaitMove);
            case AFTER_HALF_CLOSE -> {
                steps.shutdownOutput(either);
                if (random.nextBoolean()) {
                    steps.read(either.peer());
                }
                steps.send(either.peer(), 1);
                // The client counts a byte once it has written or read it.
                if (either == client) {
                    steps.read(client);
                }
                awaitMove.run();
            }
            case RACING -> {
                steps.send(client, 1);
                if (random.nextInt(3) == 0) {
                    steps.shutdownOutput(either);
                }
            }
            case NEVER -> {}
        }
    }

    /** Linux reports a reset once, but a ring that was reset never seems to end cleanly. */
    private Set<String> afterMetReset(Route route) {
        if (!route.moves()) {
            return Set.of("-1");
        }
        return point == SwitchPoint.RACING ? Set.of("-1", "SocketException") : Set.of("SocketException");
    }

    private static void awaitMove(Route route, Counts start) {
        if (route.moves()) {
            until(
                    () -> "both ends have moved: " + route.counters().getReasons() + " "
                            + route.counters().getProblem(),
                    () -> Counts.of(route).since(start).moved() == 2);
        }
    }

    /** The fallback would pass every script, so the counters must show where the switch was. */
    private void assertCounts(Counts atSwitch, Counts counts, long received) {
        String all = counts + ", and at the switch " + atSwitch;
        assertEquals(counts.movedReceived() + counts.tcpReceived(), received, all);
        boolean asForced =
                switch (point) {
                    case OFFSET_0 -> counts.moved() == 2 && counts.tcpSent() == 0 && counts.tcpReceived() == 0;
                    case OFFSET_1, AFTER_HALF_CLOSE ->
                        counts.moved() == 2 && counts.tcpSent() == 1 && counts.tcpReceived() <= 1;
                    case MID_WRITE ->
                        atSwitch.tcpSent() > 0
                                && atSwitch.movedSent() > 0
                                && atSwitch.tcpSent() + atSwitch.movedSent() == LONG_WRITE
                                && counts.tcpSent() == atSwitch.tcpSent();
                    case RACING -> counts.tcpSent() > 0;
                    case NEVER -> counts.moved() == 0 && counts.movedSent() == 0;
                };
        assertTrue(asForced, all);
    }

    private void log(String line) {
        outcomes.add(line);
        if (reference != null) {
            String difference = outcomes.differencesFrom(reference);
            assertTrue(difference.isEmpty(), difference + "\n");
        }
    }
}
