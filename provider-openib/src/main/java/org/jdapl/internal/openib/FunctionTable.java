package org.jdapl.internal.openib;

import com.kenai.jffi.CallContext;
import com.kenai.jffi.CallingConvention;
import com.kenai.jffi.Invoker;
import com.kenai.jffi.Type;
import org.jdapl.internal.common.os.RawMemory;

/** The data path's verbs. They have no symbols: C inlines them, as jumps through a table in the device's context. */
final class FunctionTable {
    private static final Invoker INVOKER = Invoker.getInstance();
    private static final CallContext THREE_WORDS = CallContext.getCallContext(
            Type.SINT, new Type[] {Type.POINTER, Type.POINTER, Type.POINTER}, CallingConvention.DEFAULT, false);

    private final long postSend;
    private final long postReceive;
    private final long poll;
    private final long requestNotification;

    FunctionTable(long context) {
        postSend = RawMemory.getLong(context + Abi.Context.POST_SEND);
        postReceive = RawMemory.getLong(context + Abi.Context.POST_RECV);
        poll = RawMemory.getLong(context + Abi.Context.POLL_CQ);
        requestNotification = RawMemory.getLong(context + Abi.Context.REQ_NOTIFY_CQ);
    }

    int postSend(long qp, long first, long refusedOut) {
        return call(postSend, qp, first, refusedOut);
    }

    int postReceive(long qp, long first, long refusedOut) {
        return call(postReceive, qp, first, refusedOut);
    }

    int poll(long cq, int limit, long completions) {
        return call(poll, cq, limit, completions);
    }

    /** Asks for an event at the next completion of any kind. */
    int requestNotification(long cq) {
        return call(requestNotification, cq, 0, 0);
    }

    private static int call(long function, long first, long second, long third) {
        return (int) INVOKER.invokeL3NoErrno(THREE_WORDS, function, first, second, third);
    }
}
