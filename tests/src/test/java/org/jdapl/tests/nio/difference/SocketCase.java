package org.jdapl.tests.nio.difference;

import static java.net.StandardSocketOptions.IP_MULTICAST_TTL;
import static java.net.StandardSocketOptions.IP_TOS;
import static java.net.StandardSocketOptions.SO_RCVBUF;
import static java.net.StandardSocketOptions.SO_REUSEADDR;
import static java.net.StandardSocketOptions.TCP_NODELAY;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.net.UnixDomainSocketAddress;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Groups;
import org.testng.annotations.Test;

/** Scenarios for sockets, whether they are the adaptors of channels or come from the factories. */
@Test(dataProvider = DifferenceCase.ROUTES)
public abstract class SocketCase extends DifferenceCase {
    private static final int SHORT_MILLIS = 50;

    /** The two ends of a connection. */
    record Sockets(Socket client, Socket server) {}

    abstract Socket unconnected(Trial t) throws IOException;

    abstract ServerSocket unbound(Trial t) throws IOException;

    @Test(dataProvider = ROUTES, groups = Groups.SMOKE)
    public void streamsCarryBytes(Route route) {
        Trial.compare(route, t -> {
            Sockets pair = connect(t);
            OutputStream out = pair.client().getOutputStream();
            InputStream in = pair.server().getInputStream();
            t.see(in::available);
            out.write(0x1ff);
            out.write(Io.contents(0, 20), 3, 9);
            out.flush();
            Io.awaitArrival(pair.server(), 10);
            t.see(in::available);
            t.see(in::read);
            t.see(() -> in.skip(2) + " " + in.available());
            byte[] target = new byte[12];
            t.see(() -> in.read(target, 1, 11) + " " + Arrays.toString(target));
            t.see(() -> in.read(target, 0, 0));
            t.see(in::markSupported);
            Background<String> writer = Background.call(() -> {
                out.write(Io.contents(0, 3_000_000));
                return Trial.done(pair.client()::shutdownOutput);
            });
            t.see(() -> Arrays.mismatch(in.readAllBytes(), Io.contents(0, 3_000_000)));
            t.see(writer::result);
            t.see(() -> in.read() + " " + in.read(target) + " " + in.read(target, 0, 0) + " " + in.available());
        });
    }

    public void closeWithUnreadDataEndsThePeersInput(Route route) {
        Trial.compare(route, t -> {
            Sockets pair = connect(t);
            pair.client().getOutputStream().write(new byte[10]);
            Io.awaitArrival(pair.server(), 10);
            pair.server().getOutputStream().write(7);
            pair.server().close();
            t.see(pair.client().getInputStream()::read);
            t.see(pair.client().getInputStream()::read);
        });
    }

    public void streamsRefuseBadArguments(Route route) {
        Trial.compare(route, t -> {
            Socket socket = connect(t).client();
            InputStream in = socket.getInputStream();
            OutputStream out = socket.getOutputStream();
            t.see(() -> in.read(null, 0, 1));
            t.attempt(() -> out.write(null, 0, 1));
            for (int[] range : new int[][] {{-1, 1}, {0, -1}, {1, 2}, {3, 0}, {2, 0}}) {
                t.see(() -> in.read(new byte[2], range[0], range[1]));
                t.attempt(() -> out.write(new byte[2], range[0], range[1]));
            }
        });
    }

    public void readTimesOutAndTheSocketLivesOn(Route route) {
        Trial.compare(route, t -> {
            Sockets pair = connect(t);
            InputStream in = pair.client().getInputStream();
            t.attempt(() -> pair.client().setSoTimeout(-1));
            pair.client().setSoTimeout(SHORT_MILLIS);
            t.see(pair.client()::getSoTimeout);
            t.see(() -> timed(in::read));
            t.see(() -> timed(() -> in.read(new byte[5])));
            pair.client().setSoTimeout(Integer.MAX_VALUE);
            Background<String> reader = t.blocked(in::read);
            pair.server().getOutputStream().write(7);
            t.see(reader::result);
        });
    }

    public void acceptTimesOutAndTheListenerLivesOn(Route route) {
        Trial.compare(route, t -> {
            ServerSocket listener = listener(t);
            t.attempt(() -> listener.setSoTimeout(-1));
            listener.setSoTimeout(SHORT_MILLIS);
            t.see(listener::getSoTimeout);
            t.see(() -> timed(listener::accept));
            listener.setSoTimeout(Integer.MAX_VALUE);
            t.see(connect(t, listener).server()::getSoTimeout);
        });
    }

    public void connectFails(Route route) {
        Trial.compare(route, t -> {
            Socket late = unconnected(t);
            InetSocketAddress silent = t.silentAddress();
            t.attempt(() -> late.connect(silent, -1));
            t.see(() -> timed(() -> Trial.done(() -> late.connect(silent, SHORT_MILLIS))));
            seeFailedConnect(t, late);
            for (SocketAddress address : Arrays.asList(
                    t.refusingAddress(),
                    InetSocketAddress.createUnresolved("unresolved.invalid", 1),
                    UnixDomainSocketAddress.of("none"),
                    null)) {
                Socket socket = unconnected(t);
                t.attempt(() -> socket.connect(address, Integer.MAX_VALUE));
                if (address instanceof InetSocketAddress inet && !inet.isUnresolved()) {
                    seeFailedConnect(t, socket);
                } else {
                    seeState(t, socket);
                }
            }
        });
    }

    public void unconnectedSocketHasNoStreams(Route route) {
        Trial.compare(route, t -> {
            Socket socket = unconnected(t);
            seeState(t, socket);
            t.see(() -> Arrays.asList(socket.getInetAddress(), socket.getPort(), socket.getRemoteSocketAddress()));
            t.see(() -> Arrays.asList(socket.getLocalAddress(), socket.getLocalPort(), socket.getLocalSocketAddress()));
            t.see(socket::toString);
            seeUses(t, socket);
            t.attempt(() -> socket.bind(InetSocketAddress.createUnresolved("unresolved.invalid", 0)));
            t.attempt(() -> socket.bind(t.refusingAddress()));
            t.attempt(() -> socket.bind(Trial.anyPort()));
            t.attempt(() -> socket.bind(Trial.anyPort()));
            seeState(t, socket);
            socket.close();
            seeState(t, socket);
            t.attempt(() -> socket.connect(t.refusingAddress()));
            t.attempt(() -> socket.bind(null));
        });
    }

    public void addressesOutliveAClose(Route route) {
        Trial.compare(route, t -> {
            ServerSocket listener = listener(t);
            Sockets pair = connect(t, listener);
            Socket client = pair.client();
            int port = client.getLocalPort();
            t.attempt(() -> client.connect(listener.getLocalSocketAddress()));
            t.attempt(() -> client.bind(null));
            for (int i = 0; i < 2; i++) {
                seeState(t, client);
                seeState(t, pair.server());
                t.see(() -> client.getInetAddress().getHostAddress() + " "
                        + client.getLocalAddress().getHostAddress());
                t.see(() -> List.of(client.getLocalPort() == port, pair.server().getPort() == port));
                t.see(() -> client.getRemoteSocketAddress().equals(listener.getLocalSocketAddress()));
                t.see(() -> withoutPorts(client.getLocalSocketAddress() + " " + client + " " + listener));
                client.close();
                pair.server().close();
            }
        });
    }

    public void closedSocketRefusesEverything(Route route) {
        Trial.compare(route, t -> {
            Socket socket = connect(t).client();
            InputStream in = socket.getInputStream();
            OutputStream out = socket.getOutputStream();
            socket.close();
            t.attempt(socket::close);
            t.see(in::read);
            t.see(in::available);
            t.attempt(() -> out.write(1));
            t.attempt(out::flush);
            seeUses(t, socket);
            seeOptions(t, socket);
            t.attempt(() -> socket.setSoTimeout(1));
            t.attempt(() -> socket.setTcpNoDelay(true));
            t.attempt(() -> socket.setOption(TCP_NODELAY, true));
        });
    }

    public void closingAStreamClosesTheSocket(Route route) {
        Trial.compare(route, t -> {
            Sockets pair = connect(t);
            pair.client().getOutputStream().close();
            t.see(pair.client()::isClosed);
            t.see(pair.server().getInputStream()::read);
            pair.server().getInputStream().close();
            t.see(pair.server()::isClosed);
        });
    }

    public void shutdownsShowInTheStreams(Route route) {
        Trial.compare(route, t -> {
            Sockets pair = connect(t);
            Socket socket = pair.client();
            InputStream in = socket.getInputStream();
            OutputStream out = socket.getOutputStream();
            pair.server().getOutputStream().write(1);
            Io.awaitArrival(socket, 1);
            socket.shutdownOutput();
            seeState(t, socket);
            t.attempt(() -> out.write(1));
            t.see(pair.server().getInputStream()::read);
            socket.shutdownInput();
            seeState(t, socket);
            t.see(in::available);
            t.see(in::read);
            seeUses(t, socket);
        });
    }

    public void resetShowsInTheStreams(Route route) {
        Trial.compare(route, t -> {
            Sockets pair = connect(t);
            InputStream in = pair.client().getInputStream();
            OutputStream out = pair.client().getOutputStream();
            Background<String> reader = t.blocked(in::read);
            pair.server().setSoLinger(true, 0);
            pair.server().close();
            t.see(reader::result);
            t.see(in::read);
            t.see(in::available);
            t.attempt(() -> out.write(1));
            seeState(t, pair.client());
        });
    }

    /** The factories' sockets list the options of a channel, which has SO_OOBINLINE among them. */
    public void optionsKeepTheirValues(Route route) {
        Trial.compare(route, t -> {
            Socket early = unconnected(t);
            early.setTcpNoDelay(true);
            early.setSoTimeout(Integer.MAX_VALUE);
            ServerSocket listener = listener(t);
            early.connect(listener.getLocalSocketAddress());
            Socket accepted = listener.accept();
            t.greet(early, accepted);
            for (Socket socket : List.of(early, accepted)) {
                t.see(() -> socket.supportedOptions().stream()
                        .filter(option -> !option.name().equals("SO_OOBINLINE"))
                        .map(SocketOption::name)
                        .sorted()
                        .toList());
                seeOptions(t, socket);
                socket.setTcpNoDelay(!socket.getTcpNoDelay());
                socket.setKeepAlive(true);
                socket.setReuseAddress(true);
                socket.setOOBInline(true);
                socket.setSoLinger(true, 70_000);
                socket.setTrafficClass(0x10);
                socket.setPerformancePreferences(1, 2, 3);
                seeOptions(t, socket);
                socket.setSoLinger(false, 5);
                t.see(socket::getSoLinger);
                socket.setSendBufferSize(20_000);
                socket.setReceiveBufferSize(30_000);
                t.see(() -> socket.getSendBufferSize() + " " + socket.getReceiveBufferSize());
                t.see(() -> socket.setOption(TCP_NODELAY, false) == socket);
                t.see(socket::getTcpNoDelay);
                t.attempt(() -> socket.setSendBufferSize(0));
                t.attempt(() -> socket.setReceiveBufferSize(-1));
                t.attempt(() -> socket.setSoLinger(true, -1));
                t.attempt(() -> socket.setTrafficClass(256));
                t.attempt(() -> socket.setOption(IP_MULTICAST_TTL, 1));
                t.attempt(() -> socket.setOption(TCP_NODELAY, null));
            }
        });
    }

    /** The factories' listeners have the options of a channel, which lacks IP_TOS. */
    public void listenerGoesFromUnboundToClosed(Route route) {
        Trial.compare(route, t -> {
            ServerSocket listener = unbound(t);
            Callable<String> state = () -> withoutPorts(Arrays.asList(
                    listener.isBound(),
                    listener.isClosed(),
                    listener.getInetAddress(),
                    listener.getLocalPort() > 0,
                    listener.getLocalSocketAddress(),
                    listener));
            t.see(state);
            t.see(listener::accept);
            t.see(listener::getReuseAddress);
            t.see(() -> listener.supportedOptions().stream()
                    .filter(option -> !option.equals(IP_TOS))
                    .map(SocketOption::name)
                    .sorted()
                    .toList());
            t.attempt(() -> listener.setReceiveBufferSize(0));
            listener.setReceiveBufferSize(30_000);
            t.see(() -> listener.getReceiveBufferSize() + " " + listener.getOption(SO_RCVBUF));
            t.see(() -> listener.setOption(SO_REUSEADDR, false) == listener);
            t.attempt(() -> listener.bind(InetSocketAddress.createUnresolved("unresolved.invalid", 0)));
            t.attempt(() -> listener.bind(listener(t).getLocalSocketAddress()));
            t.attempt(() -> listener.bind(Trial.anyPort(), 5));
            t.attempt(() -> listener.bind(Trial.anyPort()));
            t.see(state);
            t.see(connect(t, listener).server()::getReceiveBufferSize);
            listener.close();
            t.see(state);
            t.see(listener::accept);
            t.see(listener::getSoTimeout);
            t.see(listener::getReuseAddress);
            t.attempt(() -> listener.bind(null));
        });
    }

    public void closeEndsBlockedCalls(Route route) {
        Trial.compare(route, t -> {
            for (int timeout : new int[] {0, Integer.MAX_VALUE}) {
                ServerSocket listener = listener(t);
                Socket socket = connect(t, listener).client();
                Socket connecting = unconnected(t);
                InetSocketAddress silent = t.silentAddress();
                listener.setSoTimeout(timeout);
                socket.setSoTimeout(timeout);
                byte[] tooMuch = new byte[Io.TOO_MUCH];
                List<Background<String>> calls = List.of(
                        t.blocked(socket.getInputStream()::read),
                        t.blocked(
                                () -> Trial.done(() -> socket.getOutputStream().write(tooMuch))),
                        t.blocked(listener::accept),
                        t.blocked(() -> Trial.done(() -> connecting.connect(silent, timeout))));
                socket.close();
                listener.close();
                connecting.close();
                calls.forEach(call -> t.see(call::result));
            }
        });
    }

    public void shutdownInputEndsABlockedRead(Route route) {
        Trial.compare(route, t -> {
            Socket socket = connect(t).client();
            Background<String> reader = t.blocked(socket.getInputStream()::read);
            socket.shutdownInput();
            t.see(reader::result);
        });
    }

    /** Records the state of a socket whose connect has failed. */
    void seeFailedConnect(Trial t, Socket socket) {
        seeState(t, socket);
    }

    ServerSocket listener(Trial t) throws IOException {
        ServerSocket listener = unbound(t);
        listener.bind(Trial.anyPort());
        return listener;
    }

    Sockets connect(Trial t) throws Exception {
        return connect(t, listener(t));
    }

    Sockets connect(Trial t, ServerSocket listener) throws Exception {
        Socket client = unconnected(t);
        client.connect(listener.getLocalSocketAddress());
        Socket server = listener.accept();
        t.greet(client, server);
        return new Sockets(client, server);
    }

    /** Returns the outcome of a call, and whether it came before the short timeout. */
    private static String timed(Callable<?> call) {
        long start = System.nanoTime();
        return Outcomes.of(call) + (System.nanoTime() - start < (SHORT_MILLIS - 1) * 1_000_000L ? ", early" : "");
    }

    private static String withoutPorts(Object text) {
        return text.toString().replaceAll("\\d{4,5}", "PORT");
    }

    private static void seeState(Trial t, Socket socket) {
        t.see(() -> List.of(
                socket.isBound(),
                socket.isConnected(),
                socket.isClosed(),
                socket.isInputShutdown(),
                socket.isOutputShutdown()));
    }

    private static void seeUses(Trial t, Socket socket) {
        t.attempt(socket::getInputStream);
        t.attempt(socket::getOutputStream);
        t.attempt(socket::shutdownInput);
        t.attempt(socket::shutdownOutput);
    }

    private static void seeOptions(Trial t, Socket socket) {
        t.see(socket::getTcpNoDelay);
        t.see(() -> socket.getOption(TCP_NODELAY));
        t.see(socket::getKeepAlive);
        t.see(socket::getReuseAddress);
        t.see(socket::getOOBInline);
        t.see(socket::getSoLinger);
        t.see(socket::getSoTimeout);
        t.see(socket::getTrafficClass);
    }
}
