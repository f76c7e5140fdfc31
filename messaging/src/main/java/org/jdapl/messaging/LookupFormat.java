package org.jdapl.messaging;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;

/**
 * The private data with which a messenger asks a port for the contact of its listener, and gets it. This class owns that
 * format, which docs/reference/formats/messaging.md describes. A connection manager may pad either with zeros.
 */
final class LookupFormat {
    /** {@code jdUL}, and the version. */
    private static final byte[] PREFIX = {'j', 'd', 'U', 'L', 1};

    private static final int GID_BYTES = 16;
    private static final int REPLY_BYTES =
            PREFIX.length + Byte.BYTES + Short.BYTES + Integer.BYTES + GID_BYTES + Long.BYTES;

    /** The messenger that listens at a port. */
    record Listener(Contact endpoint, long incarnation) {}

    private LookupFormat() {}

    static byte[] request() {
        return PREFIX.clone();
    }

    static boolean hasPrefix(byte[] data) {
        return data.length >= PREFIX.length && Arrays.equals(data, 0, PREFIX.length, PREFIX, 0, PREFIX.length);
    }

    static byte[] reply(Listener listener) {
        Contact endpoint = listener.endpoint();
        IaAddress address = endpoint.address();
        return ByteBuffer.allocate(REPLY_BYTES)
                .put(PREFIX)
                .put((byte) endpoint.port())
                .putShort((short) address.lid())
                .putInt(address.queuePair())
                .put(address.gid())
                .putLong(listener.incarnation())
                .array();
    }

    /** @throws DatException if the data is no reply */
    static Listener listenerIn(byte[] reply) {
        if (!hasPrefix(reply) || reply.length < REPLY_BYTES) {
            throw notAMessenger();
        }
        ByteBuffer fields = ByteBuffer.wrap(reply).position(PREFIX.length);
        int port = Byte.toUnsignedInt(fields.get());
        int lid = fields.getChar();
        int queuePair = fields.getInt();
        byte[] gid = new byte[GID_BYTES];
        fields.get(gid);
        return new Listener(Contact.of(IaAddress.ofFabric(lid, queuePair, gid, 0), port, true), fields.getLong());
    }

    static DatException notAMessenger() {
        return new DatException(ReturnType.INVALID_ADDRESS, "the program that listens there is not a messenger");
    }
}
