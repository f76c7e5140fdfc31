package org.jdapl.internal.openib.port;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;

/**
 * Checks a file in {@code /dev/infiniband}, for which rdma-core often reports the error of another path that it tried.
 */
public final class DeviceNode {
    static final Path DIRECTORY = Path.of("/dev/infiniband");

    private DeviceNode() {}

    /** Returns what keeps this process from opening a node, if anything does. */
    static Optional<DatException> problem(Path node, String action) {
        if (!Files.exists(node)) {
            return Optional.of(new DatException(
                    ReturnType.PROVIDER_NOT_FOUND,
                    "cannot " + action + ": the kernel offers " + node
                            + ", but that file is missing here (for Docker, add '--device /dev/infiniband')"));
        }
        return Files.isReadable(node) && Files.isWritable(node)
                ? Optional.empty()
                : Optional.of(new DatException(
                        ReturnType.PRIVILEGES_VIOLATION,
                        "cannot " + action + ": this user may not read and write " + node));
    }

    /** Returns what keeps this process from using rdma_cm, if anything does. */
    public static Optional<DatException> problemWithRdmaCm() {
        Path node = DIRECTORY.resolve("rdma_cm");
        if (!Files.exists(node) && !Files.exists(Path.of("/sys/class/misc/rdma_cm"))) {
            return Optional.of(new DatException(
                    ReturnType.PROVIDER_NOT_FOUND,
                    "cannot use rdma_cm: the kernel does not offer " + node
                            + "; load its module with 'modprobe rdma_ucm',"
                            + " or use an scm entry, which does not need rdma_cm"));
        }
        return problem(node, "use rdma_cm");
    }
}
