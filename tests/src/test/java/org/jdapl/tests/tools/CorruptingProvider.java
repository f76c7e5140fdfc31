package org.jdapl.tests.tools;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ServiceLoader;
import java.util.Set;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.SegmentList;
import org.jdapl.dat.spi.Provider;
import org.jdapl.dat.spi.RegistryEntry;
import org.jdapl.tests.support.Waiting;

/**
 * The mcm provider with a fault, for a client. The property {@code fault} is {@code METHOD CALL OFFSET}: from that call
 * of that method of an endpoint on, the byte at that offset of each transfer is wrong.
 */
public final class CorruptingProvider implements Provider {
    private static final String LIBRARY = "libdaplcorrupting";
    private static final byte WRONG = 0x10;

    /** Returns the flags for a JVM in which the default entry has a fault. */
    static String[] install(Path directory, String fault) throws IOException {
        Path services = Files.createDirectories(directory.resolve("META-INF/services"));
        Files.writeString(services.resolve(Provider.class.getName()), CorruptingProvider.class.getName());
        Path conf = Files.writeString(
                directory.resolve("dat.conf"),
                "ofa-v2-scif0-m u2.0 nonthreadsafe default " + LIBRARY + ".so.2 dapl.2.0 \"scif0 1\" \"\"\n");
        return new String[] {
            "-Djdapl.conf=" + conf,
            "-Dfault=" + fault,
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
        Provider mcm = ServiceLoader.load(Provider.class).stream()
                .map(ServiceLoader.Provider::get)
                .filter(provider -> provider.libraries().contains("libdaplomcm"))
                .findFirst()
                .orElseThrow();
        return wrap(
                InterfaceAdapter.class,
                mcm.open(entry),
                new Fault(System.getProperty("fault").split(" ", -1)));
    }

    private static <T> T wrap(Class<T> type, T real, Fault fault) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (self, method, arguments) -> {
                    Object result = fault.call(real, method, arguments);
                    if (result instanceof ProtectionZone zone) {
                        return wrap(ProtectionZone.class, zone, fault);
                    }
                    return result instanceof Endpoint endpoint ? wrap(Endpoint.class, endpoint, fault) : result;
                }));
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
            if (methodName.equals("postRdmaRead")) {
                invoke(real, method, arguments);
                Waiting.until(
                        "the read completes",
                        () -> endpoint.options().requestDispatcher().size() > 0);
                corrupt(memory);
                return null;
            }
            // The byte is changed in a copy, so that the sender's own data stays right.
            LocalMemoryRegion copy = endpoint.zone().allocate(memory.length());
            copy.put(0, memory, 0, memory.length());
            corrupt(copy);
            arguments[0] = arguments[0] instanceof SegmentList ? new SegmentList().add(copy, 0, copy.length()) : copy;
            return invoke(real, method, arguments);
        }

        private void corrupt(LocalMemoryRegion memory) {
            if (offset < memory.length()) {
                memory.putByte(offset, (byte) (memory.getByte(offset) ^ WRONG));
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
