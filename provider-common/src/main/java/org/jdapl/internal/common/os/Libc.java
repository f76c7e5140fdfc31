package org.jdapl.internal.common.os;

/**
 * The C library, under C's names. Pointers are {@code long}s, or arrays that last for the call. Read
 * {@link Errno} straight after a failure.
 */
public interface Libc {
    String FILE = "libc.so.6";

    int O_RDONLY = 0;
    int O_RDWR = 2;
    int O_NONBLOCK = 0x800;
    int O_CLOEXEC = 0x80000;
    int SEEK_END = 2;

    /** The size of {@code struct statfs}, whose first word is the type of the file system. */
    int STATFS_WORDS = 16;

    /** Returns the binding, loading it on first use. */
    static Libc get() {
        return NativeLibraries.libc();
    }

    int open(byte[] path, int flags, int mode);

    int close(int fd);

    long read(int fd, byte[] buffer, long length);

    long write(int fd, byte[] buffer, long length);

    long lseek(int fd, long offset, int whence);

    int ftruncate(int fd, long length);

    int fcntl(int fd, int command, long argument);

    int flock(int fd, int operation);

    int fstatfs(int fd, long[] fileSystem);

    int memfd_create(byte[] name, int flags);

    long malloc(long bytes);

    void free(long address);

    long memmove(long target, long source, long length);

    int munmap(long address, long length);

    int madvise(long address, long length, int advice);

    int socket(int domain, int type, int protocol);

    int bind(int fd, byte[] address, int length);

    int listen(int fd, int backlog);

    int accept4(int fd, long address, long length, int flags);

    int connect(int fd, byte[] address, int length);

    int shutdown(int fd, int how);

    int getsockopt(int fd, int level, int name, int[] value, int[] length);

    long sendmsg(int fd, long message, int flags);

    long recvmsg(int fd, long message, int flags);

    int eventfd(int initial, int flags);

    int epoll_create1(int flags);

    int epoll_ctl(int epoll, int operation, int fd, byte[] event);

    int epoll_wait(int epoll, byte[] events, int limit, int timeoutMillis);

    int poll(int[] descriptors, long count, int timeoutMillis);

    int ppoll(long descriptors, long count, long timeout, long signals);

    long syscall(long number, long first, long second, long third, long fourth);

    int sched_setaffinity(int thread, long maskBytes, long[] mask);

    /** Makes the system call with no flags, so that no page moves. glibc has no function for it. */
    int mbind(long address, long length, int mode, long[] nodes);

    /** Makes the system call, and asks for the mode only. */
    int get_mempolicy(int[] mode, long address, int flags);

    long sysconf(int name);

    int geteuid();

    String strerror(int errno);

    long mmap(long address, long length, int protection, int flags, int fd, long offset);
}
