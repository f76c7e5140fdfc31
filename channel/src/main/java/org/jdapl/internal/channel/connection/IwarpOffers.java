package org.jdapl.internal.channel.connection;

import java.nio.ByteBuffer;

/**
 * Where a labelled request for a TCP port goes on iWARP. iWARP's qualifiers are TCP ports themselves, so the port's own
 * is taken. Several ports share each substitute, and so the request names its port in two big-endian bytes behind the hello.
 */
final class IwarpOffers {
    /** Linux takes the ports of outgoing connections from below this one, unless it is told otherwise. */
    private static final int FIRST_QUALIFIER = 61000;

    private static final int QUALIFIERS = (1 << Short.SIZE) - FIRST_QUALIFIER;

    private IwarpOffers() {}

    static int qualifierOf(int port) {
        return FIRST_QUALIFIER + port % QUALIFIERS;
    }

    static byte[] withPort(byte[] hello, int port) {
        return ByteBuffer.allocate(hello.length + Short.BYTES)
                .put(hello)
                .putShort((short) port)
                .array();
    }

    static boolean isFor(byte[] privateData, int port) {
        return privateData.length >= Hello.LABELLED_BYTES + Short.BYTES
                && ByteBuffer.wrap(privateData).getChar(Hello.LABELLED_BYTES) == port;
    }
}
