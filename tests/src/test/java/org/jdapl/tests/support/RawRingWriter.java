package org.jdapl.tests.support;

import static org.jdapl.dat.CompletionFlags.SUPPRESS;

import java.nio.ByteOrder;
import org.jdapl.dat.Capability;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.RemoteRegion;

/**
 * Writes to the ring of a channel's peer in the staged form of docs/reference/formats/channels.md, with DAT alone. On iWARP it posts no
 * receive again, and so serves only for short exchanges.
 */
public final class RawRingWriter {
    /** The receives that each side of a channel has on iWARP. */
    public static final int IWARP_RECEIVES = 40;

    private static final int NOTICE_BYTES = 16;

    private final Endpoint endpoint;
    private final RemoteRegion target;
    private final LocalMemoryRegion notices;
    private int noticesSent;

    /** Takes an endpoint that has just connected. On iWARP, the active side sends the notice that the other waits for. */
    public RawRingWriter(Endpoint endpoint, RemoteRegion target, boolean active) {
        this.endpoint = endpoint;
        this.target = target;
        boolean iwarp = !endpoint.zone().adapter().attributes().supports(Capability.SEND_WAITS_FOR_RECEIVE);
        notices = iwarp ? endpoint.zone().allocate(IWARP_RECEIVES * NOTICE_BYTES) : null;
        if (iwarp && active) {
            sendNotice(0, 0);
        }
    }

    /** Returns the privileges that a side's own region needs. */
    public static Privilege[] privileges(TestEndpoint side) {
        return side.sendsWait()
                ? new Privilege[] {Privilege.LOCAL_WRITE, Privilege.REMOTE_WRITE}
                : new Privilege[] {Privilege.LOCAL_WRITE, Privilege.REMOTE_WRITE, Privilege.REMOTE_READ};
    }

    /** Writes bytes, and tells the peer their number and the credit for its own writes. */
    public void write(LocalMemoryRegion source, long offset, int length, long targetOffset, int credit) {
        if (notices == null) {
            endpoint.postRdmaWriteWithImmediate(source, offset, length, target, targetOffset, credit, 0, SUPPRESS);
        } else {
            endpoint.postRdmaWrite(source, offset, length, target, targetOffset, 0, SUPPRESS);
            sendNotice(length, credit);
        }
    }

    private void sendNotice(long length, int credit) {
        long at = (long) noticesSent++ * NOTICE_BYTES;
        notices.view(at, NOTICE_BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(credit)
                .putInt(0)
                .putLong(length);
        endpoint.postSend(notices, at, NOTICE_BYTES, 0, SUPPRESS);
    }
}
