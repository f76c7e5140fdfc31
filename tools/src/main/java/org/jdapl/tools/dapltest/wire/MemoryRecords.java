package org.jdapl.tools.dapltest.wire;

import java.nio.ByteBuffer;
import org.jdapl.dat.RemoteRegion;

/** A message of memory records, each a remote key and an address. A record has no length, unlike a triplet. */
public final class MemoryRecords {
    public static final int RECORD_BYTES = Integer.BYTES + Long.BYTES;

    private final ByteBuffer message;

    /** Creates a message in which all records are zero. */
    public MemoryRecords(int count) {
        message = WireFields.allocate(count * RECORD_BYTES);
    }

    public MemoryRecords(byte[] received) {
        message = WireFields.wrap(received);
    }

    public MemoryRecords put(int index, RemoteRegion region) {
        message.position(index * RECORD_BYTES).putInt(region.key()).putLong(region.address());
        return this;
    }

    public RemoteRegion get(int index, long length) {
        int key = message.position(index * RECORD_BYTES).getInt();
        return RemoteRegion.of(message.getLong(), length, key);
    }

    public ByteBuffer message() {
        return message;
    }
}
