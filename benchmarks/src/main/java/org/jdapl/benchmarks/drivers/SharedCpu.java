package org.jdapl.benchmarks.drivers;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.Callable;
import org.jdapl.benchmarks.programs.Affinity;
import org.jdapl.channel.ChannelListener;
import org.jdapl.channel.MessageChannel;
import org.jdapl.channel.Network;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EventHandler;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Privilege;

/**
 * A blocking round trip of 16 bytes beside one over loopback TCP, with all threads on one CPU, as on a busy host. The
 * adapters are opened while the JVM still has two CPUs. It takes the number of turns, and the tests: {@code blocking}
 * for DAT, and {@code channel}.
 */
public final class SharedCpu {
    private static final int SIZE = 16;
    private static final int ROUND_TRIPS = 500;
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    private SharedCpu() {}

    /** One end of the exchange. */
    private static final class Side {
        final LoopbackAdapter loopback = new LoopbackAdapter(LoopbackAdapter.SCIF0);
        final LocalMemoryRegion memory = loopback.zone.allocate(2 * SIZE, Privilege.LOCAL_WRITE);
        final Endpoint endpoint = loopback.zone.createEndpoint(loopback.events);
        final EventHandler repost = event -> endpoint.postReceive(memory, 0, SIZE, 0);

        void send() {
            endpoint.postSend(memory, SIZE, SIZE, 0, CompletionFlags.SUPPRESS);
        }

        boolean receive() throws InterruptedException {
            return loopback.events.await(repost, 1, TIMEOUT) == 1;
        }
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Side client = new Side();
        Side server = new Side();
        client.endpoint.postReceive(client.memory, 0, SIZE, 0);
        server.endpoint.postReceive(server.memory, 0, SIZE, 0);
        client.loopback.connect(client.endpoint, server.loopback, server.endpoint);
        repeat(() -> {
            if (server.receive()) {
                server.send();
            }
            return server;
        });
        MessageChannel channel = echoingChannel();
        try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Socket near = new Socket(listener.getInetAddress(), listener.getLocalPort())) {
            Socket far = listener.accept();
            near.setTcpNoDelay(true);
            far.setTcpNoDelay(true);
            byte[] echoed = new byte[SIZE];
            repeat(() -> {
                far.getOutputStream().write(echoed, 0, far.getInputStream().readNBytes(echoed, 0, SIZE));
                return far;
            });
            Affinity.pinAllThreads(0);
            for (String test : Arrays.copyOfRange(arguments, 1, arguments.length)) {
                Alternation.print(
                        test,
                        Integer.parseInt(arguments[0]) / 3,
                        test.equals("channel") ? () -> time(channel) : () -> time(client),
                        () -> time(near));
            }
            // The servers end with the process.
            System.exit(0);
        }
    }

    private static MessageChannel echoingChannel() throws IOException, InterruptedException {
        ChannelListener listener = Network.open(LoopbackAdapter.SCIF0).listen(0);
        MessageChannel client = Network.open(LoopbackAdapter.SCIF0).connect(listener.address(), TIMEOUT);
        MessageChannel server = listener.accept(TIMEOUT).orElseThrow();
        ByteBuffer echoed = ByteBuffer.allocate(SIZE);
        repeat(() -> server.receive(echoed.clear(), TIMEOUT) >= 0 && server.send(echoed.flip(), TIMEOUT));
        return client;
    }

    private static double time(MessageChannel client) throws IOException, InterruptedException {
        ByteBuffer message = ByteBuffer.allocate(SIZE);
        long start = System.nanoTime();
        for (int i = 0; i < ROUND_TRIPS; i++) {
            if (!client.send(message.clear(), TIMEOUT) || client.receive(message, TIMEOUT) != SIZE) {
                throw new IllegalStateException("the server has not answered");
            }
        }
        return (double) (System.nanoTime() - start) / ROUND_TRIPS;
    }

    private static double time(Side client) throws InterruptedException {
        long start = System.nanoTime();
        for (int i = 0; i < ROUND_TRIPS; i++) {
            client.send();
            if (!client.receive()) {
                throw new IllegalStateException("the server has not answered");
            }
        }
        return (double) (System.nanoTime() - start) / ROUND_TRIPS;
    }

    private static double time(Socket client) throws IOException {
        byte[] message = new byte[SIZE];
        long start = System.nanoTime();
        for (int i = 0; i < ROUND_TRIPS; i++) {
            client.getOutputStream().write(message);
            if (client.getInputStream().readNBytes(message, 0, SIZE) != SIZE) {
                throw new IllegalStateException("the server has not answered");
            }
        }
        return (double) (System.nanoTime() - start) / ROUND_TRIPS;
    }

    private static void repeat(Callable<Object> step) {
        Thread server = new Thread(() -> {
            try {
                while (true) {
                    step.call();
                }
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        });
        server.setDaemon(true);
        server.start();
    }
}
