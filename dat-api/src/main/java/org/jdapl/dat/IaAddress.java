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
import org.jdapl.internal.value.Values;
import org.jspecify.annotations.Nullable;

/**
 * The address of an interface adapter: an IP address, or a fabric address of LID, queue pair number and GID. Immutable.
 * {@link #toString} gives a text that {@link #of(String)} reads back.
 */
public final class IaAddress {
    /** The size of the binary form, that of C's {@code DAT_SOCK_ADDR6}. */
    public static final int BYTES = 28;

    // Binary form: family (2, little-endian) | LID or port (2) | QPN or IPv4 address (4) | GID (16) | scope (4)
    private static final int LID = 2;
    private static final int QPN = 4;
    private static final int IPV4 = 4;
    private static final int GID = 8;
    private static final int SCOPE = 24;
    private static final byte AF_INET = 2;
    private static final byte AF_INET6 = 10;
    private static final int MAX_LID = 0xffff;
    private static final int MAX_QPN = 0xff_ffff;
    private static final String FABRIC_PREFIX = "ib:";
    private static final Pattern FABRIC_TEXT =
            Pattern.compile("(?i)ib:(\\d{1,5}):(\\d{1,8}):(\\p{XDigit}{32}):(\\p{XDigit}{8})");

    private final byte[] bytes;

    private IaAddress(byte[] bytes) {
        this.bytes = bytes;
    }

    /**
     * Reads a host name, which it looks up, an IPv4 address, or a fabric address in the form
     * {@code ib:LID:QPN:GID:SCOPE}: two decimal numbers, then 32 and 8 hexadecimal digits. Blanks and quotes around
     * the text are ignored. A port after the host is refused, because the qualifier is a separate argument.
     *
     * @throws DatException {@code INVALID_ADDRESS}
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
            for (InetAddress candidate : InetAddress.getAllByName(host)) {
                if (candidate instanceof Inet4Address) {
                    return of(candidate);
                }
            }
        } catch (UnknownHostException e) {
            throw new DatException(
                    ReturnType.INVALID_ADDRESS,
                    "the host " + Values.quoted(host) + " is unknown: " + e.getMessage(),
                    e);
        }
        throw invalid(Values.quoted(host) + " has no IPv4 address, and DAPL uses no IPv6");
    }

    /** Wraps an IPv4 address. DAPL uses no IPv6. */
    public static IaAddress of(InetAddress host) {
        if (!(host instanceof Inet4Address)) {
            throw invalid(host.getHostAddress() + " is not an IPv4 address, and DAPL uses no IPv6");
        }
        return ofIpv4(host.getAddress());
    }

    /**
     * Builds a fabric address.
     *
     * @param queuePair the number of the queue pair that takes the adapter's connection requests
     * @param gid 16 bytes; zeros if it is not known
     * @param scope the provider's four bytes, which C keeps in {@code sin6_scope_id}, read as a big-endian number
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

    /** Decodes what {@link #toBytes} or C's {@code dat_ia_query} gave. A port in an IP address is ignored. */
    public static IaAddress fromBytes(byte[] bytes) {
        if (bytes.length >= GID && bytes[0] == AF_INET && bytes[1] == 0) {
            return ofIpv4(Arrays.copyOfRange(bytes, IPV4, GID));
        }
        if (bytes.length >= BYTES && bytes[0] == AF_INET6 && bytes[1] == 0) {
            IaAddress raw = new IaAddress(bytes);
            return ofFabric(raw.lid(), raw.queuePair(), raw.gid(), raw.scope());
        }
        throw invalid("these " + bytes.length + " bytes hold neither an IPv4 nor a fabric address");
    }

    /** Returns the {@value #BYTES} bytes of the socket address that a C program would hold. */
    public byte[] toBytes() {
        return bytes.clone();
    }

    /** Tells whether this is a fabric address rather than an IP address. */
    public boolean isFabric() {
        return bytes[0] == AF_INET6;
    }

    /** Returns the host of an IP address. */
    public InetAddress host() {
        if (isFabric()) {
            throw invalid(this + " is a fabric address, not an IP address");
        }
        try {
            return InetAddress.getByAddress(Arrays.copyOfRange(bytes, IPV4, GID));
        } catch (UnknownHostException e) {
            throw new AssertionError("four bytes are always an address", e);
        }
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

    /** Returns the provider's four bytes of a fabric address. */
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
            return host().getHostAddress();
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
            throw invalid(Values.quoted(text) + " has a port, which is no part of an address; give "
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

    private static IaAddress ofIpv4(byte[] host) {
        return new IaAddress(
                ByteBuffer.allocate(BYTES).put(0, AF_INET).put(IPV4, host).array());
    }

    private static DatException invalid(String message) {
        return new DatException(ReturnType.INVALID_ADDRESS, message);
    }
}
