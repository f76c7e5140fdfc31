package org.jdapl.internal.common.core;

import java.lang.management.ManagementFactory;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.AttributeNotFoundException;
import javax.management.DynamicMBean;
import javax.management.JMException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanException;
import javax.management.MBeanInfo;
import javax.management.ReflectionException;
import javax.management.openmbean.TabularData;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.Counter;
import org.jdapl.dat.Counters;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.ServicePoint;
import org.jdapl.internal.common.core.base.Resource;
import org.jdapl.internal.common.core.memory.DatLmr;
import org.jspecify.annotations.Nullable;

/**
 * An open adapter as JMX shows it. Each counter is an attribute of its own, because monitoring tools can plot those.
 */
final class AdapterMBean implements DynamicMBean {
    /** The class name that JMX clients see. It is released, so it does not follow the name of this class. */
    private static final String CLASS_NAME = "org.jdapl.internal.common.core.AdapterBean";

    private static final int MAX_DESCRIBED = 1000;

    private final InterfaceAdapter adapter;
    private final Supplier<Set<Resource>> openObjects;
    private final Map<String, Reading> readings = new LinkedHashMap<>();

    private record Reading(Class<?> type, Function<Snapshot, Object> source) {}

    private AdapterMBean(InterfaceAdapter adapter, Supplier<Set<Resource>> openObjects) {
        this.adapter = adapter;
        this.openObjects = openObjects;
        AdapterAttributes attributes = adapter.attributes();
        add("Entry", String.class, now -> adapter.name());
        add("Device", String.class, now -> attributes.deviceName());
        add("Provider", String.class, now -> attributes.providerName());
        add("Address", String.class, now -> adapter.address().toString());
        for (Counter counter : Counter.values()) {
            add(camelCase(counter), long.class, now -> now.counters().get(counter));
        }
        for (Resource.Kind kind : EnumSet.complementOf(EnumSet.of(Resource.Kind.ADAPTER))) {
            add(
                    "Open" + camelCase(kind) + "s",
                    long.class,
                    now -> now.objects().filter(object -> object.kind() == kind).count());
        }
        add(
                "Objects",
                String[].class,
                now -> describeEach(now.objects().limit(MAX_DESCRIBED), object -> describe(object, now))
                        .toArray(String[]::new));
        add(
                "Endpoints",
                TabularData.class,
                now -> EndpointStatus.table(describeEach(
                                now.objects().filter(Endpoint.class::isInstance),
                                endpoint -> now.statusOf((Endpoint) endpoint))
                        .toList()));
    }

    static void startServer() {
        ManagementFactory.getPlatformMBeanServer();
    }

    /** Registers an MBean for an adapter, until the result is closed. */
    static AutoCloseable register(InterfaceAdapter adapter, Supplier<Set<Resource>> openObjects) throws JMException {
        return MBeanNames.register("Adapter", adapter.name(), new AdapterMBean(adapter, openObjects));
    }

    @Override
    public Object getAttribute(String name) throws AttributeNotFoundException, MBeanException {
        return read(name, new Snapshot());
    }

    @Override
    public AttributeList getAttributes(String[] names) {
        Snapshot now = new Snapshot();
        AttributeList values = new AttributeList();
        for (String name : names) {
            try {
                values.add(new Attribute(name, read(name, now)));
            } catch (AttributeNotFoundException | MBeanException unreadable) {
                // JMX's rule is that the list leaves such an attribute out.
            }
        }
        return values;
    }

    @Override
    public void setAttribute(Attribute attribute) throws AttributeNotFoundException {
        throw new AttributeNotFoundException(attribute.getName() + " cannot be set");
    }

    @Override
    public AttributeList setAttributes(AttributeList attributes) {
        return new AttributeList();
    }

    @Override
    public Object invoke(String operation, Object[] arguments, String[] signature) throws ReflectionException {
        throw new ReflectionException(new NoSuchMethodException(operation));
    }

    @Override
    public MBeanInfo getMBeanInfo() {
        MBeanAttributeInfo[] attributes = readings.entrySet().stream()
                .map(each -> new MBeanAttributeInfo(
                        each.getKey(), each.getValue().type().getName(), each.getKey(), true, false, false))
                .toArray(MBeanAttributeInfo[]::new);
        return new MBeanInfo(CLASS_NAME, "An open DAT adapter", attributes, null, null, null);
    }

    private void add(String name, Class<?> type, Function<Snapshot, Object> source) {
        readings.put(name, new Reading(type, source));
    }

    private Object read(String name, Snapshot now) throws AttributeNotFoundException, MBeanException {
        Reading reading = readings.get(name);
        if (reading == null) {
            throw new AttributeNotFoundException(name);
        }
        try {
            return reading.source().apply(now);
        } catch (DatException e) {
            // A remote client does not have this library's classes.
            throw new MBeanException(new IllegalStateException(e.getMessage()), e.getMessage());
        }
    }

    /** Leaves out the objects that have closed since they were listed. */
    private static <T> Stream<T> describeEach(Stream<Resource> objects, Function<Resource, T> description) {
        return objects.flatMap(object -> {
            try {
                return Stream.of(description.apply(object));
            } catch (DatException e) {
                if (e.type() != ReturnType.INVALID_HANDLE) {
                    throw e;
                }
                return Stream.empty();
            }
        });
    }

    private static String describe(Resource object, Snapshot now) {
        if (object instanceof Endpoint endpoint) {
            return now.statusOf(endpoint) + ", " + endpoint.counters();
        }
        if (object instanceof ServicePoint listener) {
            return object + ": qualifier " + listener.qualifier();
        }
        if (object instanceof DatLmr region) {
            return object + ": " + region.registration().length() + " bytes, " + region.privileges();
        }
        return object instanceof EventDispatcher events ? object + ": " + events.counters() : object.toString();
    }

    private static String camelCase(Enum<?> constant) {
        return Stream.of(constant.name().split("_", -1))
                .map(word -> word.charAt(0) + word.substring(1).toLowerCase(Locale.ROOT))
                .collect(Collectors.joining());
    }

    /** What one call of a client sees. Each part is read at most once, so the values of that call agree. */
    private final class Snapshot {
        private final IdentityHashMap<Endpoint, EndpointStatus> endpoints = new IdentityHashMap<>();
        private @Nullable Counters counters;
        private @Nullable List<Resource> objects;

        EndpointStatus statusOf(Endpoint endpoint) {
            return endpoints.computeIfAbsent(endpoint, EndpointStatus::of);
        }

        Counters counters() {
            if (counters == null) {
                counters = adapter.counters();
            }
            return counters;
        }

        /** Returns the open objects by kind, so that regions do not crowd endpoints out of a list that is cut short. */
        Stream<Resource> objects() {
            if (objects == null) {
                objects = openObjects.get().stream()
                        .sorted(Comparator.comparing(Resource::kind))
                        .toList();
            }
            return objects.stream();
        }
    }
}
