package org.jdapl.frameworks.harness;

import java.io.IOException;
import java.util.List;

/** A gRPC server and its client. */
final class Grpc implements Workload {
    static final int MESSAGE_SIZE = 64;
    private static final int CHECKED_CALLS = 1000;
    private static final String PACKAGE = "org.jdapl.frameworks.grpc.";

    private final Child server;
    private final Child client;
    private long payload;

    Grpc(Jvms jvms) throws IOException {
        server = jvms.start("server", "grpc", List.of(), PACKAGE + "EchoServer", Jvms.HOST, "0");
        String port = server.await("listening on port");
        client = jvms.start("client", "grpc", List.of(), PACKAGE + "UnaryLoad", Jvms.HOST, port, "" + MESSAGE_SIZE);
    }

    /** Runs the client that checks every kind of call, and returns the bytes of payload. */
    static long check(Jvms jvms, String transport, String... flags) throws IOException, InterruptedException {
        Child server = jvms.start("server", "grpc", List.of(flags), PACKAGE + "EchoServer", Jvms.HOST, "0", transport);
        String port = server.await("listening on port");
        Child client = jvms.start(
                "client",
                "grpc",
                List.of(flags),
                PACKAGE + "EchoClient",
                Jvms.HOST,
                port,
                "" + CHECKED_CALLS,
                transport);
        long payload = Long.parseLong(client.await("done"));
        client.finish();
        server.finish();
        return payload;
    }

    /** Makes unary calls in chains that run side by side, and returns their number. */
    long call(int chains, int length) throws IOException {
        client.ask(chains + " " + length);
        long calls = (long) chains * length;
        payload += 2 * MESSAGE_SIZE * calls;
        return calls;
    }

    @Override
    public long stop() throws IOException, InterruptedException {
        client.finish();
        server.finish();
        return payload;
    }
}
