package org.jdapl.tests.guest;

import static org.jdapl.tests.support.Waiting.TIMEOUT;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.ServicePoint;

/** Stands between the two sides of an iWARP connection, and passes on a frame only when a test says so. */
final class IwarpRelay implements AutoCloseable {
    /** The header of an MPA request or reply. Like that of a later frame, it ends with the length of what follows. */
    private static final int HANDSHAKE_HEADER = 20;

    private static final int FRAME_HEADER = 2;
    private static final int CRC = 4;

    private final Socket client;
    private final Socket server;

    /** Starts to connect an endpoint to a service point through this relay, and passes on the request. */
    IwarpRelay(Endpoint endpoint, ServicePoint target) throws IOException {
        int timeout = Math.toIntExact(TIMEOUT.toMillis());
        try (ServerSocket listener =
                new ServerSocket(0, 1, target.adapter().address().host())) {
            listener.setSoTimeout(timeout);
            endpoint.connect(target.adapter().address(), listener.getLocalPort(), TIMEOUT);
            client = listener.accept();
        }
        server = new Socket(target.adapter().address().host(), Math.toIntExact(target.qualifier()));
        client.setSoTimeout(timeout);
        server.setSoTimeout(timeout);
        passToServer(read(client, HANDSHAKE_HEADER));
    }

    void passAccept() throws IOException {
        client.getOutputStream().write(read(server, HANDSHAKE_HEADER));
    }

    /** Waits for the client's next frame. */
    byte[] takeFromClient() throws IOException {
        return read(client, FRAME_HEADER);
    }

    void passToServer(byte[] frame) throws IOException {
        server.getOutputStream().write(frame);
    }

    @Override
    public void close() throws IOException {
        try (client) {
            server.close();
        }
    }

    private static byte[] read(Socket socket, int headerLength) throws IOException {
        DataInputStream in = new DataInputStream(socket.getInputStream());
        byte[] header = new byte[headerLength];
        in.readFully(header);
        int length = headerLength + ByteBuffer.wrap(header).getChar(headerLength - Character.BYTES);
        // A frame is padded to a multiple of four bytes.
        byte[] whole = Arrays.copyOf(header, headerLength == FRAME_HEADER ? ((length + 3) & ~3) + CRC : length);
        in.readFully(whole, headerLength, whole.length - headerLength);
        return whole;
    }
}
