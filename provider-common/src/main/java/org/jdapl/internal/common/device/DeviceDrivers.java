package org.jdapl.internal.common.device;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.spi.RegistryEntry;
import org.jdapl.internal.value.BadValueException;
import org.jdapl.internal.value.DeviceAndPort;

/** Finds the device that a registry entry names. */
public final class DeviceDrivers {

    @GuardedBy("DeviceDrivers.class")
    private static List<DeviceDriver> drivers = List.of();

    private DeviceDrivers() {}

    /** Returns the device and port in field 7 of an entry. */
    public static DevicePort locate(RegistryEntry entry) {
        DeviceAndPort field;
        try {
            field = DeviceAndPort.parse(entry.adapterParameters());
        } catch (BadValueException e) {
            throw new DatException(
                    ReturnType.PROVIDER_NOT_FOUND, e.about("field 7") + "; the devices here are " + existing());
        }
        for (DeviceDriver driver : drivers()) {
            if (driver.claims(field.device())) {
                return new DevicePort(driver, field.device(), field.port());
            }
        }
        throw noSuchDevice(field.device());
    }

    /** Describes a missing device, with those that exist. */
    public static DatException noSuchDevice(String name) {
        return new DatException(
                ReturnType.PROVIDER_NOT_FOUND, "there is no device " + name + "; the devices here are " + existing());
    }

    /** Describes a missing port, with those that exist. */
    public static DatException noSuchPort(String name, int port, int ports) {
        return new DatException(
                ReturnType.PROVIDER_NOT_FOUND,
                "the device " + name + " has no port " + port + "; it has "
                        + (ports == 1 ? "only port 1" : "ports 1 to " + ports));
    }

    private static String existing() {
        List<String> names = drivers().stream()
                .flatMap(driver -> driver.deviceNames().stream())
                .toList();
        return names.isEmpty() ? "none" : String.join(", ", names);
    }

    /** Searches the class path only once, because a search takes a descriptor and some milliseconds. */
    private static synchronized List<DeviceDriver> drivers() {
        try {
            if (drivers.isEmpty()) {
                drivers = ServiceLoader.load(DeviceDriver.class, DeviceDriver.class.getClassLoader()).stream()
                        .map(ServiceLoader.Provider::get)
                        .sorted(Comparator.comparingInt(DeviceDriver::priority).reversed())
                        .toList();
            }
            return drivers;
        } catch (ServiceConfigurationError e) {
            throw new DatException(
                    ReturnType.PROVIDER_NOT_FOUND,
                    "cannot load jdapl's device drivers: " + Objects.requireNonNullElse(e.getCause(), e),
                    e);
        }
    }
}
