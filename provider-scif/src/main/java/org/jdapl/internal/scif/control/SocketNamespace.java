package org.jdapl.internal.scif.control;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.io.SeqpacketSocket;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Libc;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.scif.ScifDevice;
import org.jspecify.annotations.Nullable;

/**
 * Where adapters find each other's sockets: under abstract names, open to one user, or as files in {@code
 * JDAPL_SCIF_DIR}, open to whoever can enter that directory.
 */
public final class SocketNamespace {
    private static final Setting SETTING = Setting.JDAPL_SCIF_DIR;
    private static final String PREFIX = "jdapl-scif0-";

    private static final int LOCK_EX = 2;
    private static final int BACKLOG = 4096;

    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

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

    /** Names the place, in words that are the same in two processes of this host if they can meet there. */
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
            throw new DatException(ReturnType.INVALID_PARAMETER, "cannot tell where scif0 adapters meet: " + e, e);
        }
    }

    public static String adapterName(int lid) {
        return PREFIX + "lid-" + lid;
    }

    static String qualifierName(int port) {
        return PREFIX + "port-" + port;
    }

    /** Starts to listen under a name, unless it is taken. */
    @Nullable
    Door open(String name) {
        try (Rollback rollback = new Rollback();
                FileDescriptor turn = takeTurn()) {
            FileDescriptor socket = SeqpacketSocket.create();
            rollback.add(socket::close);
            if (turn != null) {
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
            rollback.commit();
            return new Door(name, socket);
        } catch (IOException e) {
            throw new DatException(
                    ReturnType.INTERNAL_ERROR, "cannot open the socket " + name + " to other users: " + e, e);
        }
    }

    /** Connects to a name without waiting, unless no one listens there. */
    @Nullable
    ControlSocket dial(String name) {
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
            if (!isWelcome(socket)) {
                throw new DatException(
                        ReturnType.PRIVILEGES_VIOLATION,
                        name + " belongs to user " + Integer.toUnsignedString(socket.peerUser())
                                + "; for two users to meet, set " + SETTING + " to a directory that both can write to");
            }
            rollback.commit();
            return socket;
        }
    }

    private boolean isWelcome(ControlSocket socket) {
        return directory != null || socket.peerUser() == Libc.get().geteuid();
    }

    /** Keeps two processes from both finding a file dead, and one removing the other's new socket. */
    private @Nullable FileDescriptor takeTurn() {
        if (directory == null) {
            return null;
        }
        FileDescriptor lock = FileDescriptor.open(directory, Libc.O_RDONLY);
        while (Libc.get().flock(lock.number(), LOCK_EX) < 0 && Errno.last() == Errno.EINTR) {
            Thread.onSpinWait();
        }
        return lock;
    }

    private void removeDeadSockets(Path from) {
        try (FileDescriptor unused = takeTurn();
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

    /** A file that cannot be removed only keeps its name taken. */
    private void unlink(String name) {
        if (directory != null) {
            boolean unused = directory.resolve(name).toFile().delete();
        }
    }

    private byte[] address(String name) {
        return SeqpacketSocket.address(
                directory == null ? '\0' + name : directory.resolve(name).toString());
    }

    /** A listening socket. */
    final class Door {
        private final String name;
        private final FileDescriptor socket;

        private Door(String name, FileDescriptor socket) {
            this.name = name;
            this.socket = socket;
        }

        /** Hands each welcome caller to a host, with the device's monitor. */
        void serve(ScifDevice device, Consumer<ControlSocket> host) {
            device.poller.add(socket.number(), () -> {
                if (!admitOne(device, host)) {
                    // Out of descriptors: the caller stays queued, and epoll would report it again at once.
                    LockSupport.parkNanos(RETRY_NANOS);
                }
            });
        }

        /** With the device's monitor. */
        void close(ScifDevice device) {
            if (socket.number() >= 0) {
                device.poller.remove(socket.number());
                unlink(name);
                socket.close();
            }
        }

        private boolean admitOne(ScifDevice device, Consumer<ControlSocket> host) {
            synchronized (device) {
                int fd = SeqpacketSocket.accept(socket);
                if (fd < 0) {
                    int errno = Errno.last();
                    return errno != Errno.EMFILE && errno != Errno.ENFILE;
                }
                ControlSocket caller = new ControlSocket(new FileDescriptor(fd));
                if (isWelcome(caller)) {
                    host.accept(caller);
                } else {
                    caller.close();
                }
                return true;
            }
        }
    }
}
