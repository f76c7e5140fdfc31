package org.jdapl.internal.openib.ffi;

import com.kenai.jffi.CallContext;
import com.kenai.jffi.CallingConvention;
import com.kenai.jffi.Invoker;
import com.kenai.jffi.Type;
import org.jdapl.internal.common.buffer.RawMemory;

/** The verbs of the data path and of windows. They have no symbols: C inlines them, as jumps through a table in the device's context. */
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

    public ContextOps(long context) {
        postSend = RawMemory.getLong(context + VerbsAbi.Context.POST_SEND);
        postReceive = RawMemory.getLong(context + VerbsAbi.Context.POST_RECV);
        poll = RawMemory.getLong(context + VerbsAbi.Context.POLL_CQ);
        requestNotification = RawMemory.getLong(context + VerbsAbi.Context.REQ_NOTIFY_CQ);
        postSharedReceive = RawMemory.getLong(context + VerbsAbi.Context.POST_SRQ_RECV);
        allocateWindow = RawMemory.getLong(context + VerbsAbi.Context.ALLOC_MW);
        freeWindow = RawMemory.getLong(context + VerbsAbi.Context.DEALLOC_MW);
    }

    public int postSend(long qp, long first, long refusedOut) {
        return call(postSend, qp, first, refusedOut);
    }

    public int postReceive(long qp, long first, long refusedOut) {
        return call(postReceive, qp, first, refusedOut);
    }

    public int poll(long cq, int limit, long completions) {
        return call(poll, cq, limit, completions);
    }

    public int postSharedReceive(long srq, long first, long refusedOut) {
        return call(postSharedReceive, srq, first, refusedOut);
    }

    /** Asks for an event at the next completion, or the next that is solicited or failed. */
    public int requestNotification(long cq, boolean solicitedOnly) {
        return call(requestNotification, cq, solicitedOnly ? 1 : 0, 0);
    }

    /** Returns an {@code ibv_mw}, or 0 and sets errno. */
    public long allocateWindow(long pd) {
        return INVOKER.invokeL2(TWO_WORDS_WITH_ERRNO, allocateWindow, pd, VerbsAbi.IBV_MW_TYPE_2);
    }

    public int freeWindow(long mw) {
        return call(freeWindow, mw, 0, 0);
    }

    private static int call(long function, long first, long second, long third) {
        return (int) INVOKER.invokeL3NoErrno(THREE_WORDS, function, first, second, third);
    }
}
