package org.jdapl.internal.nio.select;

import java.nio.channels.SelectionKey;
import java.util.AbstractSet;
import java.util.ArrayList;
import java.util.ConcurrentModificationException;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/** A selector's selected keys, which an application can remove but not add. Like the JDK's, it is not safe for several threads. */
final class SelectedKeySet extends AbstractSet<SelectionKey> {
    /** Each key knows its place, so nothing is hashed or allocated. */
    private final List<NioKey> keys = new ArrayList<>();

    private int changes;

    void select(NioKey key) {
        key.index = keys.size();
        keys.add(key);
        changes++;
    }

    @Override
    public int size() {
        return keys.size();
    }

    @Override
    public boolean contains(@Nullable Object other) {
        return other instanceof NioKey key
                && key.index >= 0
                && key.index < keys.size()
                && key.equals(keys.get(key.index));
    }

    @Override
    public boolean remove(@Nullable Object other) {
        if (!(other instanceof NioKey key) || !contains(key)) {
            return false;
        }
        NioKey last = keys.remove(keys.size() - 1);
        if (!last.equals(key)) {
            keys.set(key.index, last);
            last.index = key.index;
        }
        key.index = NioKey.NOT_SELECTED;
        changes++;
        return true;
    }

    @Override
    public void clear() {
        keys.clear();
        changes++;
    }

    /** Goes backwards, so that a removal moves no key that is still to come. */
    @Override
    public Iterator<SelectionKey> iterator() {
        return new Iterator<>() {
            private int left = keys.size();
            private int expectedChanges = changes;
            private boolean removable;

            @Override
            public boolean hasNext() {
                return left > 0;
            }

            @Override
            public SelectionKey next() {
                requireUnchanged();
                if (left == 0) {
                    throw new NoSuchElementException();
                }
                removable = true;
                return keys.get(--left);
            }

            @Override
            public void remove() {
                if (!removable) {
                    throw new IllegalStateException();
                }
                requireUnchanged();
                removable = false;
                SelectedKeySet.this.remove(keys.get(left));
                expectedChanges = changes;
            }

            private void requireUnchanged() {
                if (changes != expectedChanges) {
                    throw new ConcurrentModificationException();
                }
            }
        };
    }
}
