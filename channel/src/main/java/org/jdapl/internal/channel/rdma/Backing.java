package org.jdapl.internal.channel.rdma;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** Exposed bytes that the device cannot reach, and that the owner's library therefore copies. */
interface Backing {
    /** Fills a buffer from an offset. */
    void read(long offset, ByteBuffer target) throws IOException;

    void write(long offset, ByteBuffer source) throws IOException;

    default void close() throws IOException {}

    /** The indexes of the buffer are the offsets. */
    record OfBuffer(ByteBuffer bytes) implements Backing {
        @Override
        public void read(long offset, ByteBuffer target) {
            target.put(0, bytes, (int) offset, target.remaining());
        }

        @Override
        public void write(long offset, ByteBuffer source) {
            bytes.put((int) offset, source, 0, source.remaining());
        }
    }

    record OfFile(FileChannel file) implements Backing {
        @Override
        public void read(long offset, ByteBuffer target) throws IOException {
            while (target.hasRemaining()) {
                if (file.read(target, offset + target.position()) < 0) {
                    throw new EOFException("the file has been truncated");
                }
            }
        }

        @Override
        public void write(long offset, ByteBuffer source) throws IOException {
            while (source.hasRemaining()) {
                file.write(source, offset + source.position());
            }
        }

        @Override
        public void close() throws IOException {
            file.close();
        }
    }
}
