package org.jdapl.internal.proxy.server;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipalNotFoundException;
import java.util.Optional;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.io.SeqpacketSocket;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Libc;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.proxy.server.quota.ProxyOptions;
import org.jdapl.internal.proxy.wire.SocketPath;
import org.jspecify.annotations.Nullable;

/** The proxy's socket file, and the lock file beside it that keeps a second proxy from starting. */
final class ListenSocket {
    private static final int LOCK_EX_AND_NB = 6;
    private static final int O_CREAT = 0x40;
    private static final int S_IFMT = 0xf000;
    private static final int S_IFSOCK = 0xc000;

    /** The overflow uid, as which the host's root appears inside a user namespace. */
    private static final int UNMAPPED_USER = 65_534;

    private final Path path;
    private final byte[] address;
    private final ProxyOptions.Access access;
    private final Path lockPath;
    private @Nullable FileDescriptor lockFile;

    // These identify the two files, which a cleaner of /tmp may remove and another proxy may replace.
    private Optional<Object> lockKey = Optional.empty();
    private Optional<Object> socketKey = Optional.empty();

    ListenSocket(Optional<Path> configured, ProxyOptions.Access access) {
        this.access = access;
        path = configured.orElseGet(SocketPath::userDefault);
        address = SocketPath.address(path);
        lockPath = Path.of(path + ".lock");
    }

    /**
     * Creates whichever of the directory, the lock file and the socket file is missing.
     *
     * @return the new listening socket, which the caller takes over, or nothing if the last one still has its file
     */
    Optional<FileDescriptor> createIfMissing() {
        boolean hasSocket = isAt(socketKey, path);
        if (hasSocket && isAt(lockKey, lockPath)) {
            return Optional.empty();
        }
        try (Rollback rollback = new Rollback()) {
            makeDirectory();
            requireNoOtherFile();
            if (!isAt(lockKey, lockPath)) {
                lock();
            }
            if (hasSocket) {
                return Optional.empty();
            }
            removeStaleSocket();
            FileDescriptor socket = SeqpacketSocket.create();
            rollback.add(socket::close);
            Errno.check(Libc.get().bind(socket.number(), address, address.length), "create the socket " + path);
            socketKey = keyOf(path);
            rollback.add(this::unlink);
            // No client can connect before the socket listens, so setting the permissions only now is safe.
            setPermissions();
            Errno.check(Libc.get().listen(socket.number(), access.backlog()), "listen on " + path);
            rollback.commit();
            return Optional.of(socket);
        } catch (AccessDeniedException e) {
            throw new DatException(
                    ReturnType.PRIVILEGES_VIOLATION,
                    "cannot create the socket " + path + ": this user may not change " + e.getFile(),
                    e);
        } catch (UserPrincipalNotFoundException e) {
            throw new DatException(
                    ReturnType.INVALID_PARAMETER,
                    "socket_group is " + access.group().orElse("") + ", but there is no such group",
                    e);
        } catch (IOException e) {
            throw Errno.failure(e, "set up the socket " + path, ReturnType.INVALID_PARAMETER);
        }
    }

    Path path() {
        return path;
    }

    /** Removes the socket file, unless it has become another proxy's. */
    void close() {
        unlink();
        unlock();
    }

    private void makeDirectory() throws IOException {
        Path directory = path.getParent();
        if (directory == null) {
            throw new IOException("it is a directory");
        }
        if (Files.exists(directory) && !Files.isDirectory(directory)) {
            throw new IOException(directory + " is not a directory");
        }
        if (!Files.isDirectory(directory)) {
            Files.createDirectories(
                    directory, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwxr-xr-x")));
        }
        // The directory's owner could replace the socket with another.
        if (!isTrusted(directory) || !isTrusted(directory, LinkOption.NOFOLLOW_LINKS)) {
            throw new IOException(directory + " belongs to another user, who could replace the socket;"
                    + " remove the directory, or choose another path with " + SocketPath.SETTING);
        }
    }

    private static boolean isTrusted(Path file, LinkOption... options) throws IOException {
        int owner = (int) Files.getAttribute(file, "unix:uid", options);
        return owner == Libc.get().geteuid() || owner == 0 || (owner == UNMAPPED_USER && isInUserNamespace());
    }

    /** Only the initial namespace maps every user. A kernel without namespaces has no map. */
    private static boolean isInUserNamespace() throws IOException {
        Path map = Path.of("/proc/self/uid_map");
        return Files.exists(map) && !Files.readString(map).strip().matches("0\\s+0\\s+4294967295");
    }

    /** The lock file stays when the proxy ends. Removing it would let two later proxies lock different files. */
    private void lock() {
        unlock();
        FileDescriptor file = new FileDescriptor(Errno.check(
                Libc.get()
                        .open(
                                FileDescriptor.cString(lockPath.toString()),
                                O_CREAT | Libc.O_RDWR | Libc.O_CLOEXEC,
                                0600),
                "create " + lockPath));
        if (Libc.get().flock(file.number(), LOCK_EX_AND_NB) < 0) {
            int errno = Errno.last();
            file.close();
            throw errno == Errno.EAGAIN ? alreadyRunning() : Errno.failure(errno, "lock " + lockPath);
        }
        lockFile = file;
        lockKey = keyOf(lockPath);
    }

    private void unlock() {
        if (lockFile != null) {
            lockFile.close();
        }
        lockKey = Optional.empty();
    }

    private static boolean isAt(Optional<Object> key, Path file) {
        return key.isPresent() && key.equals(keyOf(file));
    }

    private static Optional<Object> keyOf(Path file) {
        try {
            return Optional.ofNullable(
                    Files.readAttributes(file, BasicFileAttributes.class).fileKey());
        } catch (IOException missing) {
            return Optional.empty();
        }
    }

    private void requireNoOtherFile() throws IOException {
        if (Files.exists(path, LinkOption.NOFOLLOW_LINKS)
                && ((int) Files.getAttribute(path, "unix:mode", LinkOption.NOFOLLOW_LINKS) & S_IFMT) != S_IFSOCK) {
            throw new IOException("no socket can be created there, because another kind of file has that name");
        }
    }

    private void removeStaleSocket() throws IOException {
        if (Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {

            if (!SeqpacketSocket.isDead(address)) {
                throw alreadyRunning();
            }
            Files.delete(path);
        }
    }

    private void setPermissions() throws IOException {
        PosixFileAttributeView file = Files.getFileAttributeView(path, PosixFileAttributeView.class);
        if (access.group().isPresent()) {
            file.setGroup(path.getFileSystem()
                    .getUserPrincipalLookupService()
                    .lookupPrincipalByGroupName(access.group().get()));
        }
        file.setPermissions(access.mode());
    }

    /** A failure is harmless, since the next proxy removes a stale socket. */
    void unlink() {
        boolean unused = isAt(socketKey, path) && path.toFile().delete();
        socketKey = Optional.empty();
    }

    private DatException alreadyRunning() {
        return new DatException(
                ReturnType.INVALID_STATE,
                Files.exists(path)
                        ? "a proxy is already running at " + path + "; 'jdapl proxy --status' shows its clients"
                        : "another process holds the lock on " + lockPath
                                + ", although the socket file has been removed or not yet been created");
    }
}
