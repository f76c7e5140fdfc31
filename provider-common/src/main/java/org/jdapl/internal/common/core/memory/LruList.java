package org.jdapl.internal.common.core.memory;

import org.jdapl.internal.common.concurrent.QueueLock;
import org.jspecify.annotations.Nullable;

/** The indexed entries of a cache that nobody has acquired, from the least to the most recently released. */
final class LruList {
    private final QueueLock lock;
    private @Nullable CacheEntry oldest;
    private @Nullable CacheEntry newest;

    LruList(QueueLock lock) {
        this.lock = lock;
    }

    @Nullable
    CacheEntry oldest() {
        assert lock.isHeldByCurrentThread();
        return oldest;
    }

    void add(CacheEntry entry) {
        assert lock.isHeldByCurrentThread();
        entry.older = newest;
        if (newest == null) {
            oldest = entry;
        } else {
            newest.newer = entry;
        }
        newest = entry;
    }

    void remove(CacheEntry entry) {
        assert lock.isHeldByCurrentThread();
        if (entry.older == null) {
            oldest = entry.newer;
        } else {
            entry.older.newer = entry.newer;
        }
        if (entry.newer == null) {
            newest = entry.older;
        } else {
            entry.newer.older = entry.older;
        }
        entry.older = null;
        entry.newer = null;
    }
}
