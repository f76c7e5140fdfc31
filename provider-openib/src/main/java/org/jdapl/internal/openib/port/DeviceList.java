package org.jdapl.internal.openib.port;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.device.DeviceDrivers;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.openib.ffi.LibIbverbs;
import org.jdapl.internal.openib.ffi.VerbsLibrary;

/** Finds the devices that libibverbs lists, and opens them by name. */
public final class DeviceList {
    private static final Path KERNEL_DEVICES = Path.of("/sys/class/infiniband");

    private DeviceList() {}

    /** Returns the names of the devices. The list is empty if libibverbs is not installed. */
    public static List<String> names() {
        try {
            return withDevices(devices -> List.copyOf(devices.keySet()));
        } catch (DatException noLibrary) {
            return List.of();
        }
    }

    /** Returns the sysfs directory of a device. */
    static Path kernelDirectory(String name) {
        return KERNEL_DEVICES.resolve(name);
    }

    /** Returns the value in a file of sysfs, or an empty string if the kernel has none. */
    static String attribute(Path file) {
        try {
            return Files.readString(file).strip();
        } catch (IOException absent) {
            return "";
        }
    }

    /** Returns a new {@code ibv_context}. */
    static long openContext(String name) {
        return withDevices(devices -> {
            Long device = devices.get(name);
            if (device == null) {
                throw missing(name);
            }
            long context = VerbsLibrary.get().ibv_open_device(device);
            if (context == 0) {
                int errno = Errno.last();
                DatException failure = VerbsLibrary.failure(errno, "open the device " + name);
                throw errno == Errno.EACCES || errno == Errno.EPERM || errno == Errno.ENOENT
                        ? new DatException(
                                ReturnType.PRIVILEGES_VIOLATION,
                                "cannot open the device " + name
                                        + ": this user needs to read and write /dev/infiniband/uverbs*"
                                        + " (for Docker, add '--device /dev/infiniband')")
                        : failure;
            }
            return context;
        });
    }

    private static DatException missing(String name) {
        DatException missing = DeviceDrivers.noSuchDevice(name);
        if (!name.matches("[\\w-]+") || !Files.exists(kernelDirectory(name))) {
            return missing;
        }
        return new DatException(
                ReturnType.PROVIDER_NOT_FOUND,
                "the kernel has the device " + name
                        + ", but libibverbs cannot use it: install its driver (ibverbs-providers), load the"
                        + " module ib_uverbs, and see that /dev/infiniband is there (for Docker, add '--device /dev/infiniband')");
    }

    private static <T> T withDevices(Function<Map<String, Long>, T> action) {
        LibIbverbs verbs = VerbsLibrary.get();
        int[] count = {0};
        // The list is null if the kernel has no RDMA support.
        long list = verbs.ibv_get_device_list(count);
        try {
            Map<String, Long> devices = new LinkedHashMap<>();
            for (int i = 0; list != 0 && i < count[0]; i++) {
                long device = RawMemory.getLong(list + (long) Long.BYTES * i);
                devices.put(verbs.ibv_get_device_name(device), device);
            }
            return action.apply(devices);
        } finally {
            if (list != 0) {
                verbs.ibv_free_device_list(list);
            }
        }
    }
}
