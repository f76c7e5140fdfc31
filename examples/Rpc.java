package examples;

import java.nio.ByteBuffer;
import java.time.Duration;
import org.jdapl.channel.*;

/** {@code Rpc ENTRY PORT} serves squares. {@code Rpc ENTRY HOST:PORT} asks for those of the numbers on its input. */
public class Rpc {
    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    public static void main(String[] args) throws Exception {
        try (Network network = Network.open(args[0])) {
            var listener = args[1].contains(":") ? null : network.listen(Integer.parseInt(args[1]));
            while (listener != null) listener.accept(TIMEOUT).ifPresent(Rpc::serve);
            MessageChannel server = network.connect(args[1], TIMEOUT, ReconnectPolicy.DEFAULT);
            var input = new java.util.Scanner(System.in, "UTF-8");
            while (input.hasNext()) System.out.println(call(server, Integer.parseInt(input.next())));
        }
    }

    private static void serve(MessageChannel client) {
        var reply = client.receiveAsync().thenApply(n -> n.putLong(0, n.getLong(0) * n.getLong(0)));
        var unused = reply.thenCompose(client::sendAsync).whenComplete((sent, failure) -> {
            if (failure == null) serve(client);
            else client.abort();
        });
    }

    private static long call(MessageChannel server, int number) throws Exception {
        try {
            if (!server.send(ByteBuffer.allocate(8).putLong(0, number), TIMEOUT)) throw new Exception("no server");
            return server.receive(TIMEOUT).orElseThrow().getLong();
        } catch (GapException serverRestarted) {
            serverRestarted.resume();
            return call(server, number); // A square can safely be asked for twice.
        }
    }
}
