package org.jdapl.tests.guest;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.nio.ByteBuffer;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.tests.support.Contents;

/** A dma-buf from udmabuf that stands for a GPU's memory. The test reaches its bytes by mapping the dma-buf itself. */
final class GpuBuffer implements AutoCloseable {
    static final int SIZE = 128 << 10;

    private final FileDescriptor descriptor = new FileDescriptor(CardCase.shim.card_create_dma_buf(SIZE));
    private final Mapping mapping;
    private final ByteBuffer bytes;

    GpuBuffer() {
        assertTrue(descriptor.number() >= 0, "/dev/udmabuf has given no dma-buf");
        mapping = Mapping.shared(descriptor, 0, SIZE, true);
        bytes = mapping.view(mapping.address(), SIZE);
    }

    FileDescriptor descriptor() {
        return descriptor;
    }

    long peerAddress() {
        return CardCase.shim.card_peer_address(descriptor.number());
    }

    ByteBuffer bytes() {
        return bytes;
    }

    void write(int offset, int length, long seed) {
        bytes.put(offset, Contents.bytes(length, seed));
    }

    /** Asserts that the buffer has seeded contents in one range and zeros elsewhere, and then clears it. */
    void assertHoldsOnly(int offset, int length, long seed) {
        ByteBuffer expected = ByteBuffer.allocate(SIZE).put(offset, Contents.bytes(length, seed));
        assertEquals(bytes.mismatch(expected), -1, "the first wrong byte of the dma-buf");
        bytes.put(offset, new byte[length]);
    }

    @Override
    public void close() {
        mapping.unmap();
        descriptor.close();
    }
}
