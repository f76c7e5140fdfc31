package org.jdapl.tests.nio.difference;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.jdapl.tests.support.Waiting.QUIET;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import javax.net.ServerSocketFactory;
import javax.net.SocketFactory;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Scratch;
import org.testng.annotations.Test;

/** The sockets of the two factories, against {@link Socket} and {@link ServerSocket}. */
@Test(dataProvider = DifferenceCase.ROUTES)
public final class SocketFactoryChecks extends SocketCase {
    private static final String PASSWORD = "password";

    @Override
    Socket unconnected(Trial t) throws IOException {
        return t.own(t.route().socketFactory().createSocket());
    }

    @Override
    ServerSocket unbound(Trial t) throws IOException {
        return t.own(t.route().serverSocketFactory().createServerSocket());
    }

    /** Ours is closed on every JDK. The JDK's own says so on 25, and on 17 and 21 is merely unusable. */
    @Override
    void seeFailedConnect(Trial t, Socket socket) {
        t.see(() -> socket.isBound() + " " + socket.isConnected());
        assertTrue(t.route() == Route.JDK || socket.isClosed(), "the socket is closed");
    }

    public void everyFactoryMethodConnects(Route route) {
        Trial.compare(route, t -> {
            SocketFactory clients = t.route().socketFactory();
            ServerSocketFactory servers = t.route().serverSocketFactory();
            InetAddress address = Trial.ADDRESS;
            String host = address.getHostAddress();
            for (ServerSocket listener : List.of(
                    t.own(servers.createServerSocket(0)),
                    t.own(servers.createServerSocket(0, 5)),
                    t.own(servers.createServerSocket(0, 5, null)),
                    t.own(servers.createServerSocket(0, 5, address)))) {
                t.see(() -> listener.getInetAddress().isAnyLocalAddress());
                int port = listener.getLocalPort();
                for (Callable<Socket> connect : List.<Callable<Socket>>of(
                        () -> clients.createSocket(host, port),
                        () -> clients.createSocket(address, port),
                        () -> clients.createSocket(host, port, address, 0),
                        () -> clients.createSocket(address, port, null, 0))) {
                    Socket client = connect.call();
                    t.greet(client, listener.accept());
                    t.see(() -> client.getPort() == port);
                }
            }
        });
    }

    public void factoryMethodsFail(Route route) {
        Trial.compare(route, t -> {
            SocketFactory clients = t.route().socketFactory();
            ServerSocketFactory servers = t.route().serverSocketFactory();
            int taken = t.refusingAddress().getPort();
            t.see(() -> clients.createSocket(Trial.ADDRESS, taken));
            t.see(() -> clients.createSocket(Trial.ADDRESS, -1));
            t.see(() -> clients.createSocket((InetAddress) null, taken));
            t.see(() -> clients.createSocket(Trial.ADDRESS, taken, Trial.ADDRESS, taken));
            t.see(() -> servers.createServerSocket(taken, 5, Trial.ADDRESS));
            t.see(() -> servers.createServerSocket(65_536));
        });
    }

    public void socketsHaveNoChannel(Route route) {
        Trial.compare(route, t -> {
            ServerSocket listener = listener(t);
            Sockets pair = connect(t, listener);
            t.see(() -> Arrays.asList(
                    listener.getChannel(),
                    pair.client().getChannel(),
                    pair.server().getChannel()));
        });
    }

    public void interruptDoesNotEndABlockedRead(Route route) {
        Trial.compare(route, t -> {
            Sockets pair = connect(t);
            Background<String> reader = t.blocked(pair.client().getInputStream()::read);
            reader.interrupt();
            t.see(() -> t.emptySelector().select(QUIET.toMillis()));
            pair.server().getOutputStream().write(7);
            t.see(reader::result);
            t.see(pair.client()::isClosed);
        });
    }

    public void interruptedThreadConnectsAcceptsAndTransfers(Route route) {
        Trial.compare(route, t -> {
            ServerSocket listener = listener(t);
            Socket client = unconnected(t);
            Thread.currentThread().interrupt();
            client.connect(listener.getLocalSocketAddress());
            Socket server = t.own(listener.accept());
            client.getOutputStream().write(7);
            t.see(server.getInputStream()::read);
            server.setSoTimeout(1);
            t.see(server.getInputStream()::read);
            t.see(Thread::interrupted);
            t.greet(client, server);
        });
    }

    public void tlsRunsOnTop(Route route) throws Exception {
        SSLContext context = selfSignedContext();
        Trial.compare(route, t -> {
            Sockets pair = connect(t);
            SSLSocket client = (SSLSocket) context.getSocketFactory()
                    .createSocket(pair.client(), "localhost", pair.client().getPort(), true);
            SSLSocket server = (SSLSocket) context.getSocketFactory().createSocket(pair.server(), null, true);
            Background<String> echo = Background.call(() -> {
                server.getOutputStream().write(server.getInputStream().readNBytes(300_000));
                return Trial.done(server::close);
            });
            client.getOutputStream().write(Io.contents(0, 300_000));
            t.see(() -> Arrays.mismatch(client.getInputStream().readAllBytes(), Io.contents(0, 300_000)));
            t.see(client.getSession()::getProtocol);
            t.attempt(client::close);
            t.see(echo::result);
            t.see(() -> pair.client().isClosed() + " " + pair.server().isClosed());
        });
    }

    private static SSLContext selfSignedContext() throws Exception {
        try (Scratch scratch = new Scratch()) {
            Path file = scratch.directory().resolve("keys.p12");
            Process keytool = new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "keytool")
                                    .toString(),
                            "-genkeypair",
                            "-keyalg",
                            "EC",
                            "-dname",
                            "CN=localhost",
                            "-storepass",
                            PASSWORD,
                            "-keystore",
                            file.toString())
                    .redirectErrorStream(true)
                    .start();
            String output = new String(keytool.getInputStream().readAllBytes(), US_ASCII);
            assertEquals(keytool.waitFor(), 0, output);
            KeyStore store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
            KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
            keys.init(store, PASSWORD.toCharArray());
            TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
            trust.init(store);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
            return context;
        }
    }
}
