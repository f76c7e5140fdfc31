package org.jdapl.tools.dtest.common;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jdapl.dat.DatObject;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.NotificationObject;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.tools.dtest.common.SetupTimings.Call;

/** The DAT objects of one side of a test, in one protection zone. The creation and the freeing of each object are timed. */
public abstract class AbstractResources implements AutoCloseable {
    private final InterfaceAdapter adapter;
    private final SetupTimings timings;
    private final ProtectionZone zone;

    /** The objects by the call that frees them. In the order of {@link Call}, dependents are freed first. */
    private final Map<Call, List<DatObject>> owned = new EnumMap<>(Call.class);

    protected AbstractResources(InterfaceAdapter adapter, SetupTimings timings) {
        this.adapter = adapter;
        this.timings = timings;
        zone = create(Call.PZ_CREATE, Call.PZ_FREE, adapter::createProtectionZone);
    }

    public final InterfaceAdapter adapter() {
        return adapter;
    }

    public final LocalMemoryRegion allocate(long length, Privilege... privileges) {
        return create(Call.LMR_CREATE, Call.LMR_FREE, () -> zone.allocate(length, privileges));
    }

    protected final ProtectionZone zone() {
        return zone;
    }

    protected final EventDispatcher createDispatcher(int capacity) {
        return create(Call.EVD_CREATE, Call.EVD_FREE, () -> adapter.createEventDispatcher(capacity));
    }

    protected final NotificationObject createNotificationObject() {
        return create(Call.CNO_CREATE, Call.CNO_FREE, adapter::createNotificationObject);
    }

    protected final Endpoint createEndpoint(EndpointOptions options) {
        return create(Call.EP_CREATE, Call.EP_FREE, () -> zone.createEndpoint(options));
    }

    /** Frees the objects one by one, and leaves the adapter open. */
    @Override
    public final void close() {
        owned.forEach((call, objects) -> {
            long start = System.nanoTime();
            for (DatObject object : objects) {
                object.close();
            }
            timings.addSince(call, start);
        });
        owned.clear();
    }

    /** Frees the objects, and then closes the adapter gracefully, which fails if any object has leaked. */
    public final void closeWithAdapter() {
        close();
        long start = System.nanoTime();
        adapter.closeGracefully();
        timings.addSince(Call.CLOSE, start);
    }

    private <T extends DatObject> T create(Call creation, Call release, Supplier<T> factory) {
        T object = timings.time(creation, factory);
        owned.computeIfAbsent(release, call -> new ArrayList<>()).add(object);
        return object;
    }
}
