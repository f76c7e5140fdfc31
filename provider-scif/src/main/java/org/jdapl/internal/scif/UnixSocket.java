package org.jdapl.internal.scif;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jdapl.internal.common.os.Descriptor;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.Libc;
import org.jdapl.internal.common.os.RawMemory;
import org.jspecify.annotations.Nullable;

/** A connected, non-blocking Unix socket that carries {@link LinkMessage}s. Guarded by the device. */
final class UnixSocket {
    private static final int SOL_SOCKET = 1;
    private static final int SCM_RIGHTS = 1;
    private static final int SO_PEERCRED = 17;
    private static final int MSG_NOSIGNAL = 0x4000;
    private static final int MSG_CMSG_CLOEXEC = 0x4000_0000;

    // The scratch buffer holds a struct msghdr, its one struct iovec, a struct cmsghdr with one descriptor, and the
    // data.
    private static final int MSG_IOV = 16;
    private static final int MSG_IOVLEN = 24;
    private static final int MSG_CONTROL = 32;
    private static final int MSG_CONTROLLEN = 40;
    private static final int IOV = 56;
    private static final int CMSG = 72;
    private static final int CMSG_LEVEL = CMSG + 8;
    private static final int CMSG_TYPE = CMSG + 12;
    private static final int CMSG_FD = CMSG + 16;
    private static final int CMSG_BYTES = 20;
    private static final int DATA = 96;

    private final Descriptor descriptor;
    private final ByteBuffer scratch =
            ByteBuffer.allocateDirect(DATA + LinkMessage.BYTES).order(ByteOrder.nativeOrder());
    private final long scratchAddress = RawMemory.addressOf(scratch);
    private boolean ended;

    /** A message, and the file that came with it, which the taker closes. */
    record Packet(LinkMessage message, @Nullable Descriptor file) implements AutoCloseable {
        @Override
        public void close() {
            if (file != null) {
                file.close();
            }
        }
    }

    UnixSocket(Descriptor descriptor) {
        this.descriptor = descriptor;
        scratch.putLong(MSG_IOV, scratchAddress + IOV)
                .putLong(MSG_IOVLEN, 1)
                .putLong(MSG_CONTROL, scratchAddress + CMSG);
        scratch.putLong(IOV, scratchAddress + DATA).putLong(IOV + Long.BYTES, LinkMessage.BYTES);
    }

    int number() {
        return descriptor.number();
    }

    int peerUser() {
        int[] processUserGroup = new int[3];
        int[] length = {Integer.BYTES * processUserGroup.length};
        Errno.check(
                Libc.get().getsockopt(number(), SOL_SOCKET, SO_PEERCRED, processUserGroup, length), "identify a peer");
        return processUserGroup[1];
    }

    /** Returns 0, or the error number. */
    int send(LinkMessage message, @Nullable Descriptor file) {
        scratch.put(DATA, message.bytes()).putLong(MSG_CONTROLLEN, file == null ? 0 : CMSG_BYTES);
        if (file != null) {
            scratch.putLong(CMSG, CMSG_BYTES)
                    .putInt(CMSG_LEVEL, SOL_SOCKET)
                    .putInt(CMSG_TYPE, SCM_RIGHTS)
                    .putInt(CMSG_FD, file.number());
        }
        return Libc.get().sendmsg(number(), scratchAddress, MSG_NOSIGNAL) < 0 ? Errno.last() : 0;
    }

    /** Returns the next packet, or null if there is none now or the socket {@linkplain #hasEnded has ended}. */
    @Nullable
    Packet receive() {
        long length;
        int errno;
        do {
            scratch.putLong(MSG_CONTROLLEN, CMSG_BYTES);
            length = Libc.get().recvmsg(number(), scratchAddress, MSG_CMSG_CLOEXEC);
            errno = length < 0 ? Errno.last() : 0;
            // A reset is reported ahead of the messages that the peer sent before it.
        } while (errno == Errno.ECONNRESET || errno == Errno.EINTR);
        if (length < 0) {
            ended = errno != Errno.EAGAIN;
            return null;
        }
        boolean hasFile = scratch.getLong(MSG_CONTROLLEN) >= CMSG_BYTES && scratch.getInt(CMSG_TYPE) == SCM_RIGHTS;
        byte[] bytes = new byte[LinkMessage.BYTES];
        scratch.get(DATA, bytes);
        Packet packet = new Packet(new LinkMessage(bytes), hasFile ? new Descriptor(scratch.getInt(CMSG_FD)) : null);
        if (length != LinkMessage.BYTES) {
            packet.close();
            ended = true;
            return null;
        }
        return packet;
    }

    /** Tells whether the peer has closed the socket, or sent something that is no message. */
    boolean hasEnded() {
        return ended;
    }

    void close() {
        descriptor.close();
    }
}
