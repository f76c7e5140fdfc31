package org.jdapl.internal.openib;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.DeviceContext;
import org.jdapl.internal.common.device.DeviceDriver;
import org.jdapl.internal.common.device.DeviceDrivers;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.openib.ffi.LibIbverbs;
import org.jdapl.internal.openib.ffi.VerbsLibrary;
import org.jdapl.internal.openib.port.VerbsContext;

/** Opens the devices that libibverbs lists. It is asked last, and so claims every name. */
public final class VerbsDriver implements DeviceDriver {
    private static final Path KERNEL_DEVICES = Path.of("/sys/class/infiniband");

    @Override
    public int priority() {
        return 0;
    }

    @Override
    public boolean claims(String name) {
        return true;
    }

    @Override
    public List<String> deviceNames() {
        try {
            return withDevices(devices -> List.copyOf(devices.keySet()));
        } catch (DatException noLibrary) {
            return List.of();
        }
    }

    @Override
    public Device open(String name, int port, DeviceContext context) {
        return new VerbsDevice(name, port, context);
    }

    @Override
    public DeviceAttributes describe(String name, int port, Settings settings) {
        try (VerbsContext open = new VerbsContext(name, port, settings)) {
            return open.attributes;
        }
    }

    /** Returns the kernel's directory for a device. */
    public static Path kernelDirectory(String name) {
        return KERNEL_DEVICES.resolve(name);
    }

    /** Returns a new {@code ibv_context}. */
    public static long openContext(String name) {
        return withDevices(devices -> {
            Long device = devices.get(name);
            if (device == null) {
                throw missing(name);
            }
            long context = VerbsLibrary.library().ibv_open_device(device);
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
        LibIbverbs verbs = VerbsLibrary.library();
        int[] count = {0};
        // Null means a kernel without RDMA, which has no devices.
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
