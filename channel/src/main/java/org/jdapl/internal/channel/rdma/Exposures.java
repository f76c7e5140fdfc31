package org.jdapl.internal.channel.rdma;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jdapl.dat.Capability;
import org.jdapl.dat.DatException;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.internal.channel.endpoint.ChannelControl;
import org.jdapl.internal.channel.endpoint.ChannelEndpoint;
import org.jdapl.internal.channel.endpoint.Failure;
import org.jdapl.internal.channel.endpoint.NetworkContext;
import org.jdapl.internal.channel.wait.Deadline;
import org.jdapl.internal.common.os.Futures;
import org.jdapl.internal.common.os.Rollback;
import org.jspecify.annotations.Nullable;

/**
 * What one side of a connection has exposed. Memory that the device can open to the peer is registered, and the peer's RDMA
 * reaches it with no help. For any other, the peer asks this side to copy the bytes through a bounce buffer.
 *
 * <p>RDMA with a revoked key breaks the whole connection. So a withdrawal first tells the peer, and revokes the key once the
 * peer has answered.
 */
public final class Exposures {
    /** The most exposures of one connection at a time. It bounds what a peer must remember of withdrawals. */
    public static final int MAX_OPEN = 1 << 16;

    static final int BOUNCE_BYTES = 512 << 10;

    private static final long ANSWER_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final NetworkContext context;
    private final ChannelEndpoint endpoint;
    private final long connection;
    private final BounceRegion bounce;
    private final AtomicBoolean serving = new AtomicBoolean();

    @GuardedBy("this")
    private final Map<Long, Exposure> open = new HashMap<>();

    @GuardedBy("this")
    private long lastRegistered;

    /** Served exposures have numbers apart, so that the withdrawn ones which the peer remembers join into few ranges. */
    @GuardedBy("this")
    private long lastServed = 1L << 62;

    @GuardedBy("this")
    private @Nullable Failure failure;

    public Exposures(NetworkContext context, ChannelEndpoint endpoint, long connection) {
        this.context = context;
        this.endpoint = endpoint;
        this.connection = connection;
        bounce = new BounceRegion(endpoint.zone(), privileges(true));
    }

    public Exposure allocate(int length, boolean writable) throws IOException {
        return add(length, writable, endpoint.zone().allocate(length, privileges(writable)), null);
    }

    public Exposure expose(ByteBuffer buffer, boolean writable) throws IOException {
        ByteBuffer bytes = buffer.slice();
        LocalMemoryRegion region =
                bytes.isDirect() ? tryRegister(() -> endpoint.zone().register(bytes, privileges(writable))) : null;
        return add(bytes.capacity(), writable, region, region == null ? new Backing.OfBuffer(bytes) : null);
    }

    public Exposure expose(Path path, boolean writable) throws IOException {
        if (!Files.readAttributes(path, BasicFileAttributes.class).isRegularFile()) {
            throw new FileSystemException(path.toString(), null, "only a regular file can be exposed");
        }
        // The peer must see later changes, so a file is rather served than registered as a copy.
        LocalMemoryRegion region = tryRegister(() -> endpoint.mapShared(path, privileges(writable)));
        if (region != null) {
            return add(region.length(), writable, region, null);
        }
        long length = Files.size(path);
        FileChannel file = writable
                ? FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE)
                : FileChannel.open(path);
        return add(length, writable, null, new Backing.OfFile(file));
    }

    /** Takes the peer's answer to a withdrawal. */
    public void peerHasStopped(long number) {
        Exposure exposure = find(number);
        if (exposure != null) {
            exposure.unused.complete(null);
        }
    }

    /** Starts to serve a fetch or a store. Returns false if the peer has not waited for the answer to its last. */
    public boolean serve(ChannelControl request) {
        if (!serving.compareAndSet(false, true)) {
            return false;
        }
        context.tasks().execute(() -> {
            Exposure exposure = find(request.exposure());
            int answer = exposure == null || !exposure.key().served()
                    ? ChannelControl.NOT_EXPOSED
                    : exposure.serve(request, bounce.bytes());
            serving.set(false);
            endpoint.send(ChannelControl.of(ChannelControl.ANSWER, answer));
        });
        return true;
    }

    /** Says that the connection has ended, so that no withdrawal waits for the peer. */
    public void end(Failure cause) {
        synchronized (this) {
            failure = cause;
        }
        list().forEach(exposure -> exposure.unused.complete(null));
    }

    /** Revokes all exposures. The connection has ended. */
    public void close() {
        try (Rollback each = new Rollback()) {
            list().forEach(exposure -> each.add(() -> withdraw(exposure)));
        }
    }

    void withdraw(Exposure exposure) {
        long number = exposure.key().number();
        if (find(number) == null) {
            return;
        }
        if (!exposure.key().served() && !exposure.unused.isDone()) {
            endpoint.send(new ChannelControl(ChannelControl.WITHDRAW, 0, number, 0));
            long deadline = System.nanoTime() + ANSWER_NANOS;
            context.progress().addFollower();
            try {
                Futures.await(exposure.unused, () -> Deadline.left(deadline) <= 0);
            } finally {
                context.progress().removeFollower();
            }
        }
        try {
            exposure.revoke();
        } finally {
            synchronized (this) {
                open.remove(number);
            }
        }
    }

    /** Returns null if the device cannot open this memory to the peer, or cannot pin it. */
    private @Nullable LocalMemoryRegion tryRegister(Supplier<LocalMemoryRegion> registration) {
        if (!endpoint.zone().adapter().attributes().supports(Capability.REMOTE_ACCESS_TO_ANY_MEMORY)) {
            return null;
        }
        try {
            return registration.get();
        } catch (DatException refused) {
            return null;
        }
    }

    private Exposure add(long length, boolean writable, @Nullable LocalMemoryRegion region, @Nullable Backing backing)
            throws IOException {
        boolean added = false;
        try {
            RemoteRegion remote = (region != null ? region : bounce.region()).remote();
            synchronized (this) {
                if (failure != null || open.size() == MAX_OPEN) {
                    throw context.exceptions()
                            .apply(
                                    failure != null
                                            ? failure
                                            : Failure.refused("a channel can have at most " + MAX_OPEN
                                                    + " exposures at a time; close some Exposed objects first"));
                }
                long number = region == null ? ++lastServed : ++lastRegistered;
                ExposureKey key = new ExposureKey(connection, number, length, writable, region == null, remote);
                Exposure exposure = new Exposure(this, key, region, backing);
                open.put(key.number(), exposure);
                added = true;
                return exposure;
            }
        } finally {
            if (!added && region != null) {
                region.close();
            } else if (!added && backing != null) {
                backing.close();
            }
        }
    }

    private synchronized @Nullable Exposure find(long number) {
        return open.get(number);
    }

    private synchronized List<Exposure> list() {
        return List.copyOf(open.values());
    }

    private static Privilege[] privileges(boolean writable) {
        return writable
                ? new Privilege[] {Privilege.LOCAL_WRITE, Privilege.REMOTE_READ, Privilege.REMOTE_WRITE}
                : new Privilege[] {Privilege.REMOTE_READ};
    }
}
