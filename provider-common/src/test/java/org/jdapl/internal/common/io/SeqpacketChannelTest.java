package org.jdapl.internal.common.io;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jdapl.dat.DatException;
import org.jdapl.internal.common.buffer.Memfd;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Libc;
import org.testng.annotations.Test;

/** A listener and a channel, on a real socket. */
public final class SeqpacketChannelTest {
    private static final int PACKETS = 5000;

    @Test(timeOut = 60_000)
    public void backlogKeepsTheOrderAndOutlivesTheSendersFile() {
        byte[] address = SeqpacketSocket.address("\0jdapl-test-" + UUID.randomUUID());
        FileDescriptor listening = SeqpacketSocket.create();
        assertEquals(Libc.get().bind(listening.number(), address, address.length), 0);
        assertEquals(Libc.get().listen(listening.number(), 1), 0);
        CompletableFuture<FileDescriptor> accepted = new CompletableFuture<>();
        List<DatException> failures = new CopyOnWriteArrayList<>();
        FileDescriptor client = SeqpacketSocket.create();
        try (EpollLoop loop = new EpollLoop("test");
                SeqpacketListener unused = new SeqpacketListener(listening, loop, this, accepted::complete);
                SeqpacketSocket reader = new SeqpacketSocket(client, Integer.BYTES)) {
            assertEquals(SeqpacketSocket.connect(client, address), 0);
            SeqpacketSocket writer = new SeqpacketSocket(accepted.join(), Integer.BYTES);
            SeqpacketChannel channel = new SeqpacketChannel(writer, loop, false, failures::add);
            synchronized (this) {
                loop.add(writer.number(), () -> flush(channel));
                for (int i = 0; i < PACKETS; i++) {
                    try (FileDescriptor file = i % 1000 == 999 ? Memfd.create("test", i) : null) {
                        channel.send(
                                ByteBuffer.allocate(Integer.BYTES).putInt(i).array(), file);
                    }
                }
                assertTrue(channel.backlog() > 0, "the socket took every packet");
            }
            for (int i = 0; i < PACKETS; i++) {
                try (SeqpacketSocket.Packet packet = receive(reader)) {
                    assertEquals(ByteBuffer.wrap(packet.bytes()).getInt(), i);
                    assertEquals(packet.file() == null ? -1 : packet.file().size(), i % 1000 == 999 ? i : -1L);
                }
            }
            synchronized (this) {
                assertEquals(channel.backlog(), 0);
                channel.close();
            }
        }
        assertEquals(failures, List.of());
    }

    private synchronized void flush(SeqpacketChannel channel) {
        channel.flush();
    }

    private static SeqpacketSocket.Packet receive(SeqpacketSocket socket) {
        SeqpacketSocket.Packet packet;
        while ((packet = socket.receive()) == null) {
            socket.awaitInput(100);
        }
        return packet;
    }
}
