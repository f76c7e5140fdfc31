package org.jdapl.internal.openib.card;

import com.kenai.jffi.CallContext;
import com.kenai.jffi.CallingConvention;
import com.kenai.jffi.Invoker;
import com.kenai.jffi.Type;
import java.util.Collections;
import java.util.Set;
import org.jdapl.dat.Capability;
import org.jdapl.dat.DatException;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.os.NativeLibraries;
import org.jdapl.internal.openib.ffi.VerbsAbi;

/**
 * Calls the two verbs of on-demand paging. C inlines them as calls through {@code struct verbs_context}, an optional
 * table in front of the device's context.
 */
public final class OnDemandPaging {
    /** The value of {@code abi_compat} if the table is present. */
    private static final long EXTENDED = -1;

    private static final int RELIABLE_OPERATIONS = VerbsAbi.IBV_ODP_SUPPORT_SEND
            | VerbsAbi.IBV_ODP_SUPPORT_RECV
            | VerbsAbi.IBV_ODP_SUPPORT_WRITE
            | VerbsAbi.IBV_ODP_SUPPORT_READ;

    /** A prefetch is split into steps because the length of an {@code ibv_sge} has 32 bits. */
    private static final long PREFETCH_STEP = 1 << 30;

    private OnDemandPaging() {}

    /** Asks a device what it can page on demand ({@code ibv_query_device_ex}). */
    static Set<Capability> query(long context) {
        long function = extension(context, VerbsAbi.ExtendedContext.QUERY_DEVICE_EX);
        if (function == 0) {
            return Set.of();
        }
        Mapping attributes = Mapping.anonymous(Mapping.pageSize());
        try {
            long at = attributes.address();
            int error = (int) Invoker.getInstance()
                    .invokeL4(callOf(4), function, context, 0, at, VerbsAbi.DeviceAttrEx.AFTER_ODP);
            return error != 0
                    ? Set.of()
                    : capabilitiesOf(
                            RawMemory.getLong(at + VerbsAbi.DeviceAttrEx.ODP_GENERAL),
                            RawMemory.getInt(at + VerbsAbi.DeviceAttrEx.ODP_RELIABLE),
                            RawMemory.getInt(at + VerbsAbi.DeviceAttrEx.ODP_DATAGRAM));
        } finally {
            attributes.unmap();
        }
    }

    /** A device has the capability only if it supports every operation that the API allows on such memory. */
    static Set<Capability> capabilitiesOf(long general, int reliable, int datagram) {
        if ((general & VerbsAbi.IBV_ODP_SUPPORT) == 0
                || (reliable & RELIABLE_OPERATIONS) != RELIABLE_OPERATIONS
                || (datagram & VerbsAbi.IBV_ODP_SUPPORT_SEND) == 0) {
            return Set.of();
        }
        return (general & VerbsAbi.IBV_ODP_SUPPORT_IMPLICIT) == 0
                ? Set.of(Capability.ON_DEMAND_PAGING)
                : Set.of(Capability.ON_DEMAND_PAGING, Capability.IMPLICIT_ON_DEMAND_PAGING);
    }

    /**
     * Asks the device to fetch the pages of a region in the background ({@code ibv_advise_mr}). A failure is
     * ignored, because the device then fetches each page at its first use.
     */
    public static void prefetch(long context, long pd, int lkey, long address, long length, boolean toWrite) {
        long function = extension(context, VerbsAbi.ExtendedContext.ADVISE_MR);
        int advice = toWrite ? VerbsAbi.IBV_ADVISE_MR_ADVICE_PREFETCH_WRITE : VerbsAbi.IBV_ADVISE_MR_ADVICE_PREFETCH;
        Mapping segment;
        try {
            segment = Mapping.anonymous(VerbsAbi.Sge.SIZE);
        } catch (DatException shortage) {
            return;
        }
        try {
            long at = segment.address();
            for (long done = 0; function != 0 && done < length; done += PREFETCH_STEP) {
                RawMemory.putLong(at + VerbsAbi.Sge.ADDR, address + done);
                RawMemory.putInt(at + VerbsAbi.Sge.LENGTH, (int) Math.min(PREFETCH_STEP, length - done));
                RawMemory.putInt(at + VerbsAbi.Sge.LKEY, lkey);
                Invoker.getInstance().invokeL5(callOf(5), function, pd, advice, 0, at, 1);
            }
        } finally {
            segment.unmap();
        }
    }

    /**
     * Returns the function that lies at a distance in front of a context, or 0 if the library or the driver lacks it.
     */
    private static long extension(long context, int distance) {
        int excess = NativeLibraries.isArm() ? 8 : 0;
        boolean present = RawMemory.getLong(context + VerbsAbi.ExtendedContext.ABI_COMPAT + excess) == EXTENDED
                && RawMemory.getLong(context - VerbsAbi.ExtendedContext.SZ)
                        >= distance + VerbsAbi.ExtendedContext.PLAIN_SIZE + excess;
        return present ? RawMemory.getLong(context - distance) : 0;
    }

    private static CallContext callOf(int words) {
        return CallContext.getCallContext(
                Type.SINT,
                Collections.nCopies(words, Type.POINTER).toArray(Type[]::new),
                CallingConvention.DEFAULT,
                false);
    }
}
