package org.jdapl.frameworks.netty.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jdapl.frameworks.netty.Counters;

/** A fresh set of JVMs, which measure one row after another. */
final class Round implements AutoCloseable {
    private static final Duration TURN = Duration.ofMillis(40);
    private static final Duration IDLE_TURN = Duration.ofSeconds(1);
    private static final int IDLE_TURNS = 3;
    /** Lets the threads of one contender fall asleep before the other starts. */
    private static final Duration BETWEEN_TURNS = Duration.ofMillis(5);

    private static final Duration MOVE_LIMIT = Duration.ofSeconds(30);
    private static final Duration WARM_UP_LIMIT = Duration.ofSeconds(30);
    private static final int WARM_UP_STEP_TURNS = 8;
    private static final int WARM_COMPILATION_MILLIS = 20;

    private record Role(boolean server, boolean onJdapl, int cpu) {}

    private final Map<Role, WorkerProcess> workers = new HashMap<>();
    private final Path jdk;
    private final List<String> flags;

    Round(Path jdk, List<String> flags) {
        this.jdk = jdk;
        this.flags = flags;
    }

    List<Turn> measure(Row row, int turns) throws IOException, InterruptedException {
        int serverCpu = row.ends() == Row.Ends.BOTH_ON_ONE_CPU ? 0 : 1;
        WorkerProcess client = worker(new Role(false, row.ends() != Row.Ends.SERVER_ONLY, 0));
        WorkerProcess server = worker(new Role(true, row.ends() != Row.Ends.CLIENT_ONLY, serverCpu));
        WorkerProcess tcpClient = worker(new Role(false, false, 0));
        WorkerProcess tcpServer = worker(new Role(true, false, serverCpu));
        Counters atStart = client.counters().plus(server.counters());
        if (row.workload() == Workload.PAUSED_ECHO) {
            // With its pauses, this workload would need minutes to get its code compiled.
            try (Pair ours = Pair.open(client, server, Workload.ECHO);
                    Pair tcp = Pair.open(tcpClient, tcpServer, Workload.ECHO)) {
                warmUp(ours);
                warmUp(tcp);
            }
            atStart = client.counters().plus(server.counters());
        }
        try (Pair ours = Pair.open(client, server, row.workload());
                Pair tcp = Pair.open(tcpClient, tcpServer, row.workload())) {
            if (row.mustMove()) {
                awaitMove(row, ours, atStart);
            }
            warmUp(ours);
            warmUp(tcp);
            List<Turn> taken = takeTurns(row, ours, tcp, row.unit() == Unit.IDLE_PERCENT ? IDLE_TURNS : turns);
            Counters counted = ours.counters().since(atStart);
            if (row.mustStay() && (counted.moved() > 0 || counted.movedBytes() > 0 || counted.tcpBytes() == 0)) {
                throw new IOException(row.name() + " did not stay on TCP: " + counted);
            }
            return taken;
        }
    }

    private WorkerProcess worker(Role role) throws IOException {
        WorkerProcess worker = workers.get(role);
        if (worker == null) {
            worker = new WorkerProcess(jdk, role.onJdapl(), role.cpu(), flags);
            workers.put(role, worker);
        }
        return worker;
    }

    /** Takes turns until every connection has moved, and gives up once none has for a while. */
    private static void awaitMove(Row row, Pair ours, Counters atStart) throws IOException {
        Instant deadline = Instant.now().plus(MOVE_LIMIT);
        for (long moved = 0; moved < 2L * row.workload().keptConnections; ) {
            ours.turn(TURN);
            Counters counted = ours.counters().since(atStart);
            if (counted.moved() > moved) {
                moved = counted.moved();
                deadline = Instant.now().plus(MOVE_LIMIT);
            } else if (Instant.now().isAfter(deadline)) {
                throw new IOException(row.name() + " did not move: " + counted + ", " + ours.reasons());
            }
        }
    }

    /** Takes turns until the JIT compilers have had little to do for two steps, since one compilation can span a step. */
    private static void warmUp(Pair pair) throws IOException {
        Instant deadline = Instant.now().plus(WARM_UP_LIMIT);
        for (int quietSteps = 0; quietSteps < 2; ) {
            if (Instant.now().isAfter(deadline)) {
                System.err.println("  the JIT compiler is still at work");
                return;
            }
            long before = pair.compilationMillis();
            for (int i = 0; i < WARM_UP_STEP_TURNS; i++) {
                pair.turn(TURN);
            }
            quietSteps = pair.compilationMillis() - before < WARM_COMPILATION_MILLIS ? quietSteps + 1 : 0;
        }
    }

    private static List<Turn> takeTurns(Row row, Pair ours, Pair tcp, int count)
            throws IOException, InterruptedException {
        List<Turn> turns = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Counters before = ours.counters();
            boolean oursFirst = i % 2 == 0;
            double first = figure(row, oursFirst ? ours : tcp);
            double second = figure(row, oursFirst ? tcp : ours);
            Counters counted = ours.counters().since(before);
            boolean idle = row.unit() == Unit.IDLE_PERCENT;
            if (row.mustMove() && (counted.tcpBytes() > 0 || (counted.movedBytes() == 0 && !idle))) {
                throw new IOException(row.name() + " did not go over jdapl: " + counted + ", " + ours.reasons());
            }
            turns.add(oursFirst ? new Turn(first, second, counted) : new Turn(second, first, counted));
        }
        return turns;
    }

    private static double figure(Row row, Pair pair) throws IOException, InterruptedException {
        Thread.sleep(BETWEEN_TURNS.toMillis());
        return switch (row.unit()) {
            case MICROSECONDS -> pair.turn(TURN) / 1e3;
            case GIGABYTES_A_SECOND -> row.workload().replyBytes / pair.turn(TURN);
            case IDLE_PERCENT -> pair.idleCpuPercent(IDLE_TURN);
        };
    }

    @Override
    public void close() throws IOException {
        for (WorkerProcess worker : workers.values()) {
            worker.close();
        }
    }
}
