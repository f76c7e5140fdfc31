package org.jdapl.internal.proxy.wire;

import java.util.List;
import java.util.stream.Stream;
import org.jdapl.internal.common.concurrent.ConcurrentIntMap;
import org.jdapl.internal.common.concurrent.SharedBitSet;

/**
 * Maps a pending bit of the {@link ProxyDoorbellPage} to the objects that it may stand for, since several ids share
 * each bit. Only one thread may write at a time. Readers neither lock nor allocate.
 */
public final class DoorbellIndex<T> {
    private final ConcurrentIntMap<List<T>> byBit = new ConcurrentIntMap<>();

    public List<T> get(int number) {
        List<T> found = byBit.get(bitOf(number));
        return found == null ? List.of() : found;
    }

    public void add(int number, T value) {
        byBit.put(
                bitOf(number),
                Stream.concat(get(number).stream(), Stream.of(value)).toList());
    }

    public void remove(int number, T value) {
        List<T> rest =
                get(number).stream().filter(other -> !other.equals(value)).toList();
        if (rest.isEmpty()) {
            byBit.remove(bitOf(number));
        } else {
            byBit.put(bitOf(number), rest);
        }
    }

    private static int bitOf(int number) {
        return number & (SharedBitSet.COUNT - 1);
    }
}
