package org.jdapl.frameworks.grpc;

import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.Marshaller;
import io.grpc.MethodDescriptor.MethodType;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.zip.Checksum;

/** The methods of the echo service. Its messages are plain bytes, so it needs no generated code. */
final class Echo {
    static final String SERVICE = "Echo";
    static final int COPIES = 3;

    /** Returns the request. */
    static final MethodDescriptor<byte[], byte[]> ONCE = method("Once", MethodType.UNARY);

    /** Returns {@link #COPIES} copies of the request. */
    static final MethodDescriptor<byte[], byte[]> REPEAT = method("Repeat", MethodType.SERVER_STREAMING);

    /** Returns the CRC-32C of all requests. */
    static final MethodDescriptor<byte[], byte[]> SUM = method("Sum", MethodType.CLIENT_STREAMING);

    /** Returns each request. */
    static final MethodDescriptor<byte[], byte[]> EACH = method("Each", MethodType.BIDI_STREAMING);

    /** Returns the request, and never completes. */
    static final MethodDescriptor<byte[], byte[]> HOLD = method("Hold", MethodType.SERVER_STREAMING);

    /** Returns the request once the server has seen the end of a call of {@link #HOLD} with the same request. */
    static final MethodDescriptor<byte[], byte[]> AWAIT_CANCEL = method("AwaitCancel", MethodType.UNARY);

    private Echo() {}

    static byte[] message(Checksum sum) {
        return ByteBuffer.allocate(Long.BYTES).putLong(sum.getValue()).array();
    }

    private static MethodDescriptor<byte[], byte[]> method(String name, MethodType type) {
        return MethodDescriptor.newBuilder(new Bytes(), new Bytes())
                .setFullMethodName(MethodDescriptor.generateFullMethodName(SERVICE, name))
                .setType(type)
                .build();
    }

    private static final class Bytes implements Marshaller<byte[]> {
        @Override
        public InputStream stream(byte[] message) {
            return new ByteArrayInputStream(message);
        }

        @Override
        public byte[] parse(InputStream stream) {
            try {
                // gRPC's streams know their length. Without it, each short message would cost a buffer of 8 KiB.
                return stream.readNBytes(stream.available());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
