package org.jdapl.internal.common.core.memory;

import org.jspecify.annotations.Nullable;

/** The listed entries of a cache that no one has acquired, from the least recently released. Guarded by the cache's lock. */
final class LruList {
    private @Nullable CacheEntry oldest;
    private @Nullable CacheEntry newest;

    @Nullable
    CacheEntry oldest() {
        return oldest;
    }

    void add(CacheEntry entry) {
        entry.older = newest;
        if (newest == null) {
            oldest = entry;
        } else {
            newest.newer = entry;
        }
        newest = entry;
    }

    void remove(CacheEntry entry) {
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
