package org.jdapl.internal.common.core.memory;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.common.os.Rollback;

/**
 * Memory that is registered in chunks, which start at the multiples of the chunk size. The device knows only the
 * chunks.
 */
public final class ChunkedRegistration extends Registration {
    private final long chunkSize;
    private final Registration[] chunks;
    private final ParallelRegistrar threads;

    /** Registers one chunk. Several threads call it at once. */
    interface Registrar {
        Registration register(long address, long length);
    }

    /** Registers every chunk, or none. */
    ChunkedRegistration(
            long address, long length, long size, int count, ParallelRegistrar threads, Registrar registrar) {
        super(address, length);
        this.chunkSize = size;
        this.threads = threads;
        chunks = new Registration[count];
        AtomicBoolean failed = new AtomicBoolean();
        try (Rollback rollback = new Rollback()) {
            rollback.add(() -> release(this));
            threads.run(count, index -> {
                long boundary = (address & -size) + index * size;
                long start = Math.max(address, boundary);
                try {
                    if (!failed.get()) {
                        chunks[index] = registrar.register(
                                start, Math.min(address + length - boundary, size) - (start - boundary));
                    }
                } catch (RuntimeException e) {
                    failed.set(true);
                    throw e;
                }
            });
            rollback.commit();
        }
    }

    /** Returns the chunk that holds an address. */
    Registration at(long address) {
        return chunks[(int) (address / chunkSize - address() / chunkSize)];
    }

    /** Gives a request a segment for each chunk that a range touches. */
    public void addTo(WorkRequest request, long address, long length) {
        for (long next = address; next < address + length; ) {
            Registration chunk = at(next);
            long end = Math.min(address + length, chunk.address() + chunk.length());
            request.addSegment(chunk, next, end - next);
            next = end;
        }
    }

    @Override
    public int remoteKey() {
        return chunks[0].remoteKey();
    }

    @Override
    public RemoteRegion remote() {
        return RemoteRegion.ofChunks(
                address(),
                length(),
                chunkSize,
                Arrays.stream(chunks).mapToInt(Registration::remoteKey).toArray());
    }

    @Override
    protected void release(Object memory) {
        threads.run(chunks.length, index -> {
            if (chunks[index] != null) {
                chunks[index].close(memory);
            }
        });
    }
}
