package org.jdapl.internal.nio.stream;

import static java.net.StandardSocketOptions.SO_LINGER;
import static java.net.StandardSocketOptions.TCP_NODELAY;
import static java.nio.channels.SelectionKey.OP_CONNECT;
import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jdapl.internal.channel.connection.Connection;
import org.jdapl.internal.channel.endpoint.NetworkContext;
import org.jdapl.internal.channel.wait.Progress;
import org.jdapl.internal.channel.wait.WakeUpRequest;
import org.jdapl.internal.channel.wait.Watchers;
import org.jspecify.annotations.Nullable;

/**
 * The two directions of a TCP connection, each of which may go on in a ring. One thread at a time may read, and one may write.
 *
 * <p>A thread that waits adds a watcher, asks TCP for {@link #tcpInterest}, polls {@link #readyOps}, and calls
 * {@link #requestWakeUp} before it sleeps. After each signal of the watcher it starts again.
 */
public final class MovableStream {
    private final SocketChannel tcp;
    private final Watchers watchers = new Watchers();
    private final StreamInput input;
    private final StreamOutput output;
    private final TrafficAlarm alarm = new TrafficAlarm();

    /** Guards the changes of the remaining fields, and keeps the switch from overlapping the close. */
    private final ReentrantLock lock = new ReentrantLock();

    private volatile @Nullable Attached attached;
    private volatile boolean keptOnTcp;
    private volatile boolean closed;

    /** What the application has chosen, once the doorbells need the option to be on. */
    private @Nullable Boolean noDelay;

    /** Netty asks for this at each close. A listener has no such option to hand down. */
    private volatile int lingerSeconds = -1;

    private record Attached(Connection connection, NetworkContext context, TcpDoorbell doorbell) {}

    /** @param tcp does not block */
    public MovableStream(SocketChannel tcp) {
        this.tcp = tcp;
        input = new StreamInput(tcp, watchers);
        output = new StreamOutput(tcp, input, watchers);
    }

    public int read(ByteBuffer target) throws IOException {
        return (int) alarm.count(input.read(target));
    }

    public long read(ByteBuffer[] targets, int first, int length) throws IOException {
        return alarm.count(input.read(targets, first, length));
    }

    public int write(ByteBuffer source) throws IOException {
        return (int) alarm.count(output.write(source));
    }

    public long write(ByteBuffer[] sources, int first, int length) throws IOException {
        return alarm.count(output.write(sources, first, length));
    }

    public int available() throws IOException {
        return input.isShut() ? 0 : (int) Math.min(Integer.MAX_VALUE, input.unread());
    }

    public void shutdownInput() throws IOException {
        input.shutDown();
        tcp.shutdownInput();
    }

    public void shutdownOutput() throws IOException {
        output.shutDown();
    }

    public boolean isInputShut() {
        return input.isShut();
    }

    public boolean isOutputShut() {
        return output.isShut();
    }

    public void setNoDelay(boolean on) throws IOException {
        lock.lock();
        try {
            if (noDelay == null) {
                tcp.setOption(TCP_NODELAY, on);
            } else {
                noDelay = on;
            }
        } finally {
            lock.unlock();
        }
    }

    public boolean getNoDelay() throws IOException {
        lock.lock();
        try {
            return noDelay == null ? tcp.getOption(TCP_NODELAY) : noDelay;
        } finally {
            lock.unlock();
        }
    }

    public void setLinger(int seconds) throws IOException {
        lock.lock();
        try {
            lingerSeconds = tcp.setOption(SO_LINGER, seconds).getOption(SO_LINGER);
        } finally {
            lock.unlock();
        }
    }

    /** Returns {@code SO_LINGER}, with no system call. */
    public int getLinger() {
        return lingerSeconds;
    }

    /**
     * Tells whether the kernel still has the TCP connection. After a reset or both ends, another may get the same addresses and ports
     * while the application still has this one, and an offer would name that other.
     *
     * @throws IOException if there are no descriptors to find out with
     */
    public boolean ownsItsPorts() throws IOException {
        try (Selector probe = tcp.provider().openSelector()) {
            // Only an error or a hang-up makes a connected channel ready to connect.
            tcp.register(probe, OP_CONNECT);
            return probe.selectNow() == 0;
        } catch (ClosedChannelException closedMeanwhile) {
            return false;
        }
    }

    /** Must follow the connect. */
    public void connected() {
        watchers.signal();
    }

    /** Keeps the stream from moving, unless it has begun to. */
    public void keepOnTcp() {
        keptOnTcp = true;
    }

    public boolean isKeptOnTcp() {
        return keptOnTcp;
    }

    /** While the output is held, a stream that has not moved takes no bytes. */
    public void holdOutput(boolean on) {
        output.hold(on);
    }

    public TrafficAlarm alarm() {
        return alarm;
    }

    public ByteCounts counts() {
        return new ByteCounts(output.ringBytes(), input.ringBytes(), output.tcpBytes(), input.tcpBytes());
    }

    /** Moves to a new connection, which then belongs to this stream. The future is that of {@link Handover#start}. */
    public CompletableFuture<Boolean> moveTo(Connection connection, NetworkContext context, boolean server) {
        lock.lock();
        try {
            if (closed || keptOnTcp) {
                connection.closeInBackground();
                return CompletableFuture.completedFuture(false);
            }
            TcpDoorbell doorbell = new TcpDoorbell(tcp, watchers, connection::probe);
            attached = new Attached(connection, context, doorbell);
            Handover handover = new Handover(this, input, connection, context, server);
            connection.setListener(new Events(handover, doorbell));
            return handover.start();
        } finally {
            lock.unlock();
        }
    }

    public void addWatcher(Runnable watcher) {
        watchers.add(watcher);
    }

    public void removeWatcher(Runnable watcher) {
        watchers.remove(watcher);
    }

    /** Tells whether {@link #readyOps} can give anything that TCP would not. */
    public boolean needsPolling() {
        return attached != null;
    }

    /** Tells whether this side has switched. */
    public boolean hasSwitched() {
        return output.hasMoved();
    }

    /** Tells whether TCP carries nothing but doorbells any more. */
    public boolean hasMoved() {
        return input.hasMoved() && output.hasMoved();
    }

    /** Returns who takes the events that report this stream's records, or null if it needs none. */
    public @Nullable Progress progress() {
        Attached current = attached;
        return current == null || current.connection().recordRequest() != null
                ? null
                : current.context().progress();
    }

    /** Returns what to ask of TCP, in order to wait for some operations. */
    public int tcpInterest(int operations) {
        Attached current = attached;
        boolean listens =
                current != null && input.hasMoved() && current.doorbell().isAudible();
        // The kernel would report a connect that has finished in each select, and the JDK would hide it.
        int pointless = tcp.isConnected() ? OP_CONNECT : 0;
        return (operations & servedByTcp() & ~pointless) | (listens ? OP_READ : 0);
    }

    /** Takes what TCP is ready for, and returns what this stream is therefore ready for. */
    public int tcpIsReady(int operations) {
        Attached current = attached;
        if (current != null && input.hasMoved() && (operations & OP_READ) != 0) {
            current.doorbell().heard();
        }
        return operations & servedByTcp();
    }

    /** Returns those of some operations that are ready whatever TCP says. */
    public int readyOps(int operations) {
        if (closed) {
            return 0;
        }
        return ((operations & OP_READ) != 0 && input.isReady() ? OP_READ : 0)
                | ((operations & OP_WRITE) != 0 && output.isReady() ? OP_WRITE : 0);
    }

    /** Asks the peer for a doorbell once one of some operations is ready. See {@link WakeUpRequest#arm} for the result. */
    public boolean requestWakeUp(int operations) {
        Attached current = attached;
        if (current == null) {
            return false;
        }
        current.doorbell().reset();
        // TCP has unread data until the input has moved, so it could not show a doorbell.
        int kind = input.hasMoved() && current.doorbell().isAudible()
                ? WakeUpRequest.OUTSIDE_DOORBELL
                : WakeUpRequest.DOORBELL;
        Connection connection = current.connection();
        boolean forRecord = (operations & OP_READ) != 0 && input.hasMoved() && arm(connection.recordRequest(), kind);
        boolean forCredit = (operations & OP_WRITE) != 0
                && output.hasMoved()
                && arm(connection.writer().creditRequest(), kind);
        return forRecord || forCredit;
    }

    /** Closes the stream, and TCP once the peer has all that was written. */
    public void close(CloseStyle style) throws IOException {
        Attached current;
        int linger = lingerSeconds;
        lock.lock();
        try {
            closed = true;
            current = attached;
            if (current != null) {
                if (output.hasMoved() && (linger == 0 || (style == CloseStyle.CHANNEL && hasUnread()))) {
                    current.connection().beginReset();
                } else {
                    current.connection().beginClose();
                }
            }
        } finally {
            lock.unlock();
        }
        if (style == CloseStyle.SOCKET && !output.hasMoved()) {
            endTcpOutput();
        }
        if (current == null) {
            tcp.close();
            return;
        }
        CompletableFuture<Boolean> delivery = current.connection().freeOnceDelivered();
        if (!output.hasMoved() || delivery.getNow(false)) {
            tcp.close();
        } else {
            CompletableFuture<Void> done =
                    delivery.thenAcceptAsync(this::closeTcp, current.context().tasks());
            if (linger > 0 && style != CloseStyle.REGISTERED) {
                current.connection().await(done, System.nanoTime() + TimeUnit.SECONDS.toNanos(linger));
            }
            current.connection().flushIfExiting();
        }
    }

    /** Returns false if the stream has closed, or the connection has ended. */
    boolean switchOutput(Connection connection) {
        lock.lock();
        try {
            if (closed) {
                return false;
            }
            noDelay = tcp.getOption(TCP_NODELAY);
            tcp.setOption(TCP_NODELAY, true);
            return output.switchTo(connection);
        } catch (IOException e) {
            return false;
        } finally {
            lock.unlock();
        }
    }

    /** Gives the connection up, and returns true, unless bytes have gone to it. */
    boolean detachUnlessSwitched() {
        lock.lock();
        try {
            Attached current = attached;
            if (current != null && !output.hasMoved() && !closed) {
                attached = null;
                current.connection().closeInBackground();
            }
            return !output.hasMoved();
        } finally {
            lock.unlock();
        }
    }

    private int servedByTcp() {
        return closed ? 0 : ~((input.readsTcp() ? 0 : OP_READ) | (output.writesTcp() ? 0 : OP_WRITE));
    }

    /** Nothing may keep the close from going on, so a failure stands for a reset. */
    private boolean hasUnread() {
        try {
            return input.unread() > 0;
        } catch (IOException e) {
            return true;
        }
    }

    private void endTcpOutput() {
        try {
            if (tcp.isConnected() && lingerSeconds != 0) {
                tcp.shutdownOutput();
            }
        } catch (IOException e) {
            // The close follows anyway.
        }
    }

    /** A peer that has missed the switch must not take the end of TCP for the end of the stream. */
    private void closeTcp(boolean delivered) {
        try (tcp) {
            if (!delivered) {
                tcp.setOption(SO_LINGER, 0);
            }
        } catch (IOException e) {
            // The application has closed the channel, so there is nobody to tell.
        }
    }

    private static boolean arm(@Nullable WakeUpRequest request, int kind) {
        return request != null && request.arm(kind);
    }

    private final class Events implements Connection.Listener {
        private final Handover handover;
        private final TcpDoorbell doorbell;

        Events(Handover handover, TcpDoorbell doorbell) {
            this.handover = handover;
            this.doorbell = doorbell;
        }

        @Override
        public void readable() {
            handover.signal();
            watchers.signal();
        }

        @Override
        public void writable() {
            watchers.signal();
        }

        @Override
        public void ended() {
            readable();
        }

        /** A byte that reaches a closed socket makes it drop what it has not sent, so all of that must have been read. */
        @Override
        public boolean ringOutsideDoorbell() {
            return hasMoved() && doorbell.ring();
        }
    }
}
