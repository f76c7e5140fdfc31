package org.jdapl.internal.openib.port;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.device.DeviceDrivers;
import org.jdapl.internal.common.io.EventFd;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.openib.ffi.LibIbverbs;
import org.jdapl.internal.openib.ffi.VerbsLibrary;

/** Finds the devices that libibverbs lists, and opens them by name. */
public final class DeviceList {
    private static final Path KERNEL_DEVICES = Path.of("/sys/class/infiniband");
    private static final int DESCRIPTORS_TO_LIST = 4;

    private DeviceList() {}

    /** Returns the names of the devices. The list is empty if libibverbs is not installed. */
    public static List<String> names() {
        try {
            return withDevices(devices -> List.copyOf(devices.keySet()));
        } catch (DatException failure) {
            if (failure.type() == ReturnType.INSUFFICIENT_RESOURCES) {
                throw failure;
            }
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
            // A shortage must not pass for an answer, which the caller may keep.
            requireDescriptors(1);
            return "";
        }
    }

    /** Throws unless this process can open so many more descriptors. */
    public static void requireDescriptors(int count) {
        try (Rollback probes = new Rollback()) {
            for (int i = 0; i < count; i++) {
                probes.add(new EventFd()::close);
            }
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
                DatException failure = Errno.failure(errno, "open the device " + name);
                if (errno == Errno.EAGAIN) {
                    throw new DatException(
                            failure.type(),
                            failure.getMessage() + RdmaCgroup.of(name).remarkOnHandles());
                }
                throw nodeOf(name)
                        .flatMap(node -> DeviceNode.problem(node, "open the device " + name))
                        .orElse(failure);
            }
            return context;
        });
    }

    private static DatException missing(String name) {
        DatException missing = DeviceDrivers.noSuchDevice(name);
        if (!name.matches("[\\w-]+") || !Files.exists(kernelDirectory(name))) {
            return missing;
        }
        String problem = "the kernel has the device " + name + ", but ";
        Optional<Path> node = nodeOf(name);
        if (node.isEmpty()) {
            return new DatException(
                    ReturnType.PROVIDER_NOT_FOUND,
                    problem + "does not expose it to user space;"
                            + " load the kernel module for that with 'modprobe ib_uverbs'");
        }
        return DeviceNode.problem(node.get(), "open the device " + name)
                .orElseGet(() -> new DatException(
                        ReturnType.PROVIDER_NOT_FOUND,
                        problem + "libibverbs has loaded no driver for it; its drivers come in the package"
                                + " ibverbs-providers (Debian, Ubuntu) or libibverbs (Red Hat, SUSE)"));
    }

    /** Returns the file through which the kernel offers a device to programs. */
    private static Optional<Path> nodeOf(String name) {
        return list(Path.of("/sys/class/infiniband_verbs"))
                .filter(each -> attribute(each.resolve("ibdev")).equals(name))
                .map(each -> DeviceNode.DIRECTORY.resolve(each.getFileName()))
                .findFirst();
    }

    /** Returns the entries of a directory of sysfs, which need not exist. */
    static Stream<Path> list(Path directory) {
        File[] entries = directory.toFile().listFiles();
        if (entries == null) {
            requireDescriptors(1);
            return Stream.empty();
        }
        return Stream.of(entries).map(File::toPath);
    }

    private static <T> T withDevices(Function<Map<String, Long>, T> action) {
        LibIbverbs verbs = VerbsLibrary.get();
        // Short of descriptors, the library reports no devices, and may never again try to load their drivers.
        requireDescriptors(DESCRIPTORS_TO_LIST);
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
