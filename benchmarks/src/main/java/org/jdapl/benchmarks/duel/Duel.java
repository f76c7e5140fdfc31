package org.jdapl.benchmarks.duel;

import io.aeron.Aeron;
import io.aeron.driver.MediaDriver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.agrona.IoUtil;
import org.jdapl.benchmarks.programs.Affinity;
import org.jdapl.benchmarks.programs.Distance;
import org.jdapl.benchmarks.programs.Measure;
import org.jdapl.benchmarks.programs.Peers;
import org.jdapl.benchmarks.programs.Turn;
import org.jdapl.channel.Network;

/**
 * Lets jdapl and a peer take turns, so that both meet the same placement of the CPUs. A bare ring is timed before and
 * after each turn, and a turn counts only if both readings agree. A peer in Java runs in the same two JVMs, for about a
 * millisecond at a time. A peer in C is started for each turn, while the JVMs sleep.
 *
 * <p>It takes the number of turns, and then tests of the form {@code EXCHANGE:SIZE:PEER}. The peer is {@code aeron},
 * {@code nio}, {@code tcp}, {@code libfabric}, {@code limit} or a test of {@code ucx_perftest}. With {@code :channel}
 * behind that, jdapl uses a message channel instead of DAT. Against the peer {@code datagrams}, it uses a messenger,
 * and with {@code :recycled} that reuses the arrays of long messages.
 */
public final class Duel {
    /** The flags that Aeron needs. */
    public static final String FLAGS =
            "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED --add-opens=java.base/java.util.zip=ALL-UNNAMED";

    private static final int FIRST_WARM_UP_TURNS = 300;
    private static final int WARM_UP_TURNS = 125;
    private static final int TURNS_PER_PAUSE = 25;

    /** Starting a program takes as long as this many turns in Java. */
    private static final int TURNS_PER_PROGRAM = 50;

    private static final int RUNS_AROUND_PROGRAM = 10;

    /** A messenger's thread takes over between turns, and each turn begins with waking that up. */
    private static final int MESSAGING_TURN_FACTOR = 8;

    private final Partner partner;
    private final BareRing ring;
    private final Aeron client;
    private final Link dat;
    private final Link channel;
    private final MessengerLink messenger;
    private final Link datagrams;
    private final Link aeron;
    private final Link nio;
    private final Link tcp;
    private Link ours;
    private int warmUpTurns = FIRST_WARM_UP_TURNS;

    private Duel(Partner partner, Path directory, Network network, MessengerLink messenger, Aeron client)
            throws IOException, InterruptedException {
        this.partner = partner;
        ring = new BareRing(directory.resolve("ring"), partner.leads());
        this.client = client;
        dat = new JdaplLink(network.adapter(), partner);
        channel = new ChannelLink(network, partner);
        this.messenger = messenger;
        datagrams = new DatagramLink(network.adapter(), partner);
        ours = dat;
        aeron = new AeronLink(client, partner.leads(), Link.MAX_BYTES);
        nio = SocketLink.unix(directory.resolve("socket"), partner);
        tcp = SocketLink.loopbackTcp(partner);
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        String inherited = Partner.inheritedDirectory();
        Path directory =
                inherited == null ? Files.createTempDirectory(Path.of("/dev/shm"), "duel") : Path.of(inherited);
        Partner partner = inherited == null ? Partner.startFollower(directory, List.of(arguments)) : Partner.leader();
        try (MediaDriver driver = partner.leads() ? AeronLink.launchDriver(directory.resolve("aeron")) : null;
                Network network = Network.open("ofa-v2-scif0-m");
                MessengerLink messenger = new MessengerLink(network.adapter(), partner);
                Aeron client = AeronLink.connect(directory.resolve("aeron"))) {
            Duel duel = new Duel(partner, directory, network, messenger, client);
            Affinity.pinThisThread(partner.leads() ? 0 : 1);
            for (String test : Arrays.copyOfRange(arguments, 1, arguments.length)) {
                List<Turn> turns = duel.run(test, Integer.parseInt(arguments[0]));
                Turn.print(test, partner.leads() ? turns : List.of());
            }
            partner.release();
            if (driver != null) {
                partner.awaitExit();
            }
        } finally {
            if (partner.leads()) {
                IoUtil.delete(directory.toFile(), true);
            }
        }
    }

    private List<Turn> run(String test, int turns) throws IOException, InterruptedException {
        String[] parts = test.split(":", -1);
        Exchange exchange = Exchange.valueOf(parts[0]);
        int size = Integer.parseInt(parts[1]);
        ours = test.endsWith(":channel") ? channel : dat;
        if (parts[2].equals("datagrams")) {
            ours = messenger.recycling(test.endsWith(":recycled"));
        }
        return switch (parts[2]) {
            case "aeron" ->
                size <= Link.MAX_BYTES
                        ? against(aeron, exchange, size, turns)
                        : against(new AeronLink(client, partner.leads(), size), exchange, size, turns / 3);
            case "datagrams" -> against(datagrams, exchange, size, turns / 3);
            case "nio" -> against(nio, exchange, size, turns / 10);
            case "tcp" -> against(tcp, exchange, size, turns / 10);
            case "libfabric" -> against(Peers.libfabric(size), exchange, size, turns);
            case "limit" -> against(Peers.limit(limitTestOf(exchange), size), exchange, size, turns);

            default -> against(Peers.ucx(parts[2], size), exchange, size, turns);
        };
    }

    private static String limitTestOf(Exchange exchange) {
        return exchange.isRoundTrip() ? "latency" : exchange == Exchange.STREAM ? "stream" : "copy";
    }

    private List<Turn> against(Link peer, Exchange exchange, int size, int count)
            throws IOException, InterruptedException {
        warmUp(peer, exchange, size);
        List<Turn> turns = new ArrayList<>();
        for (int turn = 0; turn < count; turn++) {
            pauseNowAndThen(turn, 10);
            Distance before = ring.measure();
            double ourTime = time(ours, exchange, size);
            double peersTime = time(peer, exchange, size);
            if (ring.measure() == before) {
                turns.add(new Turn(before, ourTime, peersTime));
            }
        }
        return turns;
    }

    private List<Turn> against(Measure program, Exchange exchange, int size, int count)
            throws IOException, InterruptedException {
        warmUp(ours, exchange, size);
        boolean crossesCpus = exchange != Exchange.WRITE && exchange != Exchange.READ;
        List<Turn> turns = new ArrayList<>();
        for (int turn = 0; turn <= count / TURNS_PER_PROGRAM; turn++) {
            Distance before = ring.measure();
            double[] ourTimes = new double[2 * RUNS_AROUND_PROGRAM];
            for (int i = 0; i < RUNS_AROUND_PROGRAM; i++) {
                ourTimes[i] = time(ours, exchange, size);
            }
            double peersTime = partner.leads() ? program.take() : 0;
            partner.release();
            boolean steady = ring.measure() == before;
            for (int i = RUNS_AROUND_PROGRAM; i < ourTimes.length; i++) {
                ourTimes[i] = time(ours, exchange, size);
            }
            Arrays.sort(ourTimes);
            if (steady || !crossesCpus) {
                turns.add(new Turn(crossesCpus ? before : Distance.ANY, ourTimes[RUNS_AROUND_PROGRAM], peersTime));
            }
        }
        return turns;
    }

    private void warmUp(Link peer, Exchange exchange, int size) throws IOException, InterruptedException {
        for (int turn = 0; turn < warmUpTurns; turn++) {
            pauseNowAndThen(turn, 30);
            ring.measure();
            time(ours, exchange, size);
            if (!(peer instanceof SocketLink) || turn % 10 == 0) {
                time(peer, exchange, size);
            }
        }
        warmUpTurns = WARM_UP_TURNS;
    }

    /** Both CPUs are taken, so the JIT compiler needs a pause. The host also moves CPUs that rest. */
    private static void pauseNowAndThen(int turn, int millis) throws InterruptedException {
        if (turn % TURNS_PER_PAUSE == 0) {
            Thread.sleep(millis);
        }
    }

    private double time(Link link, Exchange exchange, int size) throws IOException {
        int count = exchange.countFor(size) * (ours == messenger ? MESSAGING_TURN_FACTOR : 1);
        long start = System.nanoTime();
        link.run(exchange, size, count);
        long nanos = System.nanoTime() - start;
        link.awaitIdle();
        return (double) nanos / count / (exchange.isRoundTrip() ? 2 : 1);
    }
}
