package examples;

import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.concurrent.TimeUnit;

/** Times round trips on a TCP connection, and knows nothing of jdapl. Run it with and without the selector provider. */
public final class PlainNio {
    private static final int SECONDS = 4;

    private PlainNio() {}

    public static void main(String[] args) throws IOException {
        InetSocketAddress anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        try (ServerSocketChannel listener = ServerSocketChannel.open().bind(anyPort);
                SocketChannel client = SocketChannel.open(listener.getLocalAddress())) {
            SocketChannel server = listener.accept();
            new Thread(() -> echo(server)).start();
            ByteBuffer message = ByteBuffer.allocateDirect(64);
            for (int second = 1; second <= SECONDS; second++) {
                long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(1);
                int trips = 0;
                for (; System.nanoTime() - end < 0; trips++) {
                    client.write(message.clear());
                    for (message.clear(); message.hasRemaining(); ) {
                        if (client.read(message) < 0) {
                            throw new EOFException("the server has closed the connection");
                        }
                    }
                }
                System.out.println(trips + " round trips in second " + second);
            }
        }
    }

    private static void echo(SocketChannel connection) {
        try (connection) {
            ByteBuffer bytes = ByteBuffer.allocateDirect(64);
            while (connection.read(bytes.clear()) >= 0) {
                connection.write(bytes.flip());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
