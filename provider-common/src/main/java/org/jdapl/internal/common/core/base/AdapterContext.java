package org.jdapl.internal.common.core.base;

import java.util.HashSet;
import java.util.Set;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.Capability;
import org.jdapl.dat.Counter;
import org.jdapl.dat.DatException;
import org.jdapl.dat.EventType;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.cm.ConnectionManager;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.device.Device;
import org.jspecify.annotations.Nullable;

/** The parts of an open adapter that its objects use. */
public final class AdapterContext {
    private final InterfaceAdapter adapter;
    private final Resource root;
    private final Scheduler scheduler;
    private final Log log;
    private final Device device;
    private final ConnectionManager cm;
    private final AdapterAttributes attributes;
    private final AsyncReporter asyncReporter;

    /** Counts the adapter's connections and regions, and keeps the counts of EVDs and caches that have closed. */
    private final CounterSet counters = new CounterSet();

    private final Set<CounterSet.Source> counterSources = new HashSet<>();

    /** Queues an event on the adapter's asynchronous EVD. The caller holds the control lock. */
    public interface AsyncReporter {
        void report(EventType type, @Nullable Resource subject, String reason);
    }

    public <A extends Resource & InterfaceAdapter> AdapterContext(
            A adapter,
            Scheduler scheduler,
            Log log,
            Device device,
            ConnectionManager cm,
            AdapterAttributes attributes,
            AsyncReporter asyncReporter) {
        this.adapter = adapter;
        root = adapter;
        this.scheduler = scheduler;
        this.log = log;
        this.device = device;
        this.cm = cm;
        this.attributes = attributes;
        this.asyncReporter = asyncReporter;
    }

    /** Returns the adapter as the application knows it. */
    public InterfaceAdapter interfaceAdapter() {
        return adapter;
    }

    /** Returns the adapter as the root of all lifetimes. */
    public Resource root() {
        return root;
    }

    public Scheduler scheduler() {
        return scheduler;
    }

    public Log log() {
        return log;
    }

    public Device device() {
        return device;
    }

    public ConnectionManager cm() {
        return cm;
    }

    public AdapterAttributes attributes() {
        return attributes;
    }

    /** Tells whether the current thread holds the control lock. This is for {@code assert} statements. */
    public boolean holdsControlLock() {
        return root.holdsControlLock();
    }

    public void reportAsync(EventType type, @Nullable Resource subject, String reason) {
        assert holdsControlLock();
        asyncReporter.report(type, subject, reason);
    }

    public void require(Capability capability) {
        if (!attributes.supports(capability)) {
            throw new DatException(
                    ReturnType.MODEL_NOT_SUPPORTED,
                    adapter + ", the " + attributes.providerName() + " provider on " + attributes.deviceName()
                            + ", lacks the capability " + capability);
        }
    }

    public void count(Counter counter, long amount) {
        assert holdsControlLock();
        counters.add(counter, amount);
    }

    /** Includes the counts of an EVD or a cache in the adapter's. */
    public void addCounterSource(CounterSet.Source source) {
        assert holdsControlLock();
        counterSources.add(source);
    }

    /** Drops a source that is closing, and keeps its final counts. */
    public void removeCounterSource(CounterSet.Source source) {
        assert holdsControlLock();
        counterSources.remove(source);
        source.addCountsTo(counters);
    }

    public void addCountsTo(CounterSet sum) {
        assert holdsControlLock();
        counters.addCountsTo(sum);
        counterSources.forEach(source -> source.addCountsTo(sum));
    }
}
