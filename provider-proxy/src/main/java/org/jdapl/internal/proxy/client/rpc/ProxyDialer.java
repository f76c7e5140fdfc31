package org.jdapl.internal.proxy.client.rpc;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.io.SeqpacketSocket;
import org.jdapl.internal.common.os.Backoff;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Libc;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.proxy.wire.Codec;
import org.jdapl.internal.proxy.wire.SocketPath;

/** Finds the proxy's socket and connects to it, or says what stands in the way. */
final class ProxyDialer {
    /** How long a client waits for a running proxy to notice that its socket file has been removed. */
    private static final long RESTORE_NANOS = TimeUnit.SECONDS.toNanos(3);

    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(5);
    private static final Path UNIX_SOCKETS = Path.of("/proc/net/unix");
    private static final String LISTENING = " 00010000 ";

    private final Path path;
    private final boolean configured;
    private final byte[] address;
    private int errno;

    ProxyDialer(Optional<Path> configured) {
        this.configured = configured.isPresent();
        path = configured.orElseGet(ProxyDialer::defaultPath);
        address = SocketPath.address(path);
    }

    Path path() {
        return path;
    }

    SeqpacketSocket connect(long timeoutNanos) {
        try (Rollback rollback = new Rollback()) {
            FileDescriptor descriptor = SeqpacketSocket.create();
            rollback.add(descriptor::close);
            errno = SeqpacketSocket.connect(descriptor, address);
            if (errno == Errno.EAGAIN) {
                retry(descriptor, () -> errno == Errno.EAGAIN, timeoutNanos);
            } else if (errno == Errno.ENOENT && hasListener(path)) {
                retry(descriptor, () -> errno != 0, Math.min(timeoutNanos, RESTORE_NANOS));
            }
            if (errno != 0) {
                throw unreachable(timeoutNanos);
            }
            SeqpacketSocket socket = new SeqpacketSocket(descriptor, Codec.MAX_BYTES);
            // The default directory is under /tmp, where any user could have created it.
            if (!configured
                    && !path.equals(SocketPath.SYSTEM)
                    && socket.peer().user() != Libc.get().geteuid()) {
                throw new DatException(
                        ReturnType.PRIVILEGES_VIOLATION,
                        "the proxy at " + path + " runs as another user; to trust that proxy, set " + SocketPath.SETTING
                                + " to this path");
            }
            rollback.commit();
            return socket;
        }
    }

    private void retry(FileDescriptor descriptor, BooleanSupplier mayPass, long nanos) {
        Thread caller = Thread.currentThread();
        long start = System.nanoTime();
        while (mayPass.getAsBoolean() && System.nanoTime() - start < nanos) {
            if (caller.isInterrupted()) {
                throw ProxyRpc.interrupted(path);
            }
            Backoff.park(RETRY_NANOS);
            errno = SeqpacketSocket.connect(descriptor, address);
        }
    }

    /** Prefers this user's proxy to the system's, unless its socket file is left over from a killed proxy. */
    private static Path defaultPath() {
        Path own = SocketPath.userDefault();
        if (!Files.exists(SocketPath.SYSTEM.getParent())) {
            return own;
        }
        boolean ownRuns = Files.exists(own) ? !SeqpacketSocket.isDead(SocketPath.address(own)) : hasListener(own);
        return ownRuns ? own : SocketPath.SYSTEM;
    }

    /**
     * Tells whether the kernel lists a listener that was bound to a path. It does so even after the file is removed.
     */
    private static boolean hasListener(Path socket) {
        try {
            return new String(Files.readAllBytes(UNIX_SOCKETS), StandardCharsets.UTF_8)
                    .lines()
                    .anyMatch(line -> line.endsWith(" " + socket) && line.contains(LISTENING));
        } catch (IOException notListed) {
            return false;
        }
    }

    private DatException unreachable(long timeoutNanos) {
        return switch (errno) {
            case Errno.EAGAIN ->
                new DatException(
                        ReturnType.ABORT,
                        "the proxy at " + path + " has not answered for " + TimeUnit.NANOSECONDS.toMillis(timeoutNanos)
                                + " ms, and its listen backlog is full");
            case Errno.ENOENT ->
                hasListener(path)
                        ? new DatException(
                                ReturnType.PROVIDER_NOT_FOUND,
                                "a process still listens on a socket that it created as " + path
                                        + ", but that file has been removed or is not visible to this process")
                        : notRunning("there is no such file");
            case Errno.ECONNREFUSED ->
                notRunning(
                        Files.isDirectory(path)
                                ? "that is a directory"
                                : Files.isRegularFile(path)
                                        ? "there is no socket at that path, only a regular file"
                                        : "nothing listens on that socket");
            case Errno.EACCES ->
                new DatException(
                        ReturnType.PRIVILEGES_VIOLATION,
                        Files.exists(path)
                                ? "this user may not use the proxy at " + path
                                        + "; its operator can allow that with socket_mode and socket_group in mpxyd.conf"
                                : "this user lacks search (x) permission on a"
                                        + " directory in the path of the proxy's socket, " + path);
            default -> Errno.failure(errno, "reach the proxy at " + path);
        };
    }

    private DatException notRunning(String evidence) {
        return new DatException(
                ReturnType.PROVIDER_NOT_FOUND,
                "no proxy is running at " + path + " (" + evidence + "); start one with 'jdapl proxy', or set "
                        + SocketPath.SETTING + " to the socket of a running proxy");
    }
}
