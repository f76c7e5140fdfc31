package org.jdapl.tools.common;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.ServicePoint;
import org.jspecify.annotations.Nullable;

/**
 * The opening of a test in which the client answers the server's address record with its own, so that either side can
 * connect. Afterwards it watches that the peer lives.
 */
public final class RecordTrade implements AutoCloseable {
    private final SideOptions side;
    private final Consumer<String> progress;
    private @Nullable RecordSocket socket;
    private @Nullable AddressRecord server;
    private long tradedAt;

    public RecordTrade(SideOptions side, int usualQualifier, Consumer<String> progress) {
        this.side = side;
        side.setUsualQualifier(usualQualifier);
        this.progress = progress;
    }

    /** Returns the name of the entry to open. A client that was given none asks its server. */
    public String entry() throws InterruptedException {
        return side.isServer() || side.entry != null ? side.entry() : server().entry();
    }

    /** Returns the name of the entry that this side was given, or the default. */
    public String ownEntry() {
        return side.entry();
    }

    /** Returns the server's qualifier, which in a server may be 0 for any. */
    public int qualifier() {
        return side.qualifier();
    }

    /** In the server: starts to listen for connection requests. */
    public ServicePoint listen(InterfaceAdapter adapter, EventDispatcher requests) {
        try {
            return qualifier() == 0
                    ? adapter.createPublicServicePoint(requests)
                    : adapter.createPublicServicePoint(qualifier(), requests);
        } catch (DatException e) {
            if (e.type() != ReturnType.CONN_QUAL_IN_USE) {
                throw e;
            }
            throw new Failure(e.getMessage() + " (--qualifier and --port let a second server run)");
        }
    }

    /** In the server: waits for a client, and returns its address. */
    public IaAddress awaitClient(ServicePoint listener) {
        AddressRecord record = new AddressRecord(listener.adapter().address(), side.entry());
        InetSocketAddress address = side.pairedServer
                ? new InetSocketAddress(InetAddress.getLoopbackAddress(), side.port())
                : new InetSocketAddress(side.port());
        socket = RecordSocket.accept(address, port -> {
            progress.accept("Server is waiting for client connection on TCP port " + port + ", qualifier "
                    + listener.qualifier());
            side.announce(Integer.toString(port), listener.qualifier());
        });
        socket.send(record);
        return socket.receive().address();
    }

    /** In the client: tells the server where this adapter is, and returns the server's address. */
    public IaAddress answerServer(InterfaceAdapter adapter) throws InterruptedException {
        AddressRecord theirs = server();
        Objects.requireNonNull(socket).send(new AddressRecord(adapter.address(), theirs.entry()));
        tradedAt = System.nanoTime();
        return theirs.address();
    }

    /** In the client, after a refused connect: pauses and returns true while C's server may still be about to listen. */
    public boolean pauseBeforeRetry() throws InterruptedException {
        if (Duration.ofNanos(System.nanoTime() - tradedAt).compareTo(RecordSocket.PATIENCE) > 0) {
            return false;
        }
        requirePeer();
        Thread.sleep(RecordSocket.RETRY_MILLIS);
        return true;
    }

    /** Fails if the peer's process has ended. */
    public void requirePeer() {
        if (socket != null) {
            socket.requirePeer();
        }
    }

    @Override
    public void close() {
        if (socket != null) {
            socket.close();
        }
    }

    private AddressRecord server() throws InterruptedException {
        if (server == null) {
            progress.accept("Client: waiting for server input");
            socket = RecordSocket.connect(side.host(), side.port());
            server = socket.receive();
        }
        return server;
    }
}
