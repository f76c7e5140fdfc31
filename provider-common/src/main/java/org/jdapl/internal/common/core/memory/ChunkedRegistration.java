package org.jdapl.internal.common.core.memory;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.common.os.Rollback;

/**
 * Memory that is registered in parts, which start at the addresses that are multiples of one size. A device sees only the
 * parts.
 */
public final class ChunkedRegistration extends Registration {
    private final long size;
    private final Registration[] parts;
    private final ParallelRegistrar crew;

    /** What registers one part. Several threads call it at once. */
    interface Registrar {
        Registration register(long address, long length);
    }

    /** Registers every part, or none. */
    ChunkedRegistration(long address, long length, long size, int count, ParallelRegistrar crew, Registrar registrar) {
        super(address, length);
        this.size = size;
        this.crew = crew;
        parts = new Registration[count];
        AtomicBoolean failed = new AtomicBoolean();
        try (Rollback rollback = new Rollback()) {
            rollback.add(() -> release(this));
            crew.run(count, index -> {
                long boundary = (address & -size) + index * size;
                long start = Math.max(address, boundary);
                try {
                    if (!failed.get()) {
                        parts[index] = registrar.register(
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

    /** Returns the part that holds an address. */
    public Registration at(long address) {
        return parts[(int) (address / size - address() / size)];
    }

    /** Gives a request a segment for each part that a range touches. */
    public void addTo(WorkRequest request, long address, long length) {
        for (long next = address; next < address + length; ) {
            Registration part = at(next);
            long end = Math.min(address + length, part.address() + part.length());
            request.addSegment(part, next, end - next);
            next = end;
        }
    }

    @Override
    public int remoteKey() {
        return parts[0].remoteKey();
    }

    @Override
    public RemoteRegion remote() {
        return RemoteRegion.ofChunks(
                address(),
                length(),
                size,
                Arrays.stream(parts).mapToInt(Registration::remoteKey).toArray());
    }

    @Override
    protected void release(Object memory) {
        crew.run(parts.length, index -> {
            if (parts[index] != null) {
                parts[index].close(memory);
            }
        });
    }
}
