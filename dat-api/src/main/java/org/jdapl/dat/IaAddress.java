package org.jdapl.dat;

import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jdapl.internal.value.BadValueException;
import org.jdapl.internal.value.HostPort;
import org.jdapl.internal.value.IpAddresses;
import org.jdapl.internal.value.Values;
import org.jspecify.annotations.Nullable;

/**
 * The immutable address of an interface adapter (IA). {@link #toString} returns a text that {@link #of(String)} can
 * parse, so you can give an address to a peer as a string.
 *
 * <p>An address is either an IP address (IPv4 or IPv6) or a <em>fabric address</em>. A fabric address uses InfiniBand's
 * addressing: the local identifier (LID) and the global identifier (GID) of a port, and a queue pair number (QPN),
 * which identifies a queue on that port. An accessor for one kind of address throws {@code INVALID_ADDRESS} on the
 * other kind.
 */
public final class IaAddress {
    /** The size of the binary form in bytes, which is the size of C's {@code DAT_SOCK_ADDR6}. */
    public static final int BYTES = 28;

    // Binary form: family (2, little-endian) | LID or port (2) | QPN, IPv4 address or IPV6_MARK (4)
    // | GID or IPv6 address (16) | scope (4; little-endian for IPv6, as the kernel reads it)
    private static final int LID = 2;
    private static final int QPN = 4;
    private static final int IPV4 = 4;
    private static final int GID = 8;
    private static final int SCOPE = 24;
    private static final byte AF_INET = 2;
    private static final byte AF_INET6 = 10;
    private static final int MAX_LID = 0xffff;
    private static final int MAX_QPN = 0xff_ffff;

    /**
     * Tells an IPv6 address from a fabric address, which C gives the same family. No queue pair has this number, and in
     * {@code sin6_flowinfo} it is the IP version, which the kernel masks out.
     */
    private static final int IPV6_MARK = 0x6000_0000;

    private static final String FABRIC_PREFIX = "ib:";
    private static final Pattern FABRIC_TEXT =
            Pattern.compile("(?i)ib:(\\d{1,5}):(\\d{1,8}):(\\p{XDigit}{32}):(\\p{XDigit}{8})");

    private final byte[] bytes;

    private IaAddress(byte[] bytes) {
        this.bytes = bytes;
    }

    /**
     * Parses an IP address or a fabric address, or looks up a host name. Whitespace and quotes around the text are
     * ignored. Do not append a port: the connection qualifier is a separate argument of {@link Endpoint#connect}.
     *
     * <p>A fabric address has the form {@code ib:LID:QPN:GID:SCOPE}. LID and QPN are decimal numbers, GID has 32
     * hexadecimal digits, and SCOPE has 8.
     *
     * <p>An IPv6 address may be in brackets. A link-local IPv6 address names its interface, as in {@code fe80::1%eth0}.
     * If a host name has both IPv4 and IPv6 addresses, the IPv4 address is used, unless this host has a route only to
     * the IPv6 address.
     *
     * @throws DatException {@code INVALID_ADDRESS} if the text is malformed, has a port, or names an unknown host
     */
    public static IaAddress of(String text) {
        String host = hostIn(text);
        if (host.regionMatches(true, 0, FABRIC_PREFIX, 0, FABRIC_PREFIX.length())) {
            Matcher parts = FABRIC_TEXT.matcher(host);
            if (!parts.matches()) {
                throw invalid(Values.quoted(host) + " is not of the form ib:LID:QPN:GID:SCOPE");
            }
            return ofFabric(
                    Integer.parseInt(parts.group(1)),
                    Integer.parseInt(parts.group(2)),
                    HexFormat.of().parseHex(parts.group(3)),
                    HexFormat.fromHexDigits(parts.group(4)));
        }
        // The JDK would read 7000 as 0.0.27.88.
        if (host.matches("0*[1-9]\\d{0,6}")) {
            throw invalid(Values.quoted(host) + " is a number, not a host's name or address");
        }
        try {
            return of(IpAddresses.resolve(host));
        } catch (UnknownHostException e) {
            throw new DatException(
                    ReturnType.INVALID_ADDRESS,
                    "the host " + Values.quoted(host) + " is unknown: " + e.getMessage(),
                    e);
        }
    }

    /**
     * Converts an IP address. An IPv4-mapped IPv6 address becomes an IPv4 address. The scope (the network interface) is
     * kept only for a link-local address.
     */
    public static IaAddress of(InetAddress host) {
        return ofIp(host.getAddress(), IpAddresses.scopeOf(host));
    }

    /**
     * Builds a fabric address.
     *
     * @param queuePair the number of the queue pair that receives the adapter's connection requests
     * @param gid 16 bytes, which are all zero if the GID is not known
     * @param scope four bytes whose meaning the provider defines, as a big-endian number. C keeps them in
     *     {@code sin6_scope_id}
     */
    public static IaAddress ofFabric(int lid, int queuePair, byte[] gid, int scope) {
        if (lid < 0 || lid > MAX_LID || queuePair < 0 || queuePair > MAX_QPN || gid.length != SCOPE - GID) {
            throw invalid("a fabric address has a 16-bit LID, a 24-bit queue pair number and a GID of 16 bytes, not "
                    + lid + ", " + queuePair + " and " + gid.length + " bytes");
        }
        return new IaAddress(ByteBuffer.allocate(BYTES)
                .put(0, AF_INET6)
                .putShort(LID, (short) lid)
                .putInt(QPN, queuePair)
                .put(GID, gid)
                .putInt(SCOPE, scope)
                .array());
    }

    /**
     * Decodes an address from {@link #toBytes} or from C's {@code dat_ia_query}. The port of an IP socket address is
     * ignored.
     */
    public static IaAddress fromBytes(byte[] bytes) {
        if (bytes.length >= GID && bytes[0] == AF_INET && bytes[1] == 0) {
            return ofIp(Arrays.copyOfRange(bytes, IPV4, GID), 0);
        }
        if (bytes.length >= BYTES && bytes[0] == AF_INET6 && bytes[1] == 0) {
            IaAddress raw = new IaAddress(bytes);
            return raw.isFabric() ? ofFabric(raw.lid(), raw.queuePair(), raw.gid(), raw.scope()) : of(raw.host());
        }
        throw invalid(
                "cannot decode an address: the " + bytes.length + " bytes hold neither an IP nor a fabric address");
    }

    /**
     * Returns the {@value #BYTES} bytes of the socket address that a C program would use. C stores a fabric address in
     * a {@code sockaddr_in6}, so an IPv6 address is marked with a {@code sin6_flowinfo} of {@code 0x60000000}.
     * {@link #fromBytes} reads a {@code sockaddr_in6} without that mark as a fabric address.
     */
    public byte[] toBytes() {
        return bytes.clone();
    }

    /** Tells whether this is a fabric address rather than an IP address. */
    public boolean isFabric() {
        return bytes[0] == AF_INET6 && ByteBuffer.wrap(bytes).getInt(QPN) != IPV6_MARK;
    }

    /** Returns the host of an IP address, with its scope if it is a link-local IPv6 address. */
    public InetAddress host() {
        if (isFabric()) {
            throw invalid(this + " is a fabric address, not an IP address");
        }
        if (bytes[0] == AF_INET) {
            return IpAddresses.of(Arrays.copyOfRange(bytes, IPV4, GID), 0);
        }
        return IpAddresses.of(
                Arrays.copyOfRange(bytes, GID, SCOPE),
                Integer.reverseBytes(ByteBuffer.wrap(bytes).getInt(SCOPE)));
    }

    /** Returns the LID of a fabric address. */
    public int lid() {
        return Short.toUnsignedInt(fabric().getShort(LID));
    }

    /** Returns the queue pair number of a fabric address. */
    public int queuePair() {
        return fabric().getInt(QPN);
    }

    /** Returns a copy of the GID of a fabric address. */
    public byte[] gid() {
        return Arrays.copyOfRange(fabric().array(), GID, SCOPE);
    }

    /** Returns the last four bytes of a fabric address, whose meaning the provider defines. */
    public int scope() {
        return fabric().getInt(SCOPE);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof IaAddress that && Arrays.equals(bytes, that.bytes);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bytes);
    }

    @Override
    public String toString() {
        if (!isFabric()) {
            return IpAddresses.text(host());
        }
        HexFormat hex = HexFormat.of();
        return FABRIC_PREFIX + lid() + ":" + queuePair() + ":" + hex.formatHex(gid()) + ":" + hex.toHexDigits(scope());
    }

    private static String hostIn(String text) {
        if (Values.text(text).isEmpty()) {
            throw invalid("the address is empty");
        }
        HostPort address;
        try {
            address = HostPort.parse(text);
        } catch (BadValueException e) {
            throw invalid(e.about("the address"));
        }
        if (address.port().isPresent()) {
            throw invalid(Values.quoted(text) + " has a port, but an adapter address cannot have one; give "
                    + Values.quoted(address.host()) + " as the address, and the connection qualifier separately");
        }
        return address.host();
    }

    private ByteBuffer fabric() {
        if (!isFabric()) {
            throw invalid(this + " is an IP address, not a fabric address");
        }
        return ByteBuffer.wrap(bytes);
    }

    private static IaAddress ofIp(byte[] address, int scope) {
        InetAddress host = IpAddresses.of(address, scope);
        ByteBuffer bytes = ByteBuffer.allocate(BYTES);
        if (host instanceof Inet4Address) {
            bytes.put(0, AF_INET).put(IPV4, host.getAddress());
        } else {
            bytes.put(0, AF_INET6)
                    .putInt(QPN, IPV6_MARK)
                    .put(GID, host.getAddress())
                    .putInt(SCOPE, Integer.reverseBytes(IpAddresses.scopeOf(host)));
        }
        return new IaAddress(bytes.array());
    }

    private static DatException invalid(String message) {
        return new DatException(ReturnType.INVALID_ADDRESS, message);
    }
}
