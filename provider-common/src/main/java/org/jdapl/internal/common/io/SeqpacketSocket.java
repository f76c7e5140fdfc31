package org.jdapl.internal.common.io;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.os.Backoff;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Libc;
import org.jspecify.annotations.Nullable;

/**
 * A non-blocking {@code SOCK_SEQPACKET} Unix socket, each of whose packets can carry one file descriptor. One thread
 * may send while another receives.
 */
public final class SeqpacketSocket implements AutoCloseable {
    /** The longest path of a socket file. */
    public static final int MAX_PATH_BYTES = 107;

    private static final int AF_UNIX = 1;
    private static final int SOCK_DGRAM = 2;
    private static final int SOCK_SEQPACKET = 5;
    private static final int FLAGS = Libc.O_NONBLOCK | Libc.O_CLOEXEC;
    private static final int SOL_SOCKET = 1;
    private static final int SCM_RIGHTS = 1;
    private static final int SO_PEERCRED = 17;
    private static final int MSG_PEEK = 2;
    private static final int MSG_CTRUNC = 8;
    private static final int MSG_NOSIGNAL = 0x4000;
    private static final int MSG_CMSG_CLOEXEC = 0x4000_0000;
    private static final int POLLIN = 1;
    private static final int POLLHUP = 0x10;
    private static final int SHUT_RDWR = 2;

    // A message holds a struct msghdr, its one struct iovec, a struct cmsghdr with one descriptor, and the data.
    private static final int MSG_IOV = 16;
    private static final int MSG_IOVLEN = 24;
    private static final int MSG_CONTROL = 32;
    private static final int MSG_CONTROLLEN = 40;
    private static final int MSG_FLAGS = 48;
    private static final int IOV = 56;
    private static final int IOV_LEN = IOV + Long.BYTES;
    private static final int CMSG = 72;
    private static final int CMSG_LEVEL = CMSG + 8;
    private static final int CMSG_TYPE = CMSG + 12;
    private static final int CMSG_FD = CMSG + 16;
    private static final int CMSG_BYTES = 20;
    private static final int DATA = 96;

    private final FileDescriptor descriptor;
    private final int maxBytes;
    private boolean ended;

    /**
     * The bytes of a packet, and the descriptor that came with them, which the receiver must close.
     *
     * @param lostFile says why there is no file although the peer sent one. That is a shortage here, and no fault of
     *     the peer
     */
    @SuppressWarnings("ArrayRecordComponent") // Packets are never compared.
    public record Packet(
            byte[] bytes,
            @Nullable FileDescriptor file,
            @Nullable DatException lostFile) implements AutoCloseable {
        public Packet(byte[] bytes, @Nullable FileDescriptor file) {
            this(bytes, file, null);
        }

        @Override
        public void close() {
            if (file != null) {
                file.close();
            }
        }
    }

    /**
     * The peer's process and user, as this process's namespaces number them. A process outside those namespaces is 0.
     */
    public record Credentials(int process, int user) {}

    /** Takes over a connected socket. Received packets that are longer than {@code maxBytes} are truncated. */
    public SeqpacketSocket(FileDescriptor descriptor, int maxBytes) {
        this.descriptor = descriptor;
        this.maxBytes = maxBytes;
    }

    public static FileDescriptor create() {
        return create(SOCK_SEQPACKET);
    }

    /** Returns the socket address of a file or, if the name starts with a NUL, of an abstract name. */
    public static byte[] address(String name) {
        byte[] path = name.startsWith("\0") ? name.getBytes(StandardCharsets.US_ASCII) : FileDescriptor.cString(name);
        return ByteBuffer.allocate(Short.BYTES + path.length)
                .order(ByteOrder.nativeOrder())
                .putShort((short) AF_UNIX)
                .put(path)
                .array();
    }

    public static boolean fits(byte[] address) {
        return address.length <= Short.BYTES + MAX_PATH_BYTES + 1;
    }

    /** Returns 0, or the error number. */
    public static int connect(FileDescriptor socket, byte[] address) {
        return Libc.get().connect(socket.number(), address, address.length) < 0 ? Errno.last() : 0;
    }

    /** Returns the descriptor of the next connection, or -1 with the error in {@link Errno}. */
    static int accept(FileDescriptor listener) {
        return Libc.get().accept4(listener.number(), 0, 0, FLAGS);
    }

    /**
     * Tells whether a socket file has no listener. The probe is a socket of the wrong type, so only a dead file refuses
     * the connection, and a live listener never notices it.
     */
    public static boolean isDead(byte[] address) {
        try (FileDescriptor probe = create(SOCK_DGRAM)) {
            return connect(probe, address) == Errno.ECONNREFUSED;
        }
    }

    public int number() {
        return descriptor.number();
    }

    public Credentials peer() {
        int[] processUserGroup = new int[3];
        int[] length = {Integer.BYTES * processUserGroup.length};
        Errno.check(
                Libc.get().getsockopt(number(), SOL_SOCKET, SO_PEERCRED, processUserGroup, length), "identify a peer");
        return new Credentials(processUserGroup[0], processUserGroup[1]);
    }

    /** Returns 0, or the error number. */
    public int send(byte[] bytes, @Nullable FileDescriptor file) {
        long message = newMessage(bytes.length, file != null);
        if (message == 0) {
            return Errno.ENOMEM;
        }
        try {
            RawMemory.copy(bytes, 0, message + DATA, bytes.length);
            if (file != null) {
                RawMemory.putLong(message + CMSG, CMSG_BYTES);
                RawMemory.putInt(message + CMSG_LEVEL, SOL_SOCKET);
                RawMemory.putInt(message + CMSG_TYPE, SCM_RIGHTS);
                RawMemory.putInt(message + CMSG_FD, file.number());
            }
            return Libc.get().sendmsg(number(), message, MSG_NOSIGNAL) < 0 ? Errno.last() : 0;
        } finally {
            Libc.get().free(message);
        }
    }

    /** Returns the next packet, or null if there is none now or the socket {@linkplain #hasEnded has ended}. */
    public @Nullable Packet receive() {
        return receive(true, 0);
    }

    /** Like {@link #receive}, but the packet stays in the socket, and so does a file that found no free descriptor. */
    public @Nullable Packet peek() {
        return receive(true, MSG_PEEK);
    }

    /** Drops the next packet and its file. Returns false if there is none, or no memory for the call. */
    public boolean skip() {
        return receive(false, 0) != null;
    }

    private @Nullable Packet receive(boolean withFile, int flags) {
        long message = newMessage(maxBytes, withFile);
        try {
            return message == 0 ? null : receiveInto(message, withFile, flags);
        } finally {
            Libc.get().free(message);
        }
    }

    private @Nullable Packet receiveInto(long message, boolean withFile, int flags) {
        long length;
        int errno;
        int resets = 0;
        do {
            length = Libc.get().recvmsg(number(), message, flags | MSG_CMSG_CLOEXEC);
            errno = length < 0 ? Errno.last() : 0;
            // Linux reports a reset once, ahead of the peer's last messages. gVisor reports it after them, for ever.
        } while ((errno == Errno.ECONNRESET && resets++ == 0) || errno == Errno.EINTR);
        if (length < 0) {
            ended = !Errno.isShortage(errno);
            return null;
        }
        boolean hasFile = RawMemory.getLong(message + MSG_CONTROLLEN) >= CMSG_BYTES
                && RawMemory.getInt(message + CMSG_TYPE) == SCM_RIGHTS;
        Packet packet = new Packet(
                new byte[(int) length],
                hasFile ? new FileDescriptor(RawMemory.getInt(message + CMSG_FD)) : null,
                withFile && !hasFile && (RawMemory.getInt(message + MSG_FLAGS) & MSG_CTRUNC) != 0
                        ? describeLostFile()
                        : null);
        if (length == 0) {
            packet.close();
            ended = true;
            return null;
        }
        RawMemory.copy(message + DATA, packet.bytes(), 0, packet.bytes().length);
        return packet;
    }

    /** The kernel does not say why it dropped a descriptor, so this checks whether one is free. */
    private DatException describeLostFile() {
        String lost = "the kernel dropped the descriptor that the peer sent";
        try {
            descriptor.duplicate().close();
            return new DatException(
                    ReturnType.INSUFFICIENT_RESOURCES,
                    lost + ": either this process had no free descriptor at that moment,"
                            + " or a Linux security module forbids the transfer");
        } catch (DatException e) {
            return new DatException(ReturnType.INSUFFICIENT_RESOURCES, lost + ", and this process " + e.getMessage());
        }
    }

    /** Waits until there may be something to receive. A negative timeout means no limit. */
    public void awaitInput(int millis) {
        Backoff.assertMaySleep();
        Libc.get().poll(new int[] {number(), POLLIN}, 1, millis);
    }

    /** Tells whether the peer has closed the socket, even if some of its packets have not been received. */
    public boolean hasHungUp() {
        Backoff.assertMaySleep();
        // struct pollfd: the descriptor, and then the events asked for and those that occurred, in 16 bits each
        int[] entry = {number(), 0};
        return Libc.get().poll(entry, 1, 0) > 0 && (entry[1] >>> Short.SIZE & POLLHUP) != 0;
    }

    /** Tells whether the peer has closed the socket, or sent an empty packet. */
    public boolean hasEnded() {
        return ended;
    }

    /** Ends the connection for both sides, and any wait for input. */
    public void shutdown() {
        Libc.get().shutdown(number(), SHUT_RDWR);
    }

    @Override
    public void close() {
        descriptor.close();
    }

    private static FileDescriptor create(int type) {
        return new FileDescriptor(Errno.check(Libc.get().socket(AF_UNIX, type | FLAGS, 0), "create a Unix socket"));
    }

    /** Returns 0 if there is no memory. A direct buffer would need a collection to be freed, and might wait for one. */
    private static long newMessage(int bytes, boolean withFile) {
        long message = Libc.get().malloc((long) DATA + bytes);
        if (message != 0) {
            RawMemory.fill(message, DATA, (byte) 0);
            RawMemory.putLong(message + MSG_IOV, message + IOV);
            RawMemory.putLong(message + MSG_IOVLEN, 1);
            RawMemory.putLong(message + MSG_CONTROL, message + CMSG);
            RawMemory.putLong(message + MSG_CONTROLLEN, withFile ? CMSG_BYTES : 0);
            RawMemory.putLong(message + IOV, message + DATA);
            RawMemory.putLong(message + IOV_LEN, bytes);
        }
        return message;
    }
}
