package org.jdapl.tools.doctor;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.value.IpAddresses;
import org.jdapl.tools.doctor.RdmaDevice.Gid;
import org.jdapl.tools.doctor.RdmaDevice.Kind;
import org.jdapl.tools.doctor.RdmaDevice.Port;

/** Reads a host's RDMA configuration from its files. No library is loaded, and an unreadable file counts as empty. */
public class HostInfo {
    private static final String DEVICES = "/sys/class/infiniband/";
    private static final String VERBS = "/sys/class/infiniband_verbs/";
    private static final List<String> LIBRARY_DIRECTORIES = List.of(
            "/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu", "/usr/lib64", "/usr/lib", "/usr/local/lib");
    private static final Pattern MEMLOCK = Pattern.compile("Max locked memory +(\\d{1,18}) ");
    private static final Pattern CAPABILITIES = Pattern.compile("CapEff:\\s+(\\p{XDigit}{1,16})");
    private static final Pattern DESCRIPTORS = Pattern.compile("Max open files +(\\w+) ");
    private static final long CAP_DAC_OVERRIDE = 1L << 1;
    private static final long CAP_IPC_LOCK = 1L << 14;
    private static final int USABLE_GID_SLOTS = 256;

    private final Path root;

    /** Reads this host's files. */
    public HostInfo() {
        this(Path.of("/"));
    }

    /** Reads a directory tree that is laid out like a host's root. */
    protected HostInfo(Path root) {
        this.root = root;
    }

    /** Returns the devices, by name. */
    public List<RdmaDevice> devices() {
        return list(DEVICES).stream().map(this::device).toList();
    }

    /** Opens and closes a device file. Only an actual open takes a container's rules into account. */
    protected void open(String node) throws IOException {
        FileChannel.open(at(node), StandardOpenOption.READ, StandardOpenOption.WRITE)
                .close();
    }

    /** Tells whether this process may open a file only because it is exempt from permissions, as root is. */
    boolean opensByPrivilege(String node) throws IOException {
        return holds(CAP_DAC_OVERRIDE)
                && !Files.getPosixFilePermissions(at(node))
                        .containsAll(Set.of(PosixFilePermission.OTHERS_READ, PosixFilePermission.OTHERS_WRITE));
    }

    /** An interface that has never been up has no address, and Java does not list it. */
    boolean isLoopbackUp() {
        try {
            NetworkInterface loopback = NetworkInterface.getByName("lo");
            return loopback != null && loopback.isUp();
        } catch (SocketException noInterfaces) {
            return false;
        }
    }

    String descriptorLimit() {
        Matcher limit = DESCRIPTORS.matcher(read("/proc/self/limits"));
        return limit.find() ? limit.group(1) : "unknown";
    }

    /** Returns the IP addresses of a network interface, as text. Only a link-local IPv6 address has a zone. */
    protected List<String> addressesOf(String name) {
        try {
            return Stream.ofNullable(NetworkInterface.getByName(name))
                    .flatMap(NetworkInterface::inetAddresses)
                    .map(IpAddresses::text)
                    .toList();
        } catch (SocketException unknown) {
            return List.of();
        }
    }

    /** Says why IPv6 cannot be used, or returns nothing if it can. */
    protected Optional<String> whyNoIpv6() {
        return IpAddresses.whyNoIpv6();
    }

    /** Tells whether a setting takes the choice of a GID from the library. */
    protected boolean hasChosenGid() {
        return Stream.of(Setting.JDAPL_GID_INDEX, Setting.JDAPL_GID_INTERFACE)
                .anyMatch(setting -> Settings.current().text(setting).isPresent());
    }

    boolean has(String path) {
        return Files.exists(at(path));
    }

    String hostName() {
        return read("/proc/sys/kernel/hostname");
    }

    /** Returns where a library is, looking where the loader and JNR-FFI do. */
    Optional<String> library(String file) {
        // The JVM puts LD_LIBRARY_PATH into this property.
        Stream<String> path =
                Pattern.compile(File.pathSeparator).splitAsStream(System.getProperty("java.library.path", ""));
        // Every format of the cache holds whole paths between NULs.
        Stream<String> cached = Pattern.compile("\0")
                .splitAsStream(read("/etc/ld.so.cache"))
                .filter(text -> text.startsWith("/") && text.endsWith("/" + file));
        return Stream.of(
                        path.map(directory -> directory + "/" + file),
                        cached,
                        LIBRARY_DIRECTORIES.stream().map(directory -> directory + "/" + file))
                .flatMap(Function.identity())
                .filter(candidate -> new File(root.toFile(), candidate).length() > 0)
                .findFirst();
    }

    /** Tells whether any driver has announced itself to libibverbs. */
    boolean hasVerbsDrivers() {
        return !list("/etc/libibverbs.d").isEmpty()
                || !list("/usr/local/etc/libibverbs.d").isEmpty();
    }

    /** Returns the limit on locked memory in bytes, if there is one. */
    OptionalLong lockedMemoryLimit() {
        Matcher limit = MEMLOCK.matcher(read("/proc/self/limits"));
        return limit.find() ? OptionalLong.of(Long.parseLong(limit.group(1))) : OptionalLong.empty();
    }

    /** CAP_IPC_LOCK lifts the limit on locked memory, but only outside a user namespace. */
    boolean mayIgnoreLimit() {
        return holds(CAP_IPC_LOCK) && read("/proc/self/uid_map").matches("|0 +0 +4294967295");
    }

    private boolean holds(long capability) {
        Matcher held = CAPABILITIES.matcher(read("/proc/self/status"));
        return held.find() && (HexFormat.fromHexDigitsToLong(held.group(1)) & capability) != 0;
    }

    private RdmaDevice device(String name) {
        Kind kind =
                switch (label(DEVICES + name + "/node_type")) {
                    case "CA" -> Kind.CHANNEL_ADAPTER;
                    case "RNIC" -> Kind.IWARP;
                    default -> Kind.OTHER;
                };
        String node = list(VERBS).stream()
                .filter(verbs -> read(VERBS + verbs + "/ibdev").equals(name))
                .map(verbs -> "/dev/infiniband/" + verbs)
                .findFirst()
                .orElse(null);
        List<Integer> numbers = numbersIn(DEVICES + name + "/ports");
        return new RdmaDevice(
                name,
                kind,
                node,
                numbers.stream()
                        .map(number -> port(DEVICES + name, number, numbers.size() == 1))
                        .toList());
    }

    private Port port(String device, int number, boolean onlyPort) {
        String port = device + "/ports/" + number;
        List<Gid> gids = numbersIn(port + "/gids").stream()
                .filter(index -> index < USABLE_GID_SLOTS)
                .flatMap(index -> gid(port, index).stream())
                .toList();
        Set<String> interfaces = new TreeSet<>();
        gids.forEach(gid -> interfaces.add(gid.networkInterface()));
        // A software device names its interface even while it has no GID.
        interfaces.add(read(device + "/parent"));
        // The one GID of iWARP is a MAC address, and so is not among those in use.
        interfaces.add(read(port + "/gid_attrs/ndevs/0"));
        interfaces.remove("");
        if (interfaces.isEmpty()) {
            for (String name : list(device + "/device/net")) {
                if (onlyPort
                        || read(device + "/device/net/" + name + "/dev_port").equals(String.valueOf(number - 1))) {
                    interfaces.add(name);
                }
            }
        }
        return new Port(
                number,
                read(port + "/link_layer").equals("Ethernet"),
                label(port + "/state"),
                label(port + "/phys_state"),
                read(port + "/rate"),
                gids,
                List.copyOf(interfaces));
    }

    private Optional<Gid> gid(String port, int index) {
        String digits = read(port + "/gids/" + index).replace(":", "");
        // An unused InfiniBand slot still has the subnet's prefix.
        if (!digits.matches("\\p{XDigit}{32}") || digits.endsWith("0".repeat(16))) {
            return Optional.empty();
        }
        try {
            InetAddress address = InetAddress.getByAddress(HexFormat.of().parseHex(digits));
            return Optional.of(new Gid(
                    index,
                    address,
                    read(port + "/gid_attrs/types/" + index),
                    read(port + "/gid_attrs/ndevs/" + index)));
        } catch (UnknownHostException e) {
            throw new AssertionError("any sixteen bytes are an address", e);
        }
    }

    /** Reads a file such as {@code 4: ACTIVE}, and returns the part after the number. */
    private String label(String path) {
        return read(path).replaceFirst("^\\d+: ", "");
    }

    private List<Integer> numbersIn(String directory) {
        return list(directory).stream()
                .filter(name -> name.matches("\\d{1,9}"))
                .map(Integer::valueOf)
                .sorted()
                .toList();
    }

    private List<String> list(String directory) {
        try (Stream<Path> files = Files.list(at(directory))) {
            return files.map(file -> file.getFileName().toString()).sorted().toList();
        } catch (IOException absent) {
            return List.of();
        }
    }

    private String read(String path) {
        try {
            return Files.readString(at(path), StandardCharsets.ISO_8859_1).strip();
        } catch (IOException absent) {
            return "";
        }
    }

    private Path at(String path) {
        return root.resolve(path.substring(1));
    }
}
