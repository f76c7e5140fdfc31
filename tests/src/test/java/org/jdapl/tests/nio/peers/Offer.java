package org.jdapl.tests.nio.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.List;

/** The private data with which a client asks to move a connection. It shares no code with the provider. */
final class Offer {
    static final int LENGTH = 56;
    static final int VERSION = 3;
    static final int FLAGS = 4;
    static final int RING_SHIFT = 5;
    static final int TRIPLET = 6;
    static final int REGION_LENGTH = TRIPLET + 8;
    static final int KEY = TRIPLET + 12;
    static final int CLIENT_PORT = 22;
    static final int CLIENT_ADDRESS = 24;
    static final int SERVER_ADDRESS = 40;

    private Offer() {}

    /** Returns an offer for a connection over IPv4, from a client that maps no regions. */
    static ByteBuffer of(int ringSize, byte[] triplet, InetSocketAddress client, InetSocketAddress server) {
        ByteBuffer offer = ByteBuffer.allocate(LENGTH)
                .put("jcl".getBytes(UTF_8))
                .put((byte) 1)
                .put((byte) 1)
                .put((byte) Integer.numberOfTrailingZeros(ringSize))
                .put(triplet)
                .putShort((short) client.getPort());
        for (InetSocketAddress end : List.of(client, server)) {
            offer.putLong(0).putInt(0xffff).put(end.getAddress().getAddress());
        }
        return offer.flip();
    }

    static int clientPort(byte[] offer) {
        return ByteBuffer.wrap(offer).getChar(CLIENT_PORT);
    }
}
