package org.jdapl.internal.proxy.wire;

import java.util.List;
import java.util.stream.Stream;
import org.jdapl.internal.common.concurrent.ConcurrentIntMap;
import org.jdapl.internal.common.concurrent.SharedBitSet;

/** Finds the objects that a mark on the {@link ProxyDoorbellPage} may stand for. One writer at a time; readers neither lock nor allocate. */
public final class DoorbellIndex<T> {
    private final ConcurrentIntMap<List<T>> byMark = new ConcurrentIntMap<>();

    public List<T> get(int number) {
        List<T> found = byMark.get(markOf(number));
        return found == null ? List.of() : found;
    }

    public void add(int number, T value) {
        byMark.put(
                markOf(number),
                Stream.concat(get(number).stream(), Stream.of(value)).toList());
    }

    public void remove(int number, T value) {
        List<T> rest =
                get(number).stream().filter(other -> !other.equals(value)).toList();
        if (rest.isEmpty()) {
            byMark.remove(markOf(number));
        } else {
            byMark.put(markOf(number), rest);
        }
    }

    private static int markOf(int number) {
        return number & (SharedBitSet.COUNT - 1);
    }
}
