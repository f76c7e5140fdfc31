package org.jdapl.internal.common.buffer;

import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jspecify.annotations.Nullable;

/**
 * Copies between a range of native memory and any buffer. The JDK makes each copy, because only it can read a read-only
 * heap buffer, and can keep the buffer's arena from closing meanwhile. The caller checks the bounds, and keeps the range
 * mapped.
 */
public final class BufferCopier {
    /** The JVM reaches no safepoint inside one copy, so a long copy is made in steps of this size. */
    private static final int STEP = 1 << 20;

    private static final int VIEW_SPACING = 1 << 30;

    private final long address;
    private final long size;

    /** Each view is made at its first use. It overlaps the next by a step, so that no step needs two. */
    private final AtomicReferenceArray<@Nullable ByteBuffer> views;

    public BufferCopier(long address, long size) {
        this.address = address;
        this.size = size;
        views = new AtomicReferenceArray<>(Math.toIntExact(size / VIEW_SPACING + 1));
    }

    public void get(long offset, ByteBuffer target, int index, int length) {
        copy(offset, target, index, length, true);
    }

    public void put(long offset, ByteBuffer source, int index, int length) {
        copy(offset, source, index, length, false);
    }

    private void copy(long offset, ByteBuffer buffer, int index, int length, boolean toBuffer) {
        // A direct buffer may overlap the range, and then no step may overwrite the source of a later one.
        boolean backward = length > STEP
                && buffer.isDirect()
                && toBuffer == (RawMemory.addressOf(buffer) + index > address + offset);
        for (int done = 0; done < length; ) {
            int step = Math.min(STEP, length - done);
            int at = backward ? length - done - step : done;
            copyOnce(offset + at, buffer, index + at, step, toBuffer);
            done += step;
        }
    }

    private void copyOnce(long offset, ByteBuffer buffer, int index, int length, boolean toBuffer) {
        ByteBuffer view = view((int) (offset / VIEW_SPACING));
        int inView = (int) (offset % VIEW_SPACING);
        try {
            if (toBuffer) {
                buffer.put(index, view, inView, length);
            } else {
                view.put(inView, buffer, index, length);
            }
        } catch (RuntimeException e) {
            throw new DatException(
                    ReturnType.INVALID_PARAMETER, "cannot copy " + (toBuffer ? "to" : "from") + " the buffer: " + e, e);
        }
    }

    private ByteBuffer view(int number) {
        ByteBuffer view = views.get(number);
        if (view == null) {
            long start = (long) number * VIEW_SPACING;
            view = RawMemory.wrap(address + start, (int) Math.min(size - start, VIEW_SPACING + STEP));
            views.set(number, view);
        }
        return view;
    }
}
