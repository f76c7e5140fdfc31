package org.jdapl.registry;

import java.lang.reflect.Proxy;
import java.util.OptionalInt;
import java.util.Set;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.DatException;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.spi.Provider;
import org.jdapl.dat.spi.RegistryEntry;

/** Has one device. Its adapters do nothing but give, as their name, the line that opened them. */
public final class FakeProvider implements Provider {
    @Override
    public Set<String> libraries() {
        return Set.of("libfake", "libother");
    }

    @Override
    public InterfaceAdapter open(RegistryEntry entry) {
        return switch (entry.adapterParameters()) {
            case "dev0 1" ->
                (InterfaceAdapter) Proxy.newProxyInstance(
                        getClass().getClassLoader(),
                        new Class<?>[] {InterfaceAdapter.class},
                        (proxy, method, arguments) -> entry.source());
            case "unlinkable" -> throw new UnsatisfiedLinkError("no libfakeverbs");
            case "starved" -> throw new DatException(ReturnType.INSUFFICIENT_RESOURCES, "no memory");
            case "buggy" -> throw new IllegalStateException("a bug");
            default -> throw new DatException(ReturnType.PROVIDER_NOT_FOUND, "no such device; there is dev0");
        };
    }

    /** Field 8 is the device's NUMA distance, or {@code none}, or {@code host} for one that reaches no other. */
    @Override
    public AdapterAttributes query(RegistryEntry entry) {
        String place = entry.platformParameters();
        if (place.isEmpty()) {
            throw new DatException(ReturnType.PROVIDER_NOT_FOUND, "no such device; there is dev0");
        }
        return (AdapterAttributes) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {AdapterAttributes.class},
                (proxy, method, arguments) -> method.getName().equals("supports")
                        ? (Object) !place.equals("host")
                        : place.matches("\\d+") ? OptionalInt.of(Integer.parseInt(place)) : OptionalInt.empty());
    }
}
