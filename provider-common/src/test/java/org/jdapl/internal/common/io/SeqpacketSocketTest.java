package org.jdapl.internal.common.io;

import static java.util.Objects.requireNonNull;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNull;
import static org.testng.Assert.assertTrue;

import java.util.UUID;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Libc;
import org.testng.annotations.Test;

public final class SeqpacketSocketTest {
    /** Such a close is a reset, which Linux and gVisor report in different ways. The shard gvisor runs this too. */
    @Test(timeOut = 20_000)
    public void peerThatClosesWithAPacketUnreadIsHeardAndThenHasEnded() {
        byte[] address = SeqpacketSocket.address("\0jdapl-test-" + UUID.randomUUID());
        FileDescriptor client = SeqpacketSocket.create();
        try (FileDescriptor listener = SeqpacketSocket.create();
                SeqpacketSocket socket = new SeqpacketSocket(client, 1)) {
            assertEquals(Libc.get().bind(listener.number(), address, address.length), 0);
            assertEquals(Libc.get().listen(listener.number(), 1), 0);
            assertEquals(SeqpacketSocket.connect(client, address), 0);
            try (SeqpacketSocket peer = new SeqpacketSocket(new FileDescriptor(SeqpacketSocket.accept(listener)), 1)) {
                assertEquals(socket.send(new byte[] {1}, null), 0);
                assertEquals(peer.send(new byte[] {2}, null), 0);
            }
            assertEquals(requireNonNull(socket.receive()).bytes(), new byte[] {2});
            assertNull(socket.receive());
            assertTrue(socket.hasEnded());
        }
    }
}
