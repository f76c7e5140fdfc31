package org.jdapl.internal.scif;

import static org.testng.Assert.assertEquals;

import java.util.concurrent.ThreadLocalRandom;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.address.Gid;
import org.jdapl.internal.common.io.SeqpacketSocket;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Libc;
import org.jdapl.internal.scif.control.SocketNamespace;

/** Looks to adapters like one whose process is stopped: they can connect to it, and it reads nothing. */
final class MutePeer implements AutoCloseable {
    /** No real adapter has such a LID. */
    final FabricAddress address = new FabricAddress(ThreadLocalRandom.current().nextInt(0xc001, 0xffff), new Gid(1, 2));

    private final FileDescriptor socket = SeqpacketSocket.create();

    MutePeer() {
        byte[] name = SeqpacketSocket.address('\0' + SocketNamespace.adapterName(address.lid()));
        assertEquals(Libc.get().bind(socket.number(), name, name.length), 0);
        assertEquals(Libc.get().listen(socket.number(), 8), 0);
    }

    @Override
    public void close() {
        socket.close();
    }
}
