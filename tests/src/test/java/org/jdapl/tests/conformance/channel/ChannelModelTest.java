package org.jdapl.tests.conformance.channel;

import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.jdapl.channel.PeerClosedException;
import org.jdapl.channel.PeerLostException;
import org.jdapl.dat.Capability;
import org.jdapl.tests.conformance.ConformanceCase;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Entries;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.Peer;
import org.jdapl.tests.support.PeerProcess;
import org.jdapl.tests.support.SharedAdapters;
import org.jdapl.tests.support.TestScale;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/**
 * Seeded scripts of sends, receives, stalls, closes, aborts and kills, in which each direction of a channel must behave as a
 * plain queue does. The far side is a process of its own, unless {@code jdapl.test.oneProcess} is set.
 */
public final class ChannelModelTest extends ConformanceCase {
    private static final long SEED = Long.getLong("jdapl.test.seed", 1);
    private static final boolean ONE_PROCESS = Boolean.getBoolean("jdapl.test.oneProcess");
    private static final Duration BRIEF = Duration.ofMillis(5);
    private static final int MAX_RING = 64 << 10;
    private static final int LONGEST = 3 * MAX_RING;
    private static final int STEPS = TestScale.of(10, 25, 200);

    private enum Ending {
        CLOSE,
        ABORT,
        KILL
    }

    /** One direction, and the messages that it must still deliver. */
    private record Direction(Peer from, Peer to, Queue<ModelParty.Item> model) {}

    private SplittableRandom random;
    private Peer near;
    private Peer far;
    private int ringSize;

    @Factory(dataProvider = "entries")
    public ChannelModelTest(String entry) {
        super(entry);
    }

    @Override
    protected AutoCloseable openOtherEnd() {
        return () -> {
            try (Peer last = far) {
                ModelParty.at(local).stop();
                last.run(place -> ModelParty.at(place).stop());
            }
        };
    }

    @Test(groups = {Groups.CM, Groups.SMOKE})
    public void eachDirectionIsAQueue() {
        random = new SplittableRandom(SEED * 31 + entry.hashCode());
        near = Peer.of(local);
        start(near, MAX_RING);
        startFarSide();
        // Each ending comes once, and then they come by chance. A kill costs a new JVM, so there are few.
        List<Ending> endings = new ArrayList<>(List.of(Ending.CLOSE, ONE_PROCESS ? Ending.ABORT : Ending.KILL));
        for (int i = 0; i < TestScale.of(1, 4, 100); i++) {
            endings.add(i % 2 == 0 ? Ending.ABORT : random.nextInt(4) > 0 || ONE_PROCESS ? Ending.CLOSE : Ending.KILL);
        }
        for (int i = 0; i < endings.size(); i++) {
            try {
                runConnection(endings.get(i));
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("seed " + SEED + ", connection " + i + ", " + endings.get(i) + ": " + e, e);
            }
        }
    }

    private void runConnection(Ending ending) {
        boolean nearConnects = random.nextBoolean();
        Peer client = nearConnects ? near : far;
        Peer server = nearConnects ? far : near;
        String address = server.ask(place -> ModelParty.at(place).address());
        client.run(place -> ModelParty.at(place).connect(address));
        server.run(place -> ModelParty.at(place).accept());
        Direction out = new Direction(near, far, new ArrayDeque<>());
        Direction in = new Direction(far, near, new ArrayDeque<>());
        for (int step = 0; step < STEPS; step++) {
            Direction direction = random.nextBoolean() ? out : in;
            switch (random.nextInt(6)) {
                case 0, 1 -> offer(direction, items(1 + random.nextInt(6), ringSize / 2));
                case 2 -> take(direction, random.nextInt(direction.model().size() + 1));
                case 3 -> stream(direction);
                case 4 -> stall(direction);
                default -> {
                    take(direction, direction.model().size());
                    assertEquals(receive(direction.to(), 1, BRIEF), List.of(), "a message that nobody sent");
                }
            }
        }
        Direction last = ending == Ending.KILL || random.nextBoolean() ? in : out;
        offer(last, items(3, ringSize / 2));
        end(last, ending);
    }

    /** Sends to a side that is not receiving. What finds no room must leave no trace. */
    private int offer(Direction direction, List<ModelParty.Item> items) {
        int sent = send(direction.from(), items, BRIEF);
        direction.model().addAll(items.subList(0, sent));
        long held =
                direction.model().stream().mapToLong(ModelParty.Item::length).sum();
        assertTrue(held <= ringSize, held + " bytes wait in a ring of " + ringSize);
        return sent;
    }

    private void take(Direction direction, int count) {
        List<String> expected = IntStream.range(0, count)
                .mapToObj(i -> direction.model().remove().digest())
                .toList();
        assertEquals(receive(direction.to(), count, TIMEOUT), expected);
    }

    /** Both sides work at once, so messages may be longer than the ring. */
    private void stream(Direction direction) {
        List<ModelParty.Item> items = items(1 + random.nextInt(TestScale.of(8, 60, 60)), 3 * ringSize);
        Background<Integer> sender = Background.call(() -> send(direction.from(), items, TIMEOUT));
        direction.model().addAll(items);
        take(direction, direction.model().size());
        assertEquals(sender.result(), items.size());
    }

    /** Sends until the receiver holds the sender up. A receiver in another process is stopped meanwhile. */
    private void stall(Direction direction) {
        PeerProcess stopped = direction.to() instanceof PeerProcess process ? process : null;
        if (stopped != null) {
            stopped.pause();
        }
        try {
            while (offer(direction, items(20, 2 * ringSize)) == 20) {
                // The ring has had room for all of them.
            }
        } finally {
            if (stopped != null) {
                stopped.resume();
            }
        }
    }

    /** A close delivers everything. Otherwise the receiver gets the first messages, and never a wrong or a partial one. */
    private void end(Direction direction, Ending ending) {
        switch (ending) {
            case CLOSE ->
                direction.from().run(place -> ModelParty.at(place).channel().close());
            case ABORT ->
                direction.from().run(place -> ModelParty.at(place).channel().abort());
            case KILL -> ((PeerProcess) far).kill();
        }
        // What was sent through shared memory has arrived by then.
        boolean mapped = !attributes().supports(Capability.OTHER_HOSTS) && !Entries.isProxied(entry);
        List<String> seen = receive(direction.to(), Integer.MAX_VALUE, TIMEOUT);
        List<String> expected = new ArrayList<>(direction.model().stream()
                .limit((ending == Ending.CLOSE || mapped) ? Long.MAX_VALUE : Math.max(0, seen.size() - 1))
                .map(ModelParty.Item::digest)
                .toList());
        expected.add((ending == Ending.CLOSE ? PeerClosedException.class : PeerLostException.class).getSimpleName());
        assertEquals(seen, expected);
        direction.to().run(place -> ModelParty.at(place).channel().close());
        if (ending == Ending.KILL) {
            startFarSide();
        }
    }

    private void startFarSide() {
        far = ONE_PROCESS ? Peer.of(SharedAdapters.newTestEndpoint(entry, "remote")) : PeerProcess.shared(entry);
        ringSize = MAX_RING >> random.nextInt(5);
        start(far, ringSize);
    }

    /** The lengths are spread evenly over the orders of magnitude. */
    private List<ModelParty.Item> items(int count, int longest) {
        return IntStream.range(0, count)
                .mapToObj(i -> new ModelParty.Item(
                        random.nextInt((longest >> random.nextInt(12)) + 1),
                        random.nextLong(),
                        pick(ModelParty.Sending.values())))
                .toList();
    }

    private List<String> receive(Peer side, int count, Duration timeout) {
        ModelParty.Receiving way = pick(ModelParty.Receiving.values());
        return side.ask(place -> ModelParty.at(place).receive(count, way, timeout, LONGEST));
    }

    private <T> T pick(T[] values) {
        return values[random.nextInt(values.length)];
    }

    private static int send(Peer side, List<ModelParty.Item> items, Duration timeout) {
        return side.ask(place -> ModelParty.at(place).send(items, timeout));
    }

    private static void start(Peer side, int size) {
        side.run(place -> ModelParty.start(place, size));
    }
}
