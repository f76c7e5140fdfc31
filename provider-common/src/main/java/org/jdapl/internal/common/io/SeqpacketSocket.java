package org.jdapl.internal.common.io;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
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
    private static final int MSG_NOSIGNAL = 0x4000;
    private static final int MSG_CMSG_CLOEXEC = 0x4000_0000;
    private static final int POLLIN = 1;
    private static final int SHUT_RDWR = 2;

    // A scratch buffer holds a struct msghdr, its one struct iovec, a struct cmsghdr with one descriptor, and the data.
    private static final int MSG_IOV = 16;
    private static final int MSG_IOVLEN = 24;
    private static final int MSG_CONTROL = 32;
    private static final int MSG_CONTROLLEN = 40;
    private static final int IOV = 56;
    private static final int IOV_LEN = IOV + Long.BYTES;
    private static final int CMSG = 72;
    private static final int CMSG_LEVEL = CMSG + 8;
    private static final int CMSG_TYPE = CMSG + 12;
    private static final int CMSG_FD = CMSG + 16;
    private static final int CMSG_BYTES = 20;
    private static final int DATA = 96;

    private final FileDescriptor descriptor;
    private final ByteBuffer outgoing;
    private final ByteBuffer incoming;
    private boolean ended;

    /** The bytes of a packet, and the descriptor that came with them, which the receiver must close. */
    @SuppressWarnings("ArrayRecordComponent") // Packets are never compared.
    public record Packet(byte[] bytes, @Nullable FileDescriptor file) implements AutoCloseable {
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
        outgoing = newScratch(maxBytes);
        incoming = newScratch(maxBytes);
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
        outgoing.put(DATA, bytes).putLong(IOV_LEN, bytes.length).putLong(MSG_CONTROLLEN, file == null ? 0 : CMSG_BYTES);
        if (file != null) {
            outgoing.putLong(CMSG, CMSG_BYTES)
                    .putInt(CMSG_LEVEL, SOL_SOCKET)
                    .putInt(CMSG_TYPE, SCM_RIGHTS)
                    .putInt(CMSG_FD, file.number());
        }
        return Libc.get().sendmsg(number(), RawMemory.addressOf(outgoing), MSG_NOSIGNAL) < 0 ? Errno.last() : 0;
    }

    /** Returns the next packet, or null if there is none now or the socket {@linkplain #hasEnded has ended}. */
    public @Nullable Packet receive() {
        long length;
        int errno;
        do {
            incoming.putLong(MSG_CONTROLLEN, CMSG_BYTES);
            length = Libc.get().recvmsg(number(), RawMemory.addressOf(incoming), MSG_CMSG_CLOEXEC);
            errno = length < 0 ? Errno.last() : 0;
            // A reset is reported ahead of the messages that the peer sent before it.
        } while (errno == Errno.ECONNRESET || errno == Errno.EINTR);
        if (length < 0) {
            ended = errno != Errno.EAGAIN;
            return null;
        }
        boolean hasFile = incoming.getLong(MSG_CONTROLLEN) >= CMSG_BYTES && incoming.getInt(CMSG_TYPE) == SCM_RIGHTS;
        Packet packet =
                new Packet(new byte[(int) length], hasFile ? new FileDescriptor(incoming.getInt(CMSG_FD)) : null);
        if (length == 0) {
            packet.close();
            ended = true;
            return null;
        }
        incoming.get(DATA, packet.bytes());
        return packet;
    }

    /** Waits until there may be something to receive. A negative timeout means no limit. */
    public void awaitInput(int millis) {
        Backoff.assertMaySleep();
        Libc.get().poll(new int[] {number(), POLLIN}, 1, millis);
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

    private static ByteBuffer newScratch(int maxBytes) {
        ByteBuffer scratch = ByteBuffer.allocateDirect(DATA + maxBytes).order(ByteOrder.nativeOrder());
        long address = RawMemory.addressOf(scratch);
        return scratch.putLong(MSG_IOV, address + IOV)
                .putLong(MSG_IOVLEN, 1)
                .putLong(MSG_CONTROL, address + CMSG)
                .putLong(IOV, address + DATA)
                .putLong(IOV_LEN, maxBytes);
    }
}
