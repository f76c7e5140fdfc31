package org.jdapl.internal.openib.ffi;

import com.kenai.jffi.CallContext;
import com.kenai.jffi.CallingConvention;
import com.kenai.jffi.Invoker;
import com.kenai.jffi.Type;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jspecify.annotations.Nullable;

/**
 * Calls the verbs of the data path and of memory windows. The library exports no symbols for these verbs, because C
 * inlines them as calls through the {@code ibv_context_ops} table of the device's context.
 */
public final class ContextOps {
    private static final Invoker INVOKER = Invoker.getInstance();
    private static final CallContext THREE_WORDS = CallContext.getCallContext(
            Type.SINT, new Type[] {Type.POINTER, Type.POINTER, Type.POINTER}, CallingConvention.DEFAULT, false);

    private static final CallContext TWO_WORDS_WITH_ERRNO = CallContext.getCallContext(
            Type.POINTER, new Type[] {Type.POINTER, Type.POINTER}, CallingConvention.DEFAULT, true);

    private final long postSend;
    private final long postReceive;
    private final long poll;
    private final long requestNotification;
    private final long postSharedReceive;
    private final long allocateWindow;
    private final long freeWindow;

    // The posts and the poll as critical functions, or null
    private final @Nullable CriticalFunction criticalPostSend;
    private final @Nullable CriticalFunction criticalPostReceive;
    private final @Nullable CriticalFunction criticalPoll;

    /** @param critical whether the driver makes no system call in a post or a poll, so that those may be critical functions */
    public ContextOps(long context, boolean critical) {
        postSend = RawMemory.getLong(context + VerbsAbi.Context.POST_SEND);
        postReceive = RawMemory.getLong(context + VerbsAbi.Context.POST_RECV);
        poll = RawMemory.getLong(context + VerbsAbi.Context.POLL_CQ);
        requestNotification = RawMemory.getLong(context + VerbsAbi.Context.REQ_NOTIFY_CQ);
        postSharedReceive = RawMemory.getLong(context + VerbsAbi.Context.POST_SRQ_RECV);
        allocateWindow = RawMemory.getLong(context + VerbsAbi.Context.ALLOC_MW);
        freeWindow = RawMemory.getLong(context + VerbsAbi.Context.DEALLOC_MW);
        boolean linked = critical && CriticalFunction.SUPPORTED;
        criticalPostSend = linked ? new CriticalFunction(postSend) : null;
        criticalPostReceive = linked ? new CriticalFunction(postReceive) : null;
        criticalPoll = linked ? new CriticalFunction(poll) : null;
    }

    public int postSend(long qp, long first, long badWrOut) {
        return call(criticalPostSend, postSend, qp, first, badWrOut);
    }

    public int postReceive(long qp, long first, long badWrOut) {
        return call(criticalPostReceive, postReceive, qp, first, badWrOut);
    }

    public int poll(long cq, int limit, long completions) {
        return call(criticalPoll, poll, cq, limit, completions);
    }

    public int postSharedReceive(long srq, long first, long badWrOut) {
        return call(postSharedReceive, srq, first, badWrOut);
    }

    /** Arms a CQ to raise an event at its next completion, or only at the next solicited or failed completion. */
    public int requestNotification(long cq, boolean solicitedOnly) {
        return call(requestNotification, cq, solicitedOnly ? 1 : 0, 0);
    }

    /** Returns a new {@code ibv_mw}. After a failure the result is 0, and errno is set. */
    public long allocateWindow(long pd) {
        return INVOKER.invokeL2(TWO_WORDS_WITH_ERRNO, allocateWindow, pd, VerbsAbi.IBV_MW_TYPE_2);
    }

    public int freeWindow(long mw) {
        return call(freeWindow, mw, 0, 0);
    }

    private static int call(@Nullable CriticalFunction critical, long function, long first, long second, long third) {
        return critical == null ? call(function, first, second, third) : critical.call(first, second, third);
    }

    private static int call(long function, long first, long second, long third) {
        return (int) INVOKER.invokeL3NoErrno(THREE_WORDS, function, first, second, third);
    }
}
