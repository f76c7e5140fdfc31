package org.jdapl.internal.common.io;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Libc;

/** A descriptor that one thread makes readable to wake another. */
public final class EventFd implements AutoCloseable {
    private static final byte[] ONE = {1, 0, 0, 0, 0, 0, 0, 0};

    private final FileDescriptor descriptor = new FileDescriptor(
            Errno.check(Libc.get().eventfd(0, Libc.O_CLOEXEC | Libc.O_NONBLOCK), "create an eventfd"));

    @GuardedBy("this")
    private final byte[] count = new byte[Long.BYTES];

    public int number() {
        return descriptor.number();
    }

    public synchronized void signal() {
        Libc.get().write(number(), ONE, ONE.length);
    }

    public synchronized void clear() {
        Libc.get().read(number(), count, count.length);
    }

    @Override
    public synchronized void close() {
        descriptor.close();
    }
}
