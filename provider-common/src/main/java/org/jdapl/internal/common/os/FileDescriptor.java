package org.jdapl.internal.common.os;

import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;

/** A file descriptor that is closed exactly once, and that child processes do not inherit. */
public final class FileDescriptor implements AutoCloseable {
    private static final int ENOUGH_FOR_AN_OPEN = 16;

    private static final int F_DUPFD_CLOEXEC = 1030;
    private static final int F_SETFL = 4;

    private final AtomicInteger number;

    /** Takes ownership of an open descriptor. */
    public FileDescriptor(int number) {
        this.number = new AtomicInteger(number);
    }

    public static FileDescriptor open(Path path, int flags) {
        byte[] name = cString(path.toAbsolutePath().toString());
        return new FileDescriptor(Errno.check(Libc.get().open(name, flags | Libc.O_CLOEXEC, 0), "open " + path));
    }

    /** Makes reads of a descriptor that another library owns return at once. */
    public static void makeNonBlocking(int number) {
        Errno.check(Libc.get().fcntl(number, F_SETFL, Libc.O_NONBLOCK), "make a descriptor non-blocking");
    }

    /** Encodes a name as the JDK encodes file names, with a closing NUL. */
    public static byte[] cString(String name) {
        return (name + '\0').getBytes(Charset.forName(System.getProperty("native.encoding", "UTF-8")));
    }

    /** Returns the number, or -1 once closed, which system calls refuse. */
    public int number() {
        return number.get();
    }

    /** Returns the size of the file, or -1 if it has none. */
    public long size() {
        return Libc.get().lseek(number(), 0, Libc.SEEK_END);
    }

    public FileDescriptor duplicate() {
        return new FileDescriptor(
                Errno.check(Libc.get().fcntl(number(), F_DUPFD_CLOEXEC, 0), "duplicate a descriptor"));
    }

    @Override
    public void close() {
        int open = number.getAndSet(-1);
        if (open >= 0) {
            Libc.get().close(open);
        }
    }

    /**
     * Native libraries report a lack of descriptors as a missing device or interface. So if few descriptors are free,
     * this method returns the failure with that fact added.
     */
    public static DatException explainIfOutOfDescriptors(DatException failure) {
        if (failure.type() == ReturnType.INSUFFICIENT_RESOURCES) {
            return failure;
        }
        try (Rollback probes = new Rollback()) {
            for (int spare = 0; spare < ENOUGH_FOR_AN_OPEN; spare++) {
                probes.add(open(Path.of("/dev/null"), Libc.O_RDONLY)::close);
            }
            return failure;
        } catch (DatException e) {
            return e.type() != ReturnType.INSUFFICIENT_RESOURCES
                    ? failure
                    : new DatException(
                            ReturnType.INSUFFICIENT_RESOURCES,
                            "fewer than " + ENOUGH_FOR_AN_OPEN + " descriptors are free (" + e.getMessage()
                                    + "), and the open failed: " + failure.getMessage(),
                            failure);
        }
    }
}
