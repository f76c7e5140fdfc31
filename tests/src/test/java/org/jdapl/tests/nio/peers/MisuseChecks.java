package org.jdapl.tests.nio.peers;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNull;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jdapl.nio.JdaplServerSocketFactory;
import org.jdapl.nio.JdaplSocketFactory;
import org.testng.annotations.Test;

/** Mistakes of a program or of its user, which must cost no more than they do on the JDK's provider. */
public final class MisuseChecks extends PeersCase {
    @Test
    public void misspeltSettingIsAProblem() throws IOException {
        String problem = start("jdapl.nio.treshold=1").counts().problem();
        assertTrue(problem.contains("jdapl.nio.treshold") && problem.contains("jdapl.nio.threshold"), problem);
    }

    @Test
    public void blockingReadOutlivesAShortageOfDescriptors() throws IOException {
        own(new JdaplProgram(List.of("prlimit", "--nofile=256"), "jdapl.nio.local.entry=none"))
                .run(sockets -> {
                    try (ServerSocketChannel listener = listen();
                            SocketChannel client = SocketChannel.open(listener.getLocalAddress());
                            SocketChannel server = listener.accept()) {
                        server.socket().setSoTimeout(20);
                        InputStream in = server.socket().getInputStream();
                        // The JDK needs descriptors for its first write, and for the jar of the assertions.
                        client.write(ByteBuffer.allocate(1));
                        assertEquals(in.read(), 0);
                        List<InputStream> files = takeAllDescriptors();
                        try {
                            expectThrows(SocketTimeoutException.class, in::read);
                            client.write(ByteBuffer.wrap(new byte[] {7}));
                            assertEquals(in.read(), 7);
                        } finally {
                            for (InputStream file : files) {
                                file.close();
                            }
                        }
                    }
                });
    }

    @Test
    public void clientOffersAgainAfterAShortageOfDescriptors() throws IOException {
        JdaplProgram server = start();
        InetSocketAddress listener = server.listen(LOOPBACK);
        JdaplProgram client = own(new JdaplProgram(List.of("prlimit", "--nofile=256")));
        // This loads the classes and opens the entry, which need descriptors too.
        Connection.open(client, server, listener).awaitMove();
        Connection connection = Connection.open(client, server, listener);
        connection.exchange(1);
        client.run(sockets -> {
            sockets.held().addAll(takeAllDescriptors());
        });
        connection.awaitReason(client, "FAILED");
        client.run(sockets -> {
            for (InputStream file : sockets.held()) {
                file.close();
            }
        });
        connection.awaitMove();
    }

    @Test
    public void timeoutsOfAcceptsRunSideBySide() throws IOException {
        start().run(sockets -> {
            int threads = 30;
            Duration timeout = Duration.ofSeconds(1);
            ExecutorService pool = Executors.newFixedThreadPool(threads);
            try (ServerSocket listener =
                    new JdaplServerSocketFactory().createServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                listener.setSoTimeout((int) timeout.toMillis());
                Callable<Object> accept = () -> expectThrows(SocketTimeoutException.class, listener::accept);
                // One behind the other, the calls would need twice this time.
                for (Future<Object> call : pool.invokeAll(
                        Collections.nCopies(threads, accept),
                        timeout.toMillis() * threads / 2,
                        TimeUnit.MILLISECONDS)) {
                    call.get();
                }
            } finally {
                pool.shutdown();
            }
        });
    }

    @Test
    public void factoryRefusesToGoRoundASocksProxy() throws IOException {
        start().run(sockets -> {
            try (ServerSocketChannel target = listen();
                    ServerSocketChannel proxy = listen()) {
                int port = target.socket().getLocalPort();
                System.setProperty("socksProxyHost", LOOPBACK);
                System.setProperty("socksProxyPort", "" + proxy.socket().getLocalPort());
                // By default, the loopback needs no proxy.
                new JdaplSocketFactory().createSocket(LOOPBACK, port).close();
                target.accept().close();
                System.setProperty("socksNonProxyHosts", "");
                String message = expectThrows(
                                SocketException.class, () -> new JdaplSocketFactory().createSocket(LOOPBACK, port))
                        .getMessage();
                assertTrue(message.contains("SOCKS proxy"), message);
                target.configureBlocking(false);
                assertNull(target.accept());
            }
        });
    }

    @Test
    public void factoryCallsAMalformedHostUnknown() throws IOException {
        start().run(sockets -> {
            try (Socket socket = new JdaplSocketFactory().createSocket()) {
                InetSocketAddress malformed = InetSocketAddress.createUnresolved("localhost:80", 80);
                expectThrows(UnknownHostException.class, () -> socket.connect(malformed));
            }
        });
    }

    @Test
    public void interestInAFinishedConnectDoesNotKeepASelectBusy() throws IOException {
        start().run(sockets -> {
            try (ServerSocketChannel listener = listen();
                    SocketChannel client = SocketChannel.open(listener.getLocalAddress());
                    Selector selector = Selector.open()) {
                client.configureBlocking(false).register(selector, SelectionKey.OP_CONNECT | SelectionKey.OP_READ);
                assertEquals(selector.select(1), 0);
                ThreadMXBean threads = ManagementFactory.getThreadMXBean();
                long before = threads.getCurrentThreadCpuTime();
                assertEquals(selector.select(2000), 0);
                Duration used = Duration.ofNanos(threads.getCurrentThreadCpuTime() - before);
                assertTrue(used.toMillis() < 200, "the select has used " + used + " of a CPU");
            }
        });
    }

    private static List<InputStream> takeAllDescriptors() {
        List<InputStream> files = new ArrayList<>();
        try {
            while (true) {
                files.add(new FileInputStream("/dev/null"));
            }
        } catch (IOException noneLeft) {
            return files;
        }
    }
}
