package org.jdapl.dat;

import org.jdapl.internal.value.DirectMemoryLimit;

/**
 * The immutable options of a {@link RegistrationCache}. The cache never evicts a range that is still acquired, so
 * acquired ranges can take the cache beyond these limits.
 */
public final class CacheOptions {
    private final int maxEntries;
    private final long maxBytes;
    private final long maxBufferBytes;
    private final boolean keepsRemoteAccess;

    private CacheOptions(Builder builder) {
        maxEntries = builder.maxEntries;
        maxBytes = builder.maxBytes;
        maxBufferBytes = builder.maxBufferBytes;
        keepsRemoteAccess = builder.keepsRemoteAccess;
    }

    /** Returns a builder with the default options. */
    public static Builder builder() {
        return new Builder();
    }

    /** Returns the maximum number of cached registrations. The default is 16,384. */
    public int maxEntries() {
        return maxEntries;
    }

    /** Returns the maximum total size of the cached registrations. The default is 1 GiB. */
    public long maxBytes() {
        return maxBytes;
    }

    /**
     * Returns the maximum total capacity of the buffers that the cache keeps from being garbage-collected. Each buffer
     * counts as at most a quarter of this limit, so that a few large buffer pools always fit.
     *
     * <p>The default is half the JVM's limit on direct buffers, which is {@code -XX:MaxDirectMemorySize} or else the
     * maximum heap size. Regardless of this option, the cache evicts its released entries when the JVM runs short of
     * direct memory.
     */
    public long maxBufferBytes() {
        return maxBufferBytes;
    }

    /**
     * Tells whether ranges with remote privileges are cached and merged like other ranges. The default is false.
     *
     * <p>Caching those ranges gives peers more access. A key that you gave to a peer may cover more of the buffer than
     * the range that you acquired. The key, and any memory window on the range, may also stay valid after you release
     * the range.
     */
    public boolean keepsRemoteAccess() {
        return keepsRemoteAccess;
    }

    /** Builds {@link CacheOptions}. The values are validated when the cache is created. */
    public static final class Builder {
        private int maxEntries = 1 << 14;
        private long maxBytes = 1 << 30;
        private long maxBufferBytes = DirectMemoryLimit.BYTES / 2;
        private boolean keepsRemoteAccess;

        private Builder() {}

        /** Sets {@link CacheOptions#maxEntries}. */
        public Builder maxEntries(int entries) {
            maxEntries = entries;
            return this;
        }

        /** Sets {@link CacheOptions#maxBytes}. */
        public Builder maxBytes(long bytes) {
            maxBytes = bytes;
            return this;
        }

        /** Sets {@link CacheOptions#maxBufferBytes}. */
        public Builder maxBufferBytes(long bytes) {
            maxBufferBytes = bytes;
            return this;
        }

        /** Sets {@link CacheOptions#keepsRemoteAccess}. */
        public Builder keepsRemoteAccess(boolean keeps) {
            keepsRemoteAccess = keeps;
            return this;
        }

        /** Returns the options. */
        public CacheOptions build() {
            return new CacheOptions(this);
        }
    }
}
