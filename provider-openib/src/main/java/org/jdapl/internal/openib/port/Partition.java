package org.jdapl.internal.openib.port;

import java.nio.ByteBuffer;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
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

    /** Returns the partition's index, if the port has the partition. */
    OptionalInt findIndex() {
        if (wanted == 0) {
            return OptionalInt.of(0);
        }
        OptionalInt exact = IntStream.range(0, slots)
                .filter(index -> keyAt(index) == wanted)
                .findFirst();
        return exact.isPresent()
                ? exact
                : IntStream.range(0, slots)
                        .filter(index -> isUsed(keyAt(index)) && ((keyAt(index) ^ wanted) & PARTITION_BITS) == 0)
                        .findFirst();
    }

    /** Says that the port lacks the partition, and which partitions it has. */
    String describeAbsence(String portName) {
        return "the setting " + Setting.DAPL_IB_PKEY + " is 0x" + Integer.toHexString(wanted) + ", but " + portName
                + " has only the partition keys "
                + IntStream.range(0, slots)
                        .map(this::keyAt)
                        .filter(Partition::isUsed)
                        .mapToObj(key -> "0x" + Integer.toHexString(key))
                        .collect(Collectors.joining(", "));
    }

    /** Returns the key in a slot, or 0 if it cannot be read. */
    int keyAt(int index) {
        byte[] key = new byte[Short.BYTES];
        VerbsLibrary.get().ibv_query_pkey(context, port, index, key);
        return ByteBuffer.wrap(key).getChar();
    }

    private static boolean isUsed(int key) {
        return (key & PARTITION_BITS) != 0;
    }
}
