package org.jdapl.internal.nio.socket;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.function.LongSupplier;

/** The streams of a {@link ChannelSocket}. Closing either closes the socket. */
final class SocketStreams {
    private SocketStreams() {}

    static final class Input extends InputStream {
        private final NioSocketChannel channel;
        private final LongSupplier timeoutNanos;
        private final boolean plain;

        Input(NioSocketChannel channel, LongSupplier timeoutNanos, boolean plain) {
            this.channel = channel;
            this.timeoutNanos = timeoutNanos;
            this.plain = plain;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) > 0 ? Byte.toUnsignedInt(one[0]) : -1;
        }

        @Override
        public int read(byte[] target, int offset, int length) throws IOException {
            Objects.checkFromIndexSize(offset, length, target.length);
            try {
                return length == 0
                        ? 0
                        : channel.read(ByteBuffer.wrap(target, offset, length), timeoutNanos.getAsLong(), true);
            } catch (IOException e) {
                throw plain ? SocketExceptions.asPlain(e) : e;
            }
        }

        @Override
        public int available() throws IOException {
            return SocketExceptions.call(plain, channel::available);
        }

        @Override
        public void close() throws IOException {
            channel.close();
        }
    }

    static final class Output extends OutputStream {
        private final NioSocketChannel channel;
        private final boolean plain;

        Output(NioSocketChannel channel, boolean plain) {
            this.channel = channel;
            this.plain = plain;
        }

        @Override
        public void write(int value) throws IOException {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] source, int offset, int length) throws IOException {
            Objects.checkFromIndexSize(offset, length, source.length);
            try {
                if (length > 0) {
                    channel.writeFully(ByteBuffer.wrap(source, offset, length));
                }
            } catch (IOException e) {
                if (plain && channel.isOpen() && channel.stream().isOutputShut()) {
                    throw new SocketException("Broken pipe");
                }
                throw plain ? SocketExceptions.asPlain(e) : e;
            }
        }

        @Override
        public void close() throws IOException {
            channel.close();
        }
    }
}
