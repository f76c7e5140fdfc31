package org.jdapl.dat;

import org.jdapl.internal.value.DirectMemoryLimit;

/**
 * The options of a {@link RegistrationCache}. Immutable. Acquired ranges are never evicted, and so may exceed the
 * limits.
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

    /** Starts with the defaults. */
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
     * Returns the maximum total capacity of the buffers that the cache keeps alive. Each buffer counts as at most a
     * quarter of this limit, so that a few large buffer pools always fit. The default is half the JVM's limit on direct
     * buffers, which is {@code -XX:MaxDirectMemorySize} or else the maximum heap size. Whatever this limit is, the
     * cache evicts its released entries when the JVM runs short of direct memory.
     */
    public long maxBufferBytes() {
        return maxBufferBytes;
    }

    /**
     * Tells whether ranges with remote privileges are kept and merged like others. A key that a peer was given may then cover
     * more of its buffer than was asked for, and stay valid after the release, as may a window. The default is false.
     */
    public boolean keepsRemoteAccess() {
        return keepsRemoteAccess;
    }

    /** Collects options. Their ranges are checked when the cache is created. */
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
