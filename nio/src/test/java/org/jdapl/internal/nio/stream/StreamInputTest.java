package org.jdapl.internal.nio.stream;

import static java.net.StandardSocketOptions.SO_LINGER;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import org.jdapl.internal.channel.wait.Watchers;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

/** As on the JDK's channels, a reset that one read has reported is reported by every later one. */
public final class StreamInputTest {
    private SocketChannel peer;
    private SocketChannel tcp;
    private StreamInput input;

    /** The channel blocks, so that the first read waits for the peer's close. */
    @BeforeMethod
    public void connect() throws IOException {
        try (ServerSocketChannel listener = ServerSocketChannel.open()) {
            listener.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            peer = SocketChannel.open(listener.getLocalAddress());
            tcp = listener.accept();
        }
        input = new StreamInput(tcp, new Watchers());
    }

    @AfterMethod
    public void close() throws IOException {
        peer.close();
        tcp.close();
    }

    @Test
    public void lateOfferDoesNotHideAReportedReset() throws IOException {
        peer.setOption(SO_LINGER, 0).close();
        assertEveryReadThrows();

        input.expectSwitch(true);
        assertEveryReadThrows();
        assertTrue(input.readsTcp(), "a selector must still see the reset");
    }

    @Test
    public void endBeforeThePeersSwitchStaysAReset() throws IOException {
        assertTrue(input.switchTo(null, 1));
        peer.close();
        assertEveryReadThrows();
    }

    @Test
    public void resetWaitsWhileThePeerMaySwitch() throws IOException {
        input.expectSwitch(true);
        peer.setOption(SO_LINGER, 0).close();
        assertEquals(input.read(ByteBuffer.allocate(1)), 0);

        input.expectSwitch(false);
        assertEveryReadThrows();
    }

    @Test
    public void readWithNoRoomLosesNoBytesAfterAFailure() throws IOException {
        peer.write(ByteBuffer.allocate(1));
        input.fail();
        assertEquals(input.read(ByteBuffer.allocate(0)), 0);
        assertEquals(input.read(ByteBuffer.allocate(1)), 1);

        tcp.configureBlocking(false);
        assertEveryReadThrows();
    }

    private void assertEveryReadThrows() {
        for (int room : new int[] {1, 0}) {
            assertThrows(SocketException.class, () -> input.read(ByteBuffer.allocate(room)));
            assertThrows(SocketException.class, () -> input.read(new ByteBuffer[] {ByteBuffer.allocate(room)}, 0, 1));
        }
    }
}
