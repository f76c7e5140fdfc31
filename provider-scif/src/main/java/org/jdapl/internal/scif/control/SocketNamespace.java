package org.jdapl.internal.scif.control;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.io.SeqpacketSocket;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Libc;
import org.jdapl.internal.common.os.Rollback;
import org.jspecify.annotations.Nullable;

/**
 * The namespace in which adapters find each other's sockets. By default the sockets have abstract names, and accept
 * only the same user. With {@code JDAPL_SCIF_DIR} they are files, and accept whoever can enter that directory. No
 * method waits for another process.
 */
public final class SocketNamespace {
    private static final Setting SETTING = Setting.JDAPL_SCIF_DIR;
    private static final String PREFIX = "jdapl-scif0-";

    private static final int LOCK_SH_NB = 1 | 4;
    private static final int LOCK_EX_NB = 2 | 4;
    private static final int BACKLOG = 4096;

    private final @Nullable Path directory;

    public SocketNamespace(Settings settings) {
        directory = settings.path(SETTING).orElse(null);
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
        Optional<Path> directory = settings.path(SETTING);
        try {
            return directory.isPresent()
                    ? "directory "
                            + Files.readAttributes(directory.get(), BasicFileAttributes.class)
                                    .fileKey()
                    : Files.readSymbolicLink(Path.of("/proc/self/ns/net")) + " of user "
                            + Libc.get().geteuid();
        } catch (IOException e) {
            throw Errno.failure(e, "identify the namespace of scif0's sockets", ReturnType.INVALID_PARAMETER);
        }
    }

    public static String adapterName(int lid) {
        return PREFIX + "lid-" + lid;
    }

    static String qualifierName(int port) {
        return PREFIX + "port-" + port;
    }

    /** Says where the sockets are, as a phrase for messages. */
    String describe() {
        return directory == null
                ? "in this network namespace (" + SETTING + " is not set)"
                : "in the directory " + directory + " (" + SETTING + ")";
    }

    /** Returns a socket that listens under a name, or null if the name is taken, even if only by a dead file. */
    @Nullable
    FileDescriptor listen(String name) {
        try (FileDescriptor lock = directory == null ? null : FileDescriptor.open(directory, Libc.O_RDONLY);
                Rollback rollback = new Rollback()) {
            // During bind a new file looks dead for a moment, and the lock keeps others from removing it then.
            // If another process holds the lock, that rare removal is accepted: NamedListener creates the file again.
            boolean unused = lock != null && tryLock(lock, LOCK_SH_NB);
            FileDescriptor socket = SeqpacketSocket.create();
            rollback.add(socket::close);
            byte[] address = address(name);
            if (Libc.get().bind(socket.number(), address, address.length) < 0) {
                int errno = Errno.last();
                if (errno == Errno.EADDRINUSE) {
                    return null;
                }
                throw Errno.failure(errno, "create the socket " + name + " " + describe());
            }
            rollback.add(() -> unlink(name));
            if (directory != null) {
                Files.setPosixFilePermissions(directory.resolve(name), PosixFilePermissions.fromString("rw-rw-rw-"));
            }
            Errno.check(Libc.get().listen(socket.number(), BACKLOG), "listen on " + name);
            rollback.commit();
            return socket;
        } catch (IOException e) {
            throw Errno.failure(e, "open the socket " + name + " to other users", ReturnType.INTERNAL_ERROR);
        }
    }

    /** Connects to a name, or returns null if no one listens there. */
    @Nullable
    ControlSocket connect(String name) {
        try (Rollback rollback = new Rollback()) {
            FileDescriptor descriptor = SeqpacketSocket.create();
            rollback.add(descriptor::close);
            int errno = SeqpacketSocket.connect(descriptor, address(name));
            if (errno == Errno.ECONNREFUSED || errno == Errno.ENOENT) {
                return null;
            }
            if (errno == Errno.EAGAIN) {
                throw new DatException(
                        ReturnType.INSUFFICIENT_RESOURCES,
                        "cannot connect to " + name + ": its queue of connections to accept is full");
            }
            if (errno != 0) {
                throw Errno.failure(errno, "connect to " + name + " " + describe());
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

    boolean isAllowed(ControlSocket socket) {
        return directory != null || socket.peerUser() == Libc.get().geteuid();
    }

    /** Returns what identifies the file under a name, or null if there is none or the names are abstract. */
    @Nullable
    Object fileKey(String name) {
        try {
            return directory == null
                    ? null
                    : Files.readAttributes(
                                    directory.resolve(name), BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS)
                            .fileKey();
        } catch (IOException e) {
            return null;
        }
    }

    /**
     * Removes a socket file on which no one listens. This takes the directory's lock exclusively. Without it two
     * processes could both find the file dead, and one could then remove the other's new socket.
     *
     * @return false if the file is dead, and another process holds the lock
     */
    boolean removeIfDead(String name) {
        if (directory == null || !SeqpacketSocket.isDead(address(name))) {
            return true;
        }
        try (FileDescriptor lock = FileDescriptor.open(directory, Libc.O_RDONLY)) {
            if (!tryLock(lock, LOCK_EX_NB)) {
                return false;
            }
            if (SeqpacketSocket.isDead(address(name))) {
                Files.deleteIfExists(directory.resolve(name));
            }
            return true;
        } catch (IOException e) {
            throw Errno.failure(e, "remove a socket file on which no one listens", ReturnType.CONN_QUAL_IN_USE);
        }
    }

    /** A failure is ignored, since a file that is left is dead, and others can remove it. */
    void unlink(String name) {
        if (directory != null) {
            boolean unused = directory.resolve(name).toFile().delete();
        }
    }

    private boolean tryLock(FileDescriptor lock, int operation) {
        int errno = Libc.get().flock(lock.number(), operation) < 0 ? Errno.last() : 0;
        if (errno != 0 && errno != Errno.EAGAIN && errno != Errno.EINTR) {
            throw Errno.failure(errno, "lock " + directory);
        }
        return errno == 0;
    }

    private void removeDeadSockets(Path from) {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(from, PREFIX + "{lid,port}-*")) {
            for (Path file : files) {
                try {
                    removeIfDead(file.getFileName().toString());
                } catch (DatException ignored) {
                    // This only tidies up. Whoever needs the name tries again, and gets the error.
                }
            }
        } catch (IOException | DirectoryIteratorException e) {
            throw Errno.failure(e, "read the directory " + from + " (" + SETTING + ")", ReturnType.INVALID_PARAMETER);
        }
    }

    private byte[] address(String name) {
        return SeqpacketSocket.address(
                directory == null ? '\0' + name : directory.resolve(name).toString());
    }
}
