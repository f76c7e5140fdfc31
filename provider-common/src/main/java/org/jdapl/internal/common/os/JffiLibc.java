package org.jdapl.internal.common.os;

import static com.kenai.jffi.ObjectParameterInfo.BYTE;
import static com.kenai.jffi.ObjectParameterInfo.IN;
import static com.kenai.jffi.ObjectParameterInfo.INT;
import static com.kenai.jffi.ObjectParameterInfo.LONG;
import static com.kenai.jffi.ObjectParameterInfo.OUT;
import static org.jdapl.internal.common.os.CFunction.array;

import com.kenai.jffi.ArrayFlags;
import com.kenai.jffi.Function;
import com.kenai.jffi.HeapInvocationBuffer;
import com.kenai.jffi.Invoker;
import com.kenai.jffi.Library;
import com.kenai.jffi.MemoryIO;
import com.kenai.jffi.Type;
import java.nio.charset.Charset;

/**
 * Calls the C library through jffi, the layer below JNR-FFI. A binding that JNR-FFI generates is shorter, but generating it
 * takes a fifth of the time from the JVM's start to the first transfer.
 */
final class JffiLibc implements Libc {
    private static final long SYS_MBIND = NativeLibraries.isArm() ? 235 : 237;
    private static final long SYS_GET_MEMPOLICY = NativeLibraries.isArm() ? 236 : 239;

    private final Library library = open();
    private final CFunction open = function("open", array(0, BYTE, IN));
    private final CFunction close = function("close");
    private final CFunction read = function("read", array(1, BYTE, OUT));
    private final CFunction write = function("write", array(1, BYTE, IN));
    private final CFunction lseek = function("lseek");
    private final CFunction ftruncate = function("ftruncate");
    private final CFunction fcntl = function("fcntl");
    private final CFunction flock = function("flock");
    private final CFunction fstatfs = function("fstatfs", array(1, LONG, OUT));
    private final CFunction memfdCreate = function("memfd_create", array(0, BYTE, IN));
    private final CFunction malloc = function("malloc");
    private final CFunction free = function("free");
    private final CFunction memmove = function("memmove");
    private final CFunction munmap = function("munmap");
    private final CFunction madvise = function("madvise");
    private final CFunction socket = function("socket");
    private final CFunction bind = function("bind", array(1, BYTE, IN));
    private final CFunction listen = function("listen");
    private final CFunction accept4 = function("accept4");
    private final CFunction connect = function("connect", array(1, BYTE, IN));
    private final CFunction shutdown = function("shutdown");
    private final CFunction getsockopt = function("getsockopt", array(3, INT, OUT), array(4, INT, IN | OUT));
    private final CFunction sendmsg = function("sendmsg");
    private final CFunction recvmsg = function("recvmsg");
    private final CFunction eventfd = function("eventfd");
    private final CFunction epollCreate1 = function("epoll_create1");
    private final CFunction epollCtl = function("epoll_ctl", array(3, BYTE, IN));
    private final CFunction epollWait = function("epoll_wait", array(1, BYTE, OUT));
    private final CFunction poll = function("poll", array(0, INT, IN | OUT));
    private final CFunction ppoll = function("ppoll");
    private final CFunction syscall = function("syscall");
    private final CFunction getMempolicy = function("syscall", array(1, INT, OUT));
    private final CFunction schedSetaffinity = function("sched_setaffinity", array(2, LONG, IN));
    private final CFunction sysconf = function("sysconf");
    private final CFunction geteuid = function("geteuid");
    private final CFunction strerror = function("strerror");
    private final CFunction mmap = function("mmap");

    @Override
    public int open(byte[] path, int flags, int mode) {
        return (int) open.callWith(path, 0, flags, mode, 0, 0, 0);
    }

    @Override
    public int close(int fd) {
        return (int) close.call(fd, 0, 0, 0, 0, 0);
    }

    @Override
    public long read(int fd, byte[] buffer, long length) {
        return read.callWith(buffer, fd, 0, length, 0, 0, 0);
    }

    @Override
    public long write(int fd, byte[] buffer, long length) {
        return write.callWith(buffer, fd, 0, length, 0, 0, 0);
    }

    @Override
    public long lseek(int fd, long offset, int whence) {
        return lseek.call(fd, offset, whence, 0, 0, 0);
    }

    @Override
    public int ftruncate(int fd, long length) {
        return (int) ftruncate.call(fd, length, 0, 0, 0, 0);
    }

    @Override
    public int fcntl(int fd, int command, long argument) {
        return (int) fcntl.call(fd, command, argument, 0, 0, 0);
    }

    @Override
    public int flock(int fd, int operation) {
        return (int) flock.call(fd, operation, 0, 0, 0, 0);
    }

    @Override
    public int fstatfs(int fd, long[] fileSystem) {
        return (int) fstatfs.callWith(fileSystem, fd, 0, 0, 0, 0, 0);
    }

    @Override
    public int memfd_create(byte[] name, int flags) {
        return (int) memfdCreate.callWith(name, 0, flags, 0, 0, 0, 0);
    }

    @Override
    public long malloc(long bytes) {
        return malloc.call(bytes, 0, 0, 0, 0, 0);
    }

    @Override
    public void free(long address) {
        free.call(address, 0, 0, 0, 0, 0);
    }

    @Override
    public long memmove(long target, long source, long length) {
        return memmove.call(target, source, length, 0, 0, 0);
    }

    @Override
    public int munmap(long address, long length) {
        return (int) munmap.call(address, length, 0, 0, 0, 0);
    }

    @Override
    public int madvise(long address, long length, int advice) {
        return (int) madvise.call(address, length, advice, 0, 0, 0);
    }

    @Override
    public int socket(int domain, int type, int protocol) {
        return (int) socket.call(domain, type, protocol, 0, 0, 0);
    }

    @Override
    public int bind(int fd, byte[] address, int length) {
        return (int) bind.callWith(address, fd, 0, length, 0, 0, 0);
    }

    @Override
    public int listen(int fd, int backlog) {
        return (int) listen.call(fd, backlog, 0, 0, 0, 0);
    }

    @Override
    public int accept4(int fd, long address, long length, int flags) {
        return (int) accept4.call(fd, address, length, flags, 0, 0);
    }

    @Override
    public int connect(int fd, byte[] address, int length) {
        return (int) connect.callWith(address, fd, 0, length, 0, 0, 0);
    }

    @Override
    public int shutdown(int fd, int how) {
        return (int) shutdown.call(fd, how, 0, 0, 0, 0);
    }

    @Override
    public int getsockopt(int fd, int level, int name, int[] value, int[] length) {
        return (int) getsockopt.callWith(value, length, fd, level, name, 0, 0, 0);
    }

    @Override
    public long sendmsg(int fd, long message, int flags) {
        return sendmsg.call(fd, message, flags, 0, 0, 0);
    }

    @Override
    public long recvmsg(int fd, long message, int flags) {
        return recvmsg.call(fd, message, flags, 0, 0, 0);
    }

    @Override
    public int eventfd(int initial, int flags) {
        return (int) eventfd.call(initial, flags, 0, 0, 0, 0);
    }

    @Override
    public int epoll_create1(int flags) {
        return (int) epollCreate1.call(flags, 0, 0, 0, 0, 0);
    }

    @Override
    public int epoll_ctl(int epoll, int operation, int fd, byte[] event) {
        return (int) epollCtl.callWith(event, epoll, operation, fd, 0, 0, 0);
    }

    @Override
    public int epoll_wait(int epoll, byte[] events, int limit, int timeoutMillis) {
        return (int) epollWait.callWith(events, epoll, 0, limit, timeoutMillis, 0, 0);
    }

    @Override
    public int poll(int[] descriptors, long count, int timeoutMillis) {
        return (int) poll.callWith(descriptors, 0, count, timeoutMillis, 0, 0, 0);
    }

    @Override
    public int ppoll(long descriptors, long count, long timeout, long signals) {
        return (int) ppoll.call(descriptors, count, timeout, signals, 0, 0);
    }

    @Override
    public long syscall(long number, long first, long second, long third, long fourth) {
        return syscall.call(number, first, second, third, fourth, 0);
    }

    @Override
    public int sched_setaffinity(int thread, long maskBytes, long[] mask) {
        return (int) schedSetaffinity.callWith(mask, thread, maskBytes, 0, 0, 0, 0);
    }

    /** With the call's number this has seven arguments, which is one more than a {@link CFunction} passes. */
    @Override
    public int mbind(long address, long length, int mode, long[] nodes) {
        Type word = Type.SLONG;
        Function call = new Function(
                library.getSymbolAddress("syscall"), word, word, word, word, word, Type.POINTER, word, word);
        HeapInvocationBuffer arguments = new HeapInvocationBuffer(call);
        arguments.putLong(SYS_MBIND);
        arguments.putLong(address);
        arguments.putLong(length);
        arguments.putLong(mode);
        arguments.putArray(nodes, 0, nodes.length, ArrayFlags.IN);
        // The kernel reads one bit fewer than it is told.
        arguments.putLong((long) nodes.length * Long.SIZE + 1);
        arguments.putLong(0);
        return (int) Invoker.getInstance().invokeLong(call, arguments);
    }

    @Override
    public int get_mempolicy(int[] mode, long address, int flags) {
        return (int) getMempolicy.callWith(mode, SYS_GET_MEMPOLICY, 0, 0, 0, address, flags);
    }

    @Override
    public long sysconf(int name) {
        return sysconf.call(name, 0, 0, 0, 0, 0);
    }

    @Override
    public int geteuid() {
        return (int) geteuid.call(0, 0, 0, 0, 0, 0);
    }

    @Override
    public String strerror(int errno) {
        return new String(
                MemoryIO.getInstance().getZeroTerminatedByteArray(strerror.call(errno, 0, 0, 0, 0, 0)),
                Charset.defaultCharset());
    }

    @Override
    public long mmap(long address, long length, int protection, int flags, int fd, long offset) {
        return mmap.call(address, length, protection, flags, fd, offset);
    }

    private static Library open() {
        Library opened = Library.openLibrary(FILE, Library.LAZY | Library.LOCAL);
        if (opened == null) {
            throw new UnsatisfiedLinkError(Library.getLastError());
        }
        return opened;
    }

    private CFunction function(String name, CFunction.ArrayParameter... arrays) {
        long address = library.getSymbolAddress(name);
        if (address == 0) {
            throw new UnsatisfiedLinkError("it has no function " + name);
        }
        return new CFunction(address, arrays);
    }
}
