package org.jdapl.benchmarks.drivers;

import java.io.IOException;
import java.nio.file.Path;

/** One side of a peer library's connection between two processes, and the loops that time it. */
abstract class PingPongTransport {
    private static final int WARM_UP_PASSES = 20;
    private static final int CHUNK = 64;

    /** Copies a message from the side's own buffer into the library. */
    abstract void send(int size) throws IOException;

    /** Waits for some messages, at most as many as are wanted, copies them into the side's own buffer, and returns how many. */
    abstract int receive(int size, int wanted) throws IOException;

    /** Takes {@code server|client latency|stream SIZE COUNT}. The client prints the nanoseconds of one message. */
    final void run(String[] arguments) throws IOException, InterruptedException {
        boolean client = isClient(arguments);
        boolean latency = arguments[1].equals("latency");
        int size = Integer.parseInt(arguments[2]);
        int chunks = Math.max(1, Integer.parseInt(arguments[3]) / CHUNK);
        pinThisThread(client ? 1 : 0);
        for (int i = 0; i < WARM_UP_PASSES; i++) {
            pass(client, latency, size, 1 + chunks / WARM_UP_PASSES);
            // Both CPUs are taken, so the compiler needs a pause.
            Thread.sleep(20);
        }
        long nanos = pass(client, latency, size, chunks);
        if (client) {
            System.out.println((double) nanos / chunks / CHUNK / (latency ? 2 : 1));
        }
    }

    static boolean isClient(String[] arguments) {
        return arguments[0].equals("client");
    }

    private long pass(boolean client, boolean latency, int size, int chunks) throws IOException {
        roundTrip(client, size);
        long start = System.nanoTime();
        for (int i = 0; i < chunks; i++) {
            if (latency) {
                pingPong(client, size);
            } else {
                stream(client, size);
            }
        }
        roundTrip(client, size);
        return System.nanoTime() - start;
    }

    private void pingPong(boolean client, int size) throws IOException {
        for (int i = 0; i < CHUNK; i++) {
            roundTrip(client, size);
        }
    }

    private void stream(boolean client, int size) throws IOException {
        for (int left = CHUNK; left > 0; ) {
            if (client) {
                send(size);
                left--;
            } else {
                left -= receive(size, left);
            }
        }
    }

    private void roundTrip(boolean client, int size) throws IOException {
        if (client) {
            send(size);
        }
        receive(size, 1);
        if (!client) {
            send(size);
        }
    }

    private static void pinThisThread(int cpu) throws IOException, InterruptedException {
        String thread = Path.of("/proc/thread-self").toRealPath().getFileName().toString();
        if (new ProcessBuilder("taskset", "-pc", Integer.toString(cpu), thread)
                        .start()
                        .waitFor()
                != 0) {
            throw new IOException("cannot pin a thread to CPU " + cpu);
        }
    }
}
