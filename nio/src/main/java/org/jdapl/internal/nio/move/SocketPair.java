package org.jdapl.internal.nio.move;

import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import org.jdapl.internal.channel.connection.LabelledListener;

/**
 * The two ends that name a TCP connection. An offer goes to the qualifier that equals the server's port, and has the rest as
 * its label, in which IPv4 addresses are mapped into IPv6:
 *
 * <pre>
 * the client's port (2) | the client's address (16) | the server's address (16)
 * </pre>
 */
record SocketPair(InetSocketAddress client, InetSocketAddress server) {
    private static final int ADDRESS_BYTES = 16;

    static SocketPair fromLabel(ByteBuffer label, int serverPort) {
        int clientPort = Short.toUnsignedInt(label.getShort());
        return new SocketPair(
                new InetSocketAddress(get(label), clientPort), new InetSocketAddress(get(label), serverPort));
    }

    ByteBuffer toLabel() {
        ByteBuffer label = ByteBuffer.allocate(LabelledListener.LABEL_BYTES).putShort((short) client.getPort());
        put(client.getAddress(), label);
        put(server.getAddress(), label);
        return label.flip();
    }

    private static void put(InetAddress address, ByteBuffer label) {
        if (address instanceof Inet4Address) {
            label.putLong(0).putInt(0xffff);
        }
        label.put(address.getAddress());
    }

    private static InetAddress get(ByteBuffer label) {
        byte[] address = new byte[ADDRESS_BYTES];
        label.get(address);
        try {
            return InetAddress.getByAddress(address);
        } catch (UnknownHostException wrongLength) {
            throw new AssertionError(wrongLength);
        }
    }
}
