package org.jdapl.internal.openib.card;

import java.util.function.LongConsumer;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.openib.ffi.ContextOps;
import org.jdapl.internal.openib.ffi.LibIbverbs;
import org.jdapl.internal.openib.ffi.QpInitAttributes;
import org.jdapl.internal.openib.ffi.VerbsAbi;
import org.jdapl.internal.openib.ffi.VerbsLibrary;

/**
 * Finds out what a card can do by creating an object, where its attributes do not tell. None reports datagrams, and the
 * flags for windows are wrong both ways: bnxt_re sets them, and irdma does not.
 */
final class CapabilityProbe {
    /** What a probe has shown. A shortage shows nothing. */
    enum Result {
        PRESENT,
        ABSENT,
        UNKNOWN
    }

    private CapabilityProbe() {}

    static Result datagrams(long context) {
        return queuePair(context, VerbsAbi.IBV_QPT_UD, 1, 1);
    }

    /** Tries an RC queue pair whose send queue has so many entries, with so many segments each. */
    static Result sendQueue(long context, int entries, int segments) {
        return queuePair(context, VerbsAbi.IBV_QPT_RC, entries, segments);
    }

    static Result windows(long context) {
        LibIbverbs verbs = VerbsLibrary.get();
        ContextOps ops = new ContextOps(context, false);
        try (Rollback created = new Rollback()) {
            long pd = keep(created, verbs.ibv_alloc_pd(context), verbs::ibv_dealloc_pd);
            return pd == 0 ? Result.UNKNOWN : resultOf(keep(created, ops.allocateWindow(pd), ops::freeWindow));
        }
    }

    private static Result queuePair(long context, int type, int entries, int segments) {
        LibIbverbs verbs = VerbsLibrary.get();
        try (Rollback created = new Rollback()) {
            long pd = keep(created, verbs.ibv_alloc_pd(context), verbs::ibv_dealloc_pd);
            long cq = keep(created, verbs.ibv_create_cq(context, 2, 0, 0, 0), verbs::ibv_destroy_cq);
            if (pd == 0 || cq == 0) {
                return Result.UNKNOWN;
            }
            QpInitAttributes attributes =
                    new QpInitAttributes(type).sends(cq, entries, segments, 0).receives(cq, 1, 1);
            return resultOf(keep(created, attributes.create(pd), verbs::ibv_destroy_qp));
        }
    }

    private static long keep(Rollback created, long object, LongConsumer destroy) {
        if (object != 0) {
            created.add(() -> destroy.accept(object));
        }
        return object;
    }

    private static Result resultOf(long object) {
        if (object != 0) {
            return Result.PRESENT;
        }
        // Older drivers call a kind of object that they lack an invalid argument.
        ReturnType failure = Errno.typeOf(Errno.last());
        return failure == ReturnType.MODEL_NOT_SUPPORTED || failure == ReturnType.INVALID_PARAMETER
                ? Result.ABSENT
                : Result.UNKNOWN;
    }
}
