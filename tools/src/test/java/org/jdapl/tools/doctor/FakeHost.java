package org.jdapl.tools.doctor;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A host's files in a temporary directory. The host starts with the libraries and rdma_cm, no device, and no memory
 * limit.
 */
public final class FakeHost extends HostInfo implements AutoCloseable {
    static final String LINK_LOCAL = "fe80:0000:0000:0000:0202:c9ff:fe00:0001";
    static final String IPV4 = "0000:0000:0000:0000:0000:ffff:c000:0201";

    final Set<String> forbidden = new HashSet<>();
    boolean gidChosen = true;
    boolean hasIpv6 = true;
    final Map<String, List<String>> addresses = new HashMap<>();

    private final Path root;
    private int nodes;

    public FakeHost() throws IOException {
        this(Files.createTempDirectory("machine"));
    }

    private FakeHost(Path root) {
        super(root);
        this.root = root;
        write("etc/ld.so.cache", "cache\0/opt/rdma/libibverbs.so.1\0/opt/rdma/librdmacm.so.1\0");
        write("opt/rdma/libibverbs.so.1", "ELF");
        write("opt/rdma/librdmacm.so.1", "ELF");
        write("etc/libibverbs.d/mlx5.driver", "driver mlx5");
        write("dev/infiniband/rdma_cm", "");
        write("proc/sys/kernel/hostname", "node1");
        limit("unlimited");
    }

    /** Adds mlx5_0, whose port 1 (ib0) has no cable and whose port 2 (ib1) is active. */
    public FakeHost infiniBand() {
        device("mlx5_0", "1: CA");
        for (int number = 1; number <= 2; number++) {
            String port = port("mlx5_0", number, "InfiniBand");
            write(port + "gids/0", LINK_LOCAL);
            write(port + "gids/1", "fe80:0000:0000:0000:0000:0000:0000:0000");
            write("sys/class/infiniband/mlx5_0/device/net/ib" + (number - 1) + "/dev_port", "" + (number - 1));
        }
        return state("mlx5_0", 1, "1: DOWN", "2: Polling");
    }

    /** Adds mlx5_1 on eth2, with GIDs of both versions, and one for a VLAN after a gap. */
    public FakeHost roce() {
        device("mlx5_1", "1: CA");
        port("mlx5_1", 1, "Ethernet");
        write("sys/class/infiniband/mlx5_1/device/net/representor0/dev_port", "0");
        gid(0, LINK_LOCAL, "IB/RoCE v1", "eth2");
        gid(1, LINK_LOCAL, "RoCE v2", "eth2");
        gid(2, IPV4, "IB/RoCE v1", "eth2");
        gid(3, IPV4, "RoCE v2", "eth2");
        gid(10, "0000:0000:0000:0000:0000:ffff:c633:6401", "RoCE v2", "eth2.7");
        return clearGids(4);
    }

    /** Adds cxgb4_0 on eth4. */
    public FakeHost iwarp() {
        device("cxgb4_0", "4: RNIC");
        port("cxgb4_0", 1, "Ethernet");
        return write("sys/class/infiniband/cxgb4_0/device/net/eth4/dev_port", "0");
    }

    /** Adds a device that has no reliable connections. */
    public FakeHost efa() {
        device("efa_0", "7: unspecified");
        port("efa_0", 1, "Unknown");
        return this;
    }

    @Override
    protected boolean hasChosenGid() {
        return gidChosen;
    }

    @Override
    protected Optional<String> whyNoIpv6() {
        return hasIpv6 ? Optional.empty() : Optional.of("IPv6 is off");
    }

    FakeHost clearGids(int... indexes) {
        for (int index : indexes) {
            write("sys/class/infiniband/mlx5_1/ports/1/gids/" + index, "0000:".repeat(7) + "0000");
        }
        return this;
    }

    FakeHost state(String device, int port, String state, String physical) {
        String directory = "sys/class/infiniband/" + device + "/ports/" + port;
        return write(directory + "/state", state).write(directory + "/phys_state", physical);
    }

    FakeHost limit(String bytes) {
        return write("proc/self/limits", "Max locked memory         " + bytes + "     unlimited     bytes");
    }

    public FakeHost write(String path, String text) {
        try {
            Files.createDirectories(file(path).getParent());
            Files.writeString(file(path), text + "\n");
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Path file(String path) {
        return root.resolve(path);
    }

    void delete(String path) {
        try (Stream<Path> files = Files.walk(file(path))) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A file's mode would not stop tests that run as root. */
    @Override
    protected void open(String node) throws IOException {
        if (forbidden.contains(node)) {
            throw new AccessDeniedException(node);
        }
        super.open(node);
    }

    @Override
    protected List<String> addressesOf(String name) {
        return addresses.getOrDefault(name, List.of());
    }

    @Override
    public void close() {
        delete("");
    }

    private void device(String name, String type) {
        String node = "uverbs" + nodes++;
        write("sys/class/infiniband/" + name + "/node_type", type);
        write("sys/class/infiniband_verbs/" + node + "/ibdev", name);
        write("dev/infiniband/" + node, "");
    }

    private String port(String device, int number, String layer) {
        String port = "sys/class/infiniband/" + device + "/ports/" + number + "/";
        write(port + "link_layer", layer).write(port + "rate", "100 Gb/sec (4X EDR)");
        state(device, number, "4: ACTIVE", "5: LinkUp");
        return port;
    }

    private void gid(int index, String gid, String type, String owner) {
        String port = "sys/class/infiniband/mlx5_1/ports/1/";
        write(port + "gids/" + index, gid);
        write(port + "gid_attrs/types/" + index, type).write(port + "gid_attrs/ndevs/" + index, owner);
    }
}
