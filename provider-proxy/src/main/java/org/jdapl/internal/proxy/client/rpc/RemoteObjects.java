package org.jdapl.internal.proxy.client.rpc;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jdapl.dat.DatException;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.os.Futures;
import org.jdapl.internal.proxy.wire.Replies.Created;

/**
 * The objects of one kind that are created in the proxy without waiting, by their ids. A notice can overtake the reply
 * that gives its object's id, so a notice for an unknown id is held until the requests before it have been answered.
 * The control lock guards this class, and its callbacks run on the control thread.
 */
public final class RemoteObjects<T> {
    private final ProxyRpcClient rpc;
    private final Scheduler scheduler;
    private final Map<Integer, T> byId = new HashMap<>();

    /** The serial numbers of the requests that have not been answered. */
    private final NavigableSet<Long> unanswered = new TreeSet<>();

    private final List<HeldNotice> held = new ArrayList<>();
    private long lastRequest;

    private record HeldNotice(int id, long lastRequest, Runnable handler) {}

    public RemoteObjects(ProxyRpcClient rpc, Scheduler scheduler) {
        this.rpc = rpc;
        this.scheduler = scheduler;
    }

    /**
     * Sends the request that creates an object. Exactly one of the callbacks runs, before any notice for the object.
     */
    @SuppressWarnings("FutureReturnValueIgnored") // The callbacks get the outcome.
    public void create(Record request, T object, IntConsumer created, Consumer<DatException> failed) {
        assert scheduler.holdsControlLock();
        long serial = ++lastRequest;
        unanswered.add(serial);
        rpc.submit(request, Created.class)
                .whenComplete((reply, error) -> scheduler.execute(() -> {
                    unanswered.remove(serial);
                    if (error == null) {
                        byId.put(reply.id(), object);
                        created.accept(reply.id());
                    } else {
                        failed.accept(Futures.failureIn(error));
                    }
                    handleHeldNotices();
                }));
    }

    /**
     * Handles a notice on the control thread. The handler gets nothing if the object has been removed. Any thread may
     * call this.
     */
    public void dispatch(int id, Consumer<Optional<T>> handler) {
        scheduler.execute(() -> {
            held.add(new HeldNotice(id, lastRequest, () -> handler.accept(Optional.ofNullable(byId.get(id)))));
            handleHeldNotices();
        });
    }

    public void remove(int id) {
        assert scheduler.holdsControlLock();
        byId.remove(id);
    }

    /** Returns a snapshot. */
    public Map<Integer, T> all() {
        assert scheduler.holdsControlLock();
        return Map.copyOf(byId);
    }

    private void handleHeldNotices() {
        for (Iterator<HeldNotice> notices = held.iterator(); notices.hasNext(); ) {
            HeldNotice notice = notices.next();
            if (byId.containsKey(notice.id()) || unanswered.floor(notice.lastRequest()) == null) {
                notices.remove();
                notice.handler().run();
            }
        }
    }
}
