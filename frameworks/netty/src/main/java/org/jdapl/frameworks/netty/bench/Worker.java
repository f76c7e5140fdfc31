package org.jdapl.frameworks.netty.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.Map;
import org.jdapl.frameworks.netty.Counters;

/**
 * A JVM that runs clients or servers, which are named by the server's port. It answers each line of standard input with
 * one line. {@link WorkerProcess} is the other side.
 */
public final class Worker {
    /** Sets answers apart from what the JVM itself prints. */
    static final String ANSWER = "answer: ";

    private final Map<Integer, Closeable> ends = new HashMap<>();

    private Worker() {}

    public static void main(String[] arguments) {
        Worker worker = new Worker();
        try (BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8))) {
            for (String line; (line = commands.readLine()) != null; ) {
                System.out.println(ANSWER + worker.run(line.split(" ", -1)));
            }
            for (Closeable end : worker.ends.values()) {
                end.close();
            }
        } catch (IOException | RuntimeException e) {
            e.printStackTrace();
            // The event loops would keep the JVM alive.
            System.exit(1);
        }
    }

    private Object run(String[] words) throws IOException {
        return switch (words[0]) {
            case "listen" -> {
                Server server = new Server(Workload.valueOf(words[1]));
                ends.put(server.port(), server);
                yield server.port();
            }
            case "connect" -> {
                int port = Integer.parseInt(words[1]);
                ends.put(port, new Client(Workload.valueOf(words[2]), port));
                yield "";
            }
            case "turn" ->
                ((Client) requireNonNull(ends.get(Integer.valueOf(words[1])))).turn(Long.parseLong(words[2]));
            case "close" -> {
                requireNonNull(ends.remove(Integer.valueOf(words[1]))).close();
                yield "";
            }
            case "counters" -> {
                Counters now = Counters.read();
                yield now.moved() + " " + now.notMoved() + " " + now.movedBytes() + " " + now.tcpBytes();
            }
            case "reasons" -> Counters.reasons();
            case "compilation" -> ManagementFactory.getCompilationMXBean().getTotalCompilationTime();
            default -> throw new IllegalArgumentException("there is no command " + words[0]);
        };
    }
}
