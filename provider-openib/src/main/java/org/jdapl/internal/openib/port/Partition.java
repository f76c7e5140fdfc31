package org.jdapl.internal.openib.port;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.openib.ffi.VerbsLibrary;

/**
 * Finds a partition in a port's table of partition keys, which a subnet manager can reorder at any time.
 *
 * @param wanted the partition's key, or 0 for the first in the table
 */
record Partition(long context, int port, int slots, int wanted) {
    /** The other bit of a partition key tells full members from limited ones. */
    private static final int PARTITION_BITS = 0x7fff;

    /** Returns the partition's index. As in C DAPL, it is 0, with a warning, if the port lacks the partition. */
    int findIndex(String portName, Log log) {
        if (wanted == 0) {
            return 0;
        }
        List<String> present = new ArrayList<>();
        int samePartition = -1;
        for (int index = 0; index < slots; index++) {
            int key = Short.toUnsignedInt(keyAt(index));
            if (key == wanted) {
                return index;
            }
            if ((key & PARTITION_BITS) != 0) {
                present.add("0x" + Integer.toHexString(key));
                if (samePartition < 0 && ((key ^ wanted) & PARTITION_BITS) == 0) {
                    samePartition = index;
                }
            }
        }
        if (samePartition < 0) {
            log.warn("the setting " + Setting.DAPL_IB_PKEY + " is 0x" + Integer.toHexString(wanted) + ", but "
                    + portName + " has only " + String.join(", ", present) + ", so its first key is used");
        }
        return Math.max(samePartition, 0);
    }

    /** Returns the key in a slot, or 0 if it cannot be read. */
    short keyAt(int index) {
        byte[] key = new byte[Short.BYTES];
        VerbsLibrary.get().ibv_query_pkey(context, port, index, key);
        return ByteBuffer.wrap(key).getShort();
    }
}
