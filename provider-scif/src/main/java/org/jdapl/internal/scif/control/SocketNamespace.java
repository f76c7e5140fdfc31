package org.jdapl.internal.scif.control;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;
import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.io.SeqpacketListener;
import org.jdapl.internal.common.io.SeqpacketSocket;
import org.jdapl.internal.common.os.Backoff;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Libc;
import org.jdapl.internal.common.os.Rollback;
import org.jspecify.annotations.Nullable;

/**
 * The namespace in which adapters find each other's sockets. By default the sockets have abstract names, and accept
 * only the same user. With {@code JDAPL_SCIF_DIR} they are files, and accept whoever can enter that directory.
 */
public final class SocketNamespace {
    private static final Setting SETTING = Setting.JDAPL_SCIF_DIR;
    private static final String PREFIX = "jdapl-scif0-";

    private static final int LOCK_EX = 2;
    private static final int BACKLOG = 4096;

    private final @Nullable Path directory;

    public SocketNamespace(Settings settings) {
        directory = settings.text(SETTING)
                .map(name -> Path.of(name).toAbsolutePath())
                .orElse(null);
        if (directory != null) {
            if (!Files.isDirectory(directory) || !Files.isWritable(directory)) {
                throw settings.invalid(SETTING, "a directory that exists and that this user can write to");
            }
            if (!SeqpacketSocket.fits(address(qualifierName(0xffff)))) {
                throw settings.invalid(
                        SETTING,
                        "shorter, since a socket's whole path has at most " + SeqpacketSocket.MAX_PATH_BYTES
                                + " bytes");
            }
            removeDeadSockets(directory);
        }
    }

    /** Returns a description of the namespace, which is equal in two processes of this host that share it. */
    public static String identify(Settings settings) {
        Optional<String> directory = settings.text(SETTING);
        try {
            return directory.isPresent()
                    ? "directory "
                            + Files.readAttributes(Path.of(directory.get()), BasicFileAttributes.class)
                                    .fileKey()
                    : Files.readSymbolicLink(Path.of("/proc/self/ns/net")) + " of user "
                            + Libc.get().geteuid();
        } catch (IOException e) {
            throw new DatException(
                    ReturnType.INVALID_PARAMETER, "cannot identify the namespace of scif0's sockets:  " + e, e);
        }
    }

    public static String adapterName(int lid) {
        return PREFIX + "lid-" + lid;
    }

    static String qualifierName(int port) {
        return PREFIX + "port-" + port;
    }

    /**
     * Starts to listen under a name, or returns null if the name is taken. The handler takes over each connection from
     * an allowed user, under the device monitor.
     */
    @Nullable
    NamedListener listen(String name, ScifContext context, Consumer<ControlSocket> handler) {
        try (Rollback rollback = new Rollback();
                FileDescriptor directoryLock = lockDirectory()) {
            FileDescriptor socket = SeqpacketSocket.create();
            rollback.add(socket::close);
            if (directoryLock != null) {
                removeIfDead(name);
            }
            byte[] address = address(name);
            if (Libc.get().bind(socket.number(), address, address.length) < 0) {
                int errno = Errno.last();
                if (errno == Errno.EADDRINUSE) {
                    return null;
                }
                throw Errno.failure(errno, "create the socket " + name);
            }
            rollback.add(() -> unlink(name));
            if (directory != null) {
                Files.setPosixFilePermissions(directory.resolve(name), PosixFilePermissions.fromString("rw-rw-rw-"));
            }
            Errno.check(Libc.get().listen(socket.number(), BACKLOG), "listen on " + name);
            NamedListener listener = new NamedListener(name, socket, context, handler);
            rollback.commit();
            return listener;
        } catch (IOException e) {
            throw new DatException(
                    ReturnType.INTERNAL_ERROR, "cannot open the socket " + name + " to other users: " + e, e);
        }
    }

    /** Connects to a name without waiting, or returns null if no one listens there. */
    @Nullable
    ControlSocket connect(String name) {
        try (Rollback rollback = new Rollback()) {
            FileDescriptor descriptor = SeqpacketSocket.create();
            rollback.add(descriptor::close);
            int errno = SeqpacketSocket.connect(descriptor, address(name));
            if (errno == Errno.ECONNREFUSED || errno == Errno.ENOENT) {
                return null;
            }
            if (errno != 0) {
                throw Errno.failure(errno, "connect to " + name);
            }
            ControlSocket socket = new ControlSocket(descriptor);
            if (!isAllowed(socket)) {
                throw new DatException(
                        ReturnType.PRIVILEGES_VIOLATION,
                        name + " belongs to user " + Integer.toUnsignedString(socket.peerUser())
                                + "; to connect two users, set " + SETTING + " to a directory that both can write to");
            }
            rollback.commit();
            return socket;
        }
    }

    private void admit(FileDescriptor accepted, Consumer<ControlSocket> handler) {
        ControlSocket socket = new ControlSocket(accepted);
        if (isAllowed(socket)) {
            handler.accept(socket);
        } else {
            socket.close();
        }
    }

    private boolean isAllowed(ControlSocket socket) {
        return directory != null || socket.peerUser() == Libc.get().geteuid();
    }

    /**
     * Locks the directory, if there is one. Otherwise two processes could both find a socket file dead, and one could
     * then remove the other's new socket.
     */
    private @Nullable FileDescriptor lockDirectory() {
        if (directory == null) {
            return null;
        }
        Backoff.assertMaySleep();
        FileDescriptor lock = FileDescriptor.open(directory, Libc.O_RDONLY);
        while (Libc.get().flock(lock.number(), LOCK_EX) < 0 && Errno.last() == Errno.EINTR) {
            Thread.onSpinWait();
        }
        return lock;
    }

    private void removeDeadSockets(Path from) {
        try (FileDescriptor unused = lockDirectory();
                DirectoryStream<Path> files = Files.newDirectoryStream(from, PREFIX + "{lid,port}-*")) {
            for (Path file : files) {
                removeIfDead(file.getFileName().toString());
            }
        } catch (IOException e) {
            throw new DatException(ReturnType.INVALID_PARAMETER, "cannot read " + SETTING + ", " + from + ": " + e, e);
        }
    }

    private void removeIfDead(String name) {
        if (SeqpacketSocket.isDead(address(name))) {
            unlink(name);
        }
    }

    /** A failure is ignored, since a file that cannot be removed only keeps its name taken. */
    private void unlink(String name) {
        if (directory != null) {
            boolean unused = directory.resolve(name).toFile().delete();
        }
    }

    private byte[] address(String name) {
        return SeqpacketSocket.address(
                directory == null ? '\0' + name : directory.resolve(name).toString());
    }

    /** A listening socket that frees its name when it is closed. */
    final class NamedListener {
        private final String name;
        private final ScifContext context;
        private final SeqpacketListener listener;

        @GuardedBy("context")
        private boolean closed;

        private NamedListener(
                String name, FileDescriptor socket, ScifContext context, Consumer<ControlSocket> handler) {
            this.name = name;
            this.context = context;
            listener = new SeqpacketListener(socket, context.loop(), context, accepted -> admit(accepted, handler));
        }

        void close() {
            synchronized (context) {
                if (!closed) {
                    closed = true;
                    // Once the socket is closed, another process may take the name, so the file is removed first.
                    unlink(name);
                    listener.close();
                }
            }
        }
    }
}
