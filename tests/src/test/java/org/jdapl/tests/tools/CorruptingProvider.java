package org.jdapl.tests.tools;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.stream.Stream;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventHandler;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.SegmentList;
import org.jdapl.dat.spi.Provider;
import org.jdapl.dat.spi.RegistryEntry;
import org.jdapl.registry.Registry;
import org.jdapl.tests.support.Waiting;

/**
 * An entry's provider with a fault. The property {@code fault} is {@code METHOD CALL OFFSET}: from that call
 * of that method of an endpoint on, the byte at that offset of each transfer is wrong.
 */
public final class CorruptingProvider implements Provider {
    private static final String LIBRARY = "libdaplcorrupting";
    private static final byte WRONG = 0x10;

    /** Returns the flags for a JVM in which the default entry has a fault. */
    static String[] install(Path directory, String fault) throws IOException {
        return install(directory, fault, "ofa-v2-scif0-m");
    }

    /** Returns the flags for a JVM in which an entry has a fault. */
    public static String[] install(Path directory, String fault, String entryName) throws IOException {
        RegistryEntry entry = Registry.load().entries().stream()
                .filter(each -> each.name().equals(entryName))
                .findFirst()
                .orElseThrow();
        Path services = Files.createDirectories(directory.resolve("META-INF/services"));
        Files.writeString(services.resolve(Provider.class.getName()), CorruptingProvider.class.getName());
        Path conf = Files.writeString(
                directory.resolve("dat.conf"),
                entryName + " u2.0 nonthreadsafe default " + LIBRARY + ".so.2 dapl.2.0 \"" + entry.adapterParameters()
                        + "\" \"\"\n");
        return new String[] {
            "-Djdapl.conf=" + conf,
            "-Dfault=" + fault,
            "-Dfault.library=" + entry.library().replaceFirst("\\.so.*", ""),
            "-cp",
            System.getProperty("java.class.path") + File.pathSeparator + directory
        };
    }

    @Override
    public Set<String> libraries() {
        return Set.of(LIBRARY);
    }

    @Override
    public InterfaceAdapter open(RegistryEntry entry) {
        Provider real = ServiceLoader.load(Provider.class).stream()
                .map(ServiceLoader.Provider::get)
                .filter(provider -> provider.libraries().contains(System.getProperty("fault.library")))
                .findFirst()
                .orElseThrow();
        return wrap(
                InterfaceAdapter.class,
                real.open(entry),
                new Fault(System.getProperty("fault").split(" ", -1)));
    }

    private static <T> T wrap(Class<T> type, T real, Fault fault) {
        return type.cast(
                Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, new Wrapper(real, fault)));
    }

    /** Wraps all that leads to an endpoint or takes one, since the real provider accepts only its own objects. */
    private record Wrapper(Object real, Fault fault) implements InvocationHandler {
        @Override
        public Object invoke(Object self, Method method, Object[] arguments) throws Throwable {
            Object[] realArguments = arguments == null
                    ? null
                    : Stream.of(arguments).map(this::unwrapped).toArray();
            return wrapped(fault.call(real, method, realArguments));
        }

        private Object wrapped(Object result) {
            if (result instanceof Optional<?> optional) {
                return optional.map(this::wrapped);
            }
            return Stream.of(
                            InterfaceAdapter.class,
                            ProtectionZone.class,
                            Endpoint.class,
                            EventDispatcher.class,
                            Event.class,
                            ConnectionRequest.class)
                    .filter(type -> type.isInstance(result))
                    .findFirst()
                    .<Object>map(type -> wrapAs(type, result))
                    .orElse(result);
        }

        private <T> T wrapAs(Class<T> type, Object result) {
            return wrap(type, type.cast(result), fault);
        }

        private Object unwrapped(Object argument) {
            if (argument instanceof EventHandler handler) {
                return (EventHandler) event -> handler.onEvent(wrapAs(Event.class, event));
            }
            if (argument instanceof EndpointOptions options) {
                return options.toBuilder()
                        .requestDispatcher((EventDispatcher) unwrapped(options.requestDispatcher()))
                        .receiveDispatcher((EventDispatcher) unwrapped(options.receiveDispatcher()))
                        .connectionDispatcher((EventDispatcher) unwrapped(options.connectionDispatcher()))
                        .build();
            }
            return argument instanceof Proxy && Proxy.getInvocationHandler(argument) instanceof Wrapper wrapper
                    ? wrapper.real()
                    : argument;
        }
    }

    private static final class Fault {
        private final String methodName;
        private final long offset;
        private long callsLeft;

        Fault(String[] words) {
            methodName = words[0];
            callsLeft = Long.parseLong(words[1]);
            offset = Long.parseLong(words[2]);
        }

        Object call(Object real, Method method, Object[] arguments) throws Throwable {
            if (!method.getName().equals(methodName) || --callsLeft > 0) {
                return invoke(real, method, arguments);
            }
            Endpoint endpoint = (Endpoint) real;
            LocalMemoryRegion memory = arguments[0] instanceof SegmentList segments
                    ? segments.region(0)
                    : (LocalMemoryRegion) arguments[0];
            long start = arguments[0] instanceof SegmentList segments ? segments.offset(0) : 0;
            if (methodName.equals("postRdmaRead")) {
                invoke(real, method, arguments);
                Waiting.until("the read completes", () -> endpoint.outstandingRequests() == 0);
                corrupt(memory, start);
                return null;
            }
            // The byte is changed in a copy, so that the sender's own data stays right.
            LocalMemoryRegion copy = endpoint.zone().allocate(memory.length());
            copy.put(0, memory, 0, memory.length());
            corrupt(copy, start);
            arguments[0] = arguments[0] instanceof SegmentList segments ? within(copy, segments) : copy;
            return invoke(real, method, arguments);
        }

        private static SegmentList within(LocalMemoryRegion region, SegmentList segments) {
            SegmentList moved = new SegmentList();
            for (int i = 0; i < segments.size(); i++) {
                moved.add(region, segments.offset(i), segments.length(i));
            }
            return moved;
        }

        private void corrupt(LocalMemoryRegion memory, long start) {
            long place = start + offset;
            if (place < memory.length()) {
                memory.putByte(place, (byte) (memory.getByte(place) ^ WRONG));
            }
        }

        private static Object invoke(Object real, Method method, Object[] arguments) throws Throwable {
            try {
                return method.invoke(real, arguments);
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        }
    }
}
