package org.jdapl.tools.dapltest;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.ReturnType;
import org.jdapl.tools.cli.Text;
import org.jdapl.tools.pair.Listeners;
import org.jspecify.annotations.Nullable;

/**
 * Creates objects of one kind until a resource runs out or a count is reached. It has adapters of its own, whose closing
 * frees all the objects.
 */
final class LimitSearch implements AutoCloseable {
    private static final int BUFFER_BYTES = 4096;
    private static final int DISPATCHER_CAPACITY = 8;
    private static final int FIRST_UNPRIVILEGED_QUALIFIER = 1024;
    private static final int QUALIFIERS = Listeners.LAST_PORTABLE_QUALIFIER - FIRST_UNPRIVILEGED_QUALIFIER + 1;

    // The shares of the heap at which its garbage is collected, and at which it then counts as full.
    private static final double COLLECT_AT = 0.7;
    private static final double FULL_AT = 0.5;

    private final Supplier<InterfaceAdapter> opener;
    private final Bounds bounds;
    private final List<InterfaceAdapter> adapters = new ArrayList<>();
    private final List<Parents> parents = new ArrayList<>();
    private int qualifiersTried;
    private @Nullable DatException shortage;

    LimitSearch(Supplier<InterfaceAdapter> opener, Bounds bounds) {
        this.opener = opener;
        this.bounds = bounds;
    }

    /** Returns the lines of the result. Running out is a result, and any other failure is thrown. */
    List<String> run(Limit limit) {
        for (int set = 0; limit != Limit.IA && set < bounds.width(); set++) {
            InterfaceAdapter adapter = open();
            parents.add(new Parents(
                    adapter, adapter.createProtectionZone(), adapter.createEventDispatcher(DISPATCHER_CAPACITY)));
        }
        String found =
                switch (limit) {
                    case IA -> ": " + count(bounds.maximum(), index -> open());
                    case PZ -> countObjects(set -> set.adapter().createProtectionZone());
                    case CNO -> countObjects(set -> set.adapter().createNotificationObject());
                    case EVD -> countObjects(set -> set.adapter().createEventDispatcher(DISPATCHER_CAPACITY));
                    case EP -> countObjects(Parents::createEndpoint);
                    case RSP -> countObjects(this::reserve);
                    case PSP ->
                        countObjects(set ->
                                listen(qualifier -> set.adapter().createPublicServicePoint(qualifier, set.events())));
                    case LMR -> countObjects(set -> set.allocate(BUFFER_BYTES));
                    case RPOST -> countReceives();
                    case SIZE_LMR -> findLargestRegion();
                };
        List<String> lines = new ArrayList<>();
        if (shortage != null) {
            lines.add("LimitTest: ran out: " + Text.explain(shortage));
        }
        ("LimitTest: " + limit.result + found).lines().forEach(lines::add);
        return lines;
    }

    @Override
    public void close() {
        adapters.forEach(InterfaceAdapter::close);
    }

    private InterfaceAdapter open() {
        InterfaceAdapter adapter = opener.get();
        adapters.add(adapter);
        return adapter;
    }

    private String countObjects(Consumer<Parents> creation) {
        return ": " + count(bounds.maximum(), index -> creation.accept(parents.get(index % parents.size())));
    }

    /** Returns how often a step succeeds before a resource runs out. */
    private int count(int maximum, IntConsumer step) {
        int count = 0;
        try {
            for (; count < maximum; count++) {
                requireHeap();
                step.accept(count);
            }
        } catch (DatException e) {
            if (e.type() != ReturnType.INSUFFICIENT_RESOURCES && e.type() != ReturnType.CONN_QUAL_UNAVAILABLE) {
                throw e;
            }
            shortage = e;
        }
        return count;
    }

    /** Some objects cost only heap, and a JVM whose heap is full could not even report that. */
    private static void requireHeap() {
        if (heapUsed() > COLLECT_AT) {
            System.gc();
            if (heapUsed() > FULL_AT) {
                throw new DatException(
                        ReturnType.INSUFFICIENT_RESOURCES,
                        "the objects take half of the JVM's heap; -Xmx gives it more");
            }
        }
    }

    private static double heapUsed() {
        Runtime jvm = Runtime.getRuntime();
        return (double) (jvm.totalMemory() - jvm.freeMemory()) / jvm.maxMemory();
    }

    private void reserve(Parents set) {
        Endpoint endpoint = set.createEndpoint();
        listen(qualifier -> set.adapter().createReservedServicePoint(qualifier, set.events(), endpoint));
    }

    /** Listens on the next free qualifier. After the last portable one comes the first unprivileged one. */
    private void listen(LongConsumer servicePoint) {
        while (qualifiersTried < QUALIFIERS) {
            long place = (long) bounds.firstQualifier() - FIRST_UNPRIVILEGED_QUALIFIER + qualifiersTried++;
            try {
                servicePoint.accept(FIRST_UNPRIVILEGED_QUALIFIER + Math.floorMod(place, QUALIFIERS));
                return;
            } catch (DatException e) {
                if (e.type() != ReturnType.CONN_QUAL_IN_USE) {
                    throw e;
                }
            }
        }
        throw new DatException(ReturnType.CONN_QUAL_UNAVAILABLE, "all qualifiers are in use");
    }

    /** Each set has one endpoint, whose queue is as deep as the adapter claims to allow. */
    private String countReceives() {
        List<Endpoint> endpoints = new ArrayList<>();
        List<LocalMemoryRegion> buffers = new ArrayList<>();
        for (Parents set : parents) {
            AdapterAttributes limits = set.adapter().attributes();
            int depth =
                    Math.min(bounds.maximum(), Math.min(limits.maxQueueDepth(), limits.maxDispatcherCapacity() - 1));
            endpoints.add(set.zone()
                    .createEndpoint(EndpointOptions.builder(set.events())
                            .requestDepth(1)
                            .receiveDepth(depth)
                            .build()));
            buffers.add(set.allocate(BUFFER_BYTES));
        }
        int each = count(bounds.maximum(), cookie -> {
            for (int set = 0; set < endpoints.size(); set++) {
                endpoints.get(set).postReceive(buffers.get(set), 0, BUFFER_BYTES, cookie);
            }
        });
        return ": " + each + "\n    (total posted: " + (long) each * endpoints.size() + ")";
    }

    /** Doubles the size, up to a bound, because a process that pins too much is killed and not refused. */
    private String findLargestRegion() {
        Parents set = parents.get(0);
        long longest = set.adapter().attributes().maxRegionLength();
        int sizes = Long.SIZE - Long.numberOfLeadingZeros(Math.min(bounds.maxMemory(), longest));
        int passed = count(sizes, power -> set.allocate(1L << power).close());
        String next = passed < sizes
                ? "failed attempting"
                : "stopped by " + (bounds.maxMemory() < longest ? "--max-memory" : "the adapter's limit") + " before";
        return Text.format(" 0x%x bytes\n    (%s 0x%x bytes)", 1L << passed >>> 1, next, 1L << passed);
    }

    /**
     * How far a search goes.
     *
     * @param width over how many adapters the objects are spread
     * @param maximum the count at which to stop
     * @param maxMemory the size at which to stop
     */
    record Bounds(int width, int maximum, long maxMemory, int firstQualifier) {}

    private record Parents(InterfaceAdapter adapter, ProtectionZone zone, EventDispatcher events) {
        Endpoint createEndpoint() {
            return zone.createEndpoint(events);
        }

        LocalMemoryRegion allocate(long length) {
            return zone.allocate(length, Privilege.LOCAL_WRITE);
        }
    }
}
