package org.jdapl.internal.scm;

import java.net.ProtocolException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Optional;
import org.jdapl.internal.common.cm.wire.CmMessage;
import org.jdapl.internal.common.cm.wire.CmOp;

/** A message that was read from the stream, with the raw bytes of its header. */
@SuppressWarnings("ArrayRecordComponent") // Frames are never compared, and a header is never changed.
record ScmFrame(CmMessage message, byte[] header) {
    private static final int VERSION_WITH_SHORT_HEADER = 8;
    private static final int OLD_HEADER_BYTES = 150;
    private static final int PREVIEW_BYTES = 24;

    /** Consumes a REP or a reject, or returns nothing if the message is incomplete. */
    static Optional<ScmFrame> takeAnswer(TcpStream stream) throws ProtocolException {
        return take(stream, false);
    }

    /** Consumes a REQ, or returns nothing if the message is incomplete. */
    static Optional<ScmFrame> takeRequest(TcpStream stream) throws ProtocolException {
        return take(stream, true);
    }

    /** Returns the RTU that confirms this REP. An RTU is only the prefix of a header. */
    byte[] readyToUse() {
        return Arrays.copyOf(CmMessage.echo(header, CmOp.RTU, new byte[0]), CmMessage.PREFIX_BYTES);
    }

    private static Optional<ScmFrame> take(TcpStream stream, boolean request) throws ProtocolException {
        byte[] bytes = stream.unread();
        if (bytes.length < CmMessage.PREFIX_BYTES) {
            return Optional.empty();
        }
        if (CmMessage.opOf(bytes).filter(op -> (op == CmOp.REQ) == request).isEmpty()) {
            throw new ProtocolException("does not speak the scm provider's protocol: it sent " + preview(bytes)
                    + ", which has no valid version and operation");
        }
        int headerBytes =
                CmMessage.version(bytes) < VERSION_WITH_SHORT_HEADER ? OLD_HEADER_BYTES : CmMessage.HEADER_BYTES;
        if (bytes.length < headerBytes) {
            return Optional.empty();
        }
        int dataSize = CmMessage.dataSize(bytes);
        require(dataSize <= CmMessage.MAX_PRIVATE_DATA, "size of private data");
        // Nothing follows a REQ. Extra bytes mean C's second attempt, which has an old header with a new version.
        int dataStart = request && bytes.length > headerBytes + dataSize ? OLD_HEADER_BYTES : headerBytes;
        int end = dataStart + dataSize;
        if (bytes.length < end) {
            return Optional.empty();
        }
        require(!request || bytes.length == end, "length");
        Optional<CmMessage> message = CmMessage.decode(bytes, Arrays.copyOfRange(bytes, dataStart, end));
        require(message.isPresent(), "MTU or queue pair number");
        stream.skip(end);
        return Optional.of(new ScmFrame(message.get(), Arrays.copyOf(bytes, headerBytes)));
    }

    /** Shows the first bytes, by which a reader can often tell which service has sent them. */
    static String preview(byte[] bytes) {
        String text = new String(bytes, 0, Math.min(bytes.length, PREVIEW_BYTES), StandardCharsets.ISO_8859_1);
        return "'" + text.replaceAll("[^ -~]", ".") + "'";
    }

    private static void require(boolean valid, String field) throws ProtocolException {
        if (!valid) {
            throw new ProtocolException("sent a message whose " + field + " is not valid for the scm provider");
        }
    }
}
