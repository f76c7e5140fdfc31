package org.jdapl.internal.openib.port;

import com.kenai.jffi.CallContext;
import com.kenai.jffi.CallingConvention;
import com.kenai.jffi.Invoker;
import com.kenai.jffi.Type;
import java.util.Collections;
import java.util.Set;
import org.jdapl.dat.Capability;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.os.NativeLibraries;
import org.jdapl.internal.openib.ffi.VerbsAbi;
import org.jdapl.internal.openib.queue.VerbsRegion;

/** The two verbs of on-demand paging. C inlines them, as jumps through an optional table in front of the device's context. */
public final class OnDemandPaging {
    /** What {@code abi_compat} holds if that table is there. */
    private static final long EXTENDED = -1;

    private static final int RELIABLE_OPERATIONS = VerbsAbi.IBV_ODP_SUPPORT_SEND
            | VerbsAbi.IBV_ODP_SUPPORT_RECV
            | VerbsAbi.IBV_ODP_SUPPORT_WRITE
            | VerbsAbi.IBV_ODP_SUPPORT_READ;

    /** A segment's length has 32 bits. */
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

    /** A device counts only if it has every operation that is allowed on such memory. */
    public static Set<Capability> capabilitiesOf(long general, int reliable, int datagram) {
        if ((general & VerbsAbi.IBV_ODP_SUPPORT) == 0
                || (reliable & RELIABLE_OPERATIONS) != RELIABLE_OPERATIONS
                || (datagram & VerbsAbi.IBV_ODP_SUPPORT_SEND) == 0) {
            return Set.of();
        }
        return (general & VerbsAbi.IBV_ODP_SUPPORT_IMPLICIT) == 0
                ? Set.of(Capability.ON_DEMAND_PAGING)
                : Set.of(Capability.ON_DEMAND_PAGING, Capability.IMPLICIT_ON_DEMAND_PAGING);
    }

    /** Has the device fetch a region's pages in the background ({@code ibv_advise_mr}). If it will not, they come at their first use. */
    public static void prefetch(long context, long pd, VerbsRegion region, boolean toWrite) {
        long function = extension(context, VerbsAbi.ExtendedContext.ADVISE_MR);
        int advice = toWrite ? VerbsAbi.IBV_ADVISE_MR_ADVICE_PREFETCH_WRITE : VerbsAbi.IBV_ADVISE_MR_ADVICE_PREFETCH;
        Mapping segment = Mapping.anonymous(VerbsAbi.Sge.SIZE);
        try {
            long at = segment.address();
            for (long done = 0; function != 0 && done < region.length(); done += PREFETCH_STEP) {
                RawMemory.putLong(at + VerbsAbi.Sge.ADDR, region.address() + done);
                RawMemory.putInt(at + VerbsAbi.Sge.LENGTH, (int) Math.min(PREFETCH_STEP, region.length() - done));
                RawMemory.putInt(at + VerbsAbi.Sge.LKEY, region.localKey);
                Invoker.getInstance().invokeL5(callOf(5), function, pd, advice, 0, at, 1);
            }
        } finally {
            segment.unmap();
        }
    }

    /** Returns the function that lies at a distance in front of a context, or 0 if the library or the driver has none. */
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
