package org.jdapl.messaging;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.value.BadValueException;
import org.jdapl.internal.value.HostPort;
import org.jdapl.internal.value.Values;
import org.jspecify.annotations.Nullable;

/**
 * The address at which a {@link Messenger} can be reached. A contact is immutable, and has one of two forms.
 *
 * <p>A host and a port, such as {@code node1:7000} or {@code [2001:db8::1]:7000}, name whichever messenger
 * {@linkplain Messenger#listen listens} there. This form stays valid when the messenger restarts.
 *
 * <p>A URI that starts with {@code ud://} names one open messenger, and differs each time that a messenger opens. Get
 * the URI from {@link Messenger#contact}, and pass it to the peer unchanged. You do not need to interpret it. Its form
 * is {@code ud://QPN.LID.PORT} in decimal: the queue pair number of the messenger's unreliable datagram (UD) endpoint,
 * the local identifier of the device's port, and the number of that port on the device. On InfiniBand and on RoCE (RDMA
 * over Converged Ethernet), {@code /GID} follows, which is the port's global identifier.
 */
public final class Contact {
    private static final String SCHEME = "ud://";
    private static final int GID_BYTES = 16;
    private static final long DEFAULT_SUBNET = 0xfe80L << 48;

    private static final int MAX_HOST_LENGTH = 255;

    /** Is null for the contact of an endpoint. Otherwise the only other part is the port. */
    private final @Nullable String host;

    private final int queuePair;
    private final int lid;
    private final int port;
    private final byte[] gid;

    private Contact(int queuePair, int lid, int port, byte[] gid) {
        this(null, queuePair, lid, port, gid);
    }

    private Contact(@Nullable String host, int queuePair, int lid, int port, byte[] gid) {
        this.host = host;
        this.queuePair = queuePair;
        this.lid = lid;
        this.port = port;
        this.gid = gid;
    }

    /**
     * Parses a contact in either form, ignoring white space and quotes around it. This method does not resolve a host
     * name.
     *
     * @throws DatException {@code INVALID_ADDRESS} if the text is not a contact. The message says why
     */
    public static Contact of(String uri) {
        String text = Values.text(uri);
        if (!text.regionMatches(true, 0, SCHEME, 0, SCHEME.length())) {
            return parseHostAndPort(text);
        }
        String[] halves = text.substring(SCHEME.length()).split("/", 2);
        String[] numbers = halves[0].split("\\.", -1);
        if (numbers.length != 3) {
            throw malformed(
                    text,
                    "it needs three numbers, QPN.LID.PORT, but has " + (halves[0].isEmpty() ? 0 : numbers.length));
        }
        Contact contact = new Contact(
                number(text, "QPN", numbers[0], 2, 0xff_ffff),
                number(text, "LID", numbers[1], 0, 0xbfff),
                number(text, "port", numbers[2], 1, 255),
                halves.length == 1 ? new byte[GID_BYTES] : gid(text, halves[1]));
        if (contact.lid == 0 && !contact.hasGid()) {
            throw malformed(text, "with LID 0, as on RoCE, it needs a GID after a slash");
        }
        return contact;
    }

    /**
     * Creates a contact from a UD endpoint's address and port number. The GID is kept on a fabric between hosts, because
     * a peer's port may need it for every packet, as RoCE and the virtual functions of InfiniBand cards do.
     */
    static Contact of(IaAddress endpoint, int port, boolean betweenHosts) {
        MessengerOptions.inRange("the port", port, 1, 255);
        Contact whole = new Contact(endpoint.queuePair(), endpoint.lid(), port, endpoint.gid());
        return betweenHosts ? whole : whole.withoutImpliedGid();
    }

    static Contact ofPort(String host, int port) {
        // Names ignore case, but the interface in a link-local address does not.
        return new Contact(host.contains("%") ? host : host.toLowerCase(Locale.ROOT), 0, 0, port, new byte[GID_BYTES]);
    }

    boolean hasHost() {
        return host != null;
    }

    String host() {
        return Objects.requireNonNull(host);
    }

    /** Returns the port that a messenger listens on, or else the port of the endpoint's adapter. */
    int port() {
        return port;
    }

    /** Returns the address of the messenger's endpoint. */
    IaAddress address() {
        return IaAddress.ofFabric(lid, queuePair, gid, 0);
    }

    /** Returns the parts of the address that every received datagram shows, and that identify one messenger. */
    IaAddress identity() {
        return IaAddress.ofFabric(lid, queuePair, lid == 0 ? gid : new byte[GID_BYTES], 0);
    }

    /**
     * Two contacts are equal if they name the same endpoint, or have the same host name and port. On InfiniBand's
     * default subnet the LID alone identifies a port, so the GID is ignored there.
     */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Contact that
                && port == that.port
                && Objects.equals(host, that.host)
                && withoutImpliedGid().address().equals(that.withoutImpliedGid().address());
    }

    @Override
    public int hashCode() {
        return host == null ? withoutImpliedGid().address().hashCode() : 31 * host.hashCode() + port;
    }

    /** Returns this contact as a text that {@link #of} can parse. */
    @Override
    public String toString() {
        if (host != null) {
            return HostPort.text(host, port);
        }
        ByteBuffer groups = ByteBuffer.wrap(gid);
        String suffix = IntStream.range(0, GID_BYTES / 2)
                .mapToObj(i -> Integer.toHexString(groups.getChar(2 * i)))
                .collect(Collectors.joining(":", "/", ""));
        return SCHEME + queuePair + "." + lid + "." + port + (hasGid() ? suffix : "");
    }

    private Contact withoutImpliedGid() {
        return lid != 0 && ByteBuffer.wrap(gid).getLong() == DEFAULT_SUBNET
                ? new Contact(queuePair, lid, port, new byte[GID_BYTES])
                : this;
    }

    private boolean hasGid() {
        return !Arrays.equals(gid, new byte[GID_BYTES]);
    }

    private static Contact parseHostAndPort(String text) {
        String forms = "it is neither a URI that starts with " + SCHEME
                + " nor a host with a port from 1 to 65535, such as node1:7000 or [2001:db8::1]:7000";
        HostPort address;
        try {
            address = HostPort.parse(text);
        } catch (BadValueException e) {
            throw malformed(text, forms);
        }
        if (address.port().orElse(0) == 0) {
            throw malformed(text, forms);
        }
        if (address.host().length() > MAX_HOST_LENGTH || !address.host().matches("\\P{C}*")) {
            throw malformed(text, "its host must have at most " + MAX_HOST_LENGTH + " characters, all of them visible");
        }
        return ofPort(address.host(), address.port().getAsInt());
    }

    private static int number(String uri, String part, String digits, int min, int max) {
        if (!digits.matches("[0-9]{1,9}") || Integer.parseInt(digits) < min || Integer.parseInt(digits) > max) {
            throw malformed(uri, "its " + part + " must be a decimal number from " + min + " to " + max);
        }
        return Integer.parseInt(digits);
    }

    private static byte[] gid(String uri, String text) {
        if (!text.matches("\\p{XDigit}{1,4}(:\\p{XDigit}{1,4}){7}")) {
            throw malformed(
                    uri, "its GID must be eight groups of up to four hexadecimal digits, with colons between them");
        }
        ByteBuffer bytes = ByteBuffer.allocate(GID_BYTES);
        for (String group : text.split(":", -1)) {
            bytes.putChar((char) Integer.parseInt(group, 16));
        }
        return bytes.array();
    }

    private static DatException malformed(String uri, String reason) {
        String shown = uri.length() > 100 ? uri.substring(0, 100) + "..." : uri;
        return new DatException(
                ReturnType.INVALID_ADDRESS, "'" + shown.replaceAll("\\p{C}", "?") + "' is not a contact: " + reason);
    }
}
