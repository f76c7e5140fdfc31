package org.jdapl.internal.common.core;

import java.lang.management.ManagementFactory;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.AttributeNotFoundException;
import javax.management.DynamicMBean;
import javax.management.JMException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanInfo;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.ReflectionException;
import org.jdapl.dat.Counter;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.ServicePoint;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.core.base.Resource;
import org.jdapl.internal.common.core.memory.DatLmr;

/**
 * An open adapter as JMX shows it. Each counter is an attribute of its own, because monitoring tools can plot those.
 */
final class AdapterMBean implements DynamicMBean {
    /** The class name that JMX clients see. It is released, so it does not follow the name of this class. */
    private static final String CLASS_NAME = "org.jdapl.internal.common.core.AdapterBean";

    private static final int MAX_DESCRIBED = 1000;
    private static final AtomicLong SERIALS = new AtomicLong();

    private final Supplier<Set<Resource>> openObjects;
    private final Map<String, Reading> readings = new LinkedHashMap<>();

    private record Reading(Class<?> type, Supplier<Object> source) {}

    private AdapterMBean(InterfaceAdapter adapter, Supplier<Set<Resource>> openObjects) {
        this.openObjects = openObjects;
        add("Entry", String.class, adapter::name);
        add("Device", String.class, adapter.attributes()::deviceName);
        add("Provider", String.class, adapter.attributes()::providerName);
        add("Address", String.class, () -> adapter.address().toString());
        for (Counter counter : Counter.values()) {
            add(camelCase(counter), long.class, () -> adapter.counters().get(counter));
        }
        for (Resource.Kind kind : EnumSet.complementOf(EnumSet.of(Resource.Kind.ADAPTER))) {
            add(
                    "Open" + camelCase(kind) + "s",
                    long.class,
                    () -> objects().filter(object -> object.kind() == kind).count());
        }
        add(
                "Objects",
                String[].class,
                () -> objects().limit(MAX_DESCRIBED).map(AdapterMBean::describe).toArray(String[]::new));
    }

    /** Registers an MBean for an adapter, and returns the action that unregisters it. */
    static Runnable register(InterfaceAdapter adapter, Supplier<Set<Resource>> openObjects, Log log) {
        try {
            String entry = adapter.name().matches("[\\w.-]+") ? adapter.name() : ObjectName.quote(adapter.name());
            MBeanServer server = ManagementFactory.getPlatformMBeanServer();
            while (true) {
                ObjectName name =
                        new ObjectName("org.jdapl:type=Adapter,entry=" + entry + ",id=" + SERIALS.incrementAndGet());
                // Another class loader's copy of this library may have taken the name.
                if (!server.isRegistered(name)) {
                    server.registerMBean(new AdapterMBean(adapter, openObjects), name);
                    return () -> unregister(server, name, log);
                }
            }
        } catch (JMException | SecurityException e) {
            log.warn("JMX cannot show this adapter: " + e);
            return () -> {};
        }
    }

    @Override
    public Object getAttribute(String name) throws AttributeNotFoundException {
        Reading reading = readings.get(name);
        if (reading == null) {
            throw new AttributeNotFoundException(name);
        }
        return reading.source().get();
    }

    @Override
    public AttributeList getAttributes(String[] names) {
        return new AttributeList(Stream.of(names)
                .filter(readings::containsKey)
                .map(name -> new Attribute(
                        name,
                        Objects.requireNonNull(readings.get(name)).source().get()))
                .toList());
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

    private void add(String name, Class<?> type, Supplier<Object> source) {
        readings.put(name, new Reading(type, source));
    }

    /** Returns the open objects by kind, so that regions do not crowd endpoints out of a list that is cut short. */
    private Stream<Resource> objects() {
        return openObjects.get().stream().sorted(Comparator.comparing(Resource::kind));
    }

    private static String describe(Resource object) {
        if (object instanceof Endpoint endpoint) {
            return object + ": " + endpoint.state()
                    + endpoint.remoteAddress().map(peer -> ", peer " + peer).orElse("") + ", " + endpoint.counters();
        }
        if (object instanceof ServicePoint listener) {
            return object + ": qualifier " + listener.qualifier();
        }
        if (object instanceof DatLmr region) {
            return object + ": " + region.registration().length() + " bytes, " + region.privileges();
        }
        return object instanceof EventDispatcher events ? object + ": " + events.counters() : object.toString();
    }

    private static void unregister(MBeanServer server, ObjectName name, Log log) {
        try {
            server.unregisterMBean(name);
        } catch (JMException e) {
            log.warn("JMX cannot drop " + name + ": " + e);
        }
    }

    private static String camelCase(Enum<?> constant) {
        return Stream.of(constant.name().split("_", -1))
                .map(word -> word.charAt(0) + word.substring(1).toLowerCase(Locale.ROOT))
                .collect(Collectors.joining());
    }
}
