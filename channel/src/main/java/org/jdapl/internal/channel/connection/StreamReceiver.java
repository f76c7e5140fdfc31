package org.jdapl.internal.channel.connection;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jdapl.internal.channel.ring.RecordReader;
import org.jdapl.internal.channel.ring.Records;
import org.jdapl.internal.channel.wait.Progress;

/** Turns the records of a connection into a stream of bytes. No call waits. */
public final class StreamReceiver extends RecordSource {
    private final RecordReader ring;

    // Entering the ring guards these: the record that is being read, of which the length is read only once.
    private int length;
    private int taken;

    public StreamReceiver(Connection connection, Progress progress) {
        super(connection, progress);
        ring = connection.reader();
    }

    /** Like {@link #isReady}, but a wrap with no record behind it does not count. */
    public boolean isReadable() {
        return isReady() && (Records.type(ring.peek()) != Records.WRAP || available() > 0 || outcome() != null);
    }

    /** Returns how many bytes have arrived and have not been read. */
    public int available() {
        if (!pollReady() || !ring.tryEnter()) {
            return 0;
        }
        try {
            return hasBytes() ? (int) Math.max(length, ring.payloadAhead()) - taken : 0;
        } finally {
            ring.leave();
        }
    }

    /** Copies the bytes that have arrived, as far as there is room, and returns their number. */
    public long tryRead(ByteBuffer[] targets, int first, int count) throws IOException {
        if (!pollReady() || !ring.tryEnter()) {
            return 0;
        }
        long total = 0;
        try {
            for (int i = first; i < first + count; i++) {
                total += fill(targets[i]);
                if (targets[i].hasRemaining()) {
                    break;
                }
            }
            return total;
        } finally {
            ring.leave();
        }
    }

    public int tryRead(ByteBuffer target) throws IOException {
        if (!pollReady() || !ring.tryEnter()) {
            return 0;
        }
        try {
            return fill(target);
        } finally {
            ring.leave();
        }
    }

    /** The peer may still read, so the connection goes on. */
    @Override
    protected void peerEnded() {
        finish(connection().closedByPeer());
    }

    private int fill(ByteBuffer target) throws IOException {
        int start = target.position();
        while (target.hasRemaining() && hasBytes()) {
            int part = Math.min(target.remaining(), length - taken);
            copy(length, taken, target, target.position(), part);
            target.position(target.position() + part);
            taken += part;
            if (taken == length) {
                ring.takeMessage(length);
                ring.releaseIfDue();
            }
        }
        return target.position() - start;
    }

    private boolean hasBytes() {
        if (taken == length) {
            long header = nextRecord();
            boolean valid = Records.type(header) == Records.WHOLE && Records.length(header) > 0;
            if (header != 0 && !valid) {
                violated("it sent a record of type " + Records.type(header) + " with " + Records.length(header)
                        + " bytes, which is not valid in a byte stream");
            }
            length = valid ? Records.length(header) : 0;
            taken = 0;
        }
        return taken < length;
    }
}
