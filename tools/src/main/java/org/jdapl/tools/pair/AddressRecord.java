package org.jdapl.tools.pair;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.value.IpAddresses;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.cli.Text;

/**
 * The 128 bytes with which a test's server tells its client where it is, and which entry to open.
 *
 * <pre>
 * LID:QPN:SCOPE:IPV4:NAME NUL     C's part: 4, 8, 8 and 8 hexadecimal digits, all but SCOPE with reversed bytes
 * "jdaplGID" and 16 bytes         after a fabric address only; C ignores it, and sends garbage here
 * "jdaplIP6" and 16 bytes         after an IPv6 address only, for which C's numbers are 0, except a link-local SCOPE
 * </pre>
 */
record AddressRecord(IaAddress address, String entry) {
    static final int BYTES = 128;

    private static final int MAX_NAME_BYTES = 63;
    private static final int GID_BYTES = 16;
    private static final byte[] GID_MAGIC = "jdaplGID".getBytes(StandardCharsets.US_ASCII);
    private static final byte[] IPV6_MAGIC = "jdaplIP6".getBytes(StandardCharsets.US_ASCII);
    private static final Pattern TEXT =
            Pattern.compile("(\\p{XDigit}{4}):(\\p{XDigit}{8}):(\\p{XDigit}{8}):(\\p{XDigit}{8}):(.+)", Pattern.DOTALL);

    AddressRecord {
        if (entry.getBytes(StandardCharsets.UTF_8).length > MAX_NAME_BYTES) {
            throw new CommandException(
                    "the address record, which the server sends to the client, has room for an entry name of "
                            + MAX_NAME_BYTES + " bytes, and '" + entry + "' is longer");
        }
        if (!Text.printable(entry).equals(entry)) {
            throw new CommandException(
                    "the entry name in the address record has control characters: " + Text.printable(entry));
        }
    }

    byte[] encode() {
        boolean fabric = address.isFabric();
        HexFormat hex = HexFormat.of();
        boolean ipv6 = !fabric && address.host() instanceof Inet6Address;
        int ipv4 = fabric || ipv6
                ? 0
                : ByteBuffer.wrap(address.host().getAddress()).getInt();
        String text = String.join(
                ":",
                hex.toHexDigits(Short.reverseBytes(fabric ? (short) address.lid() : 0)),
                hex.toHexDigits(Integer.reverseBytes(fabric ? address.queuePair() : 0)),
                hex.toHexDigits(fabric ? address.scope() : IpAddresses.scopeOf(address.host())),
                hex.toHexDigits(Integer.reverseBytes(ipv4)),
                entry);
        ByteBuffer bytes = ByteBuffer.allocate(BYTES)
                .put(text.getBytes(StandardCharsets.UTF_8))
                .put((byte) 0);
        if (fabric) {
            bytes.put(GID_MAGIC).put(address.gid());
        } else if (ipv6) {
            bytes.put(IPV6_MAGIC).put(address.host().getAddress());
        }
        return bytes.array();
    }

    static AddressRecord decode(byte[] bytes) {
        String text = Text.beforeNul(bytes);
        Matcher fields = TEXT.matcher(text);
        if (!fields.matches()) {
            throw new CommandException(
                    "expected the peer's address record, but received '" + Text.printable(text) + "'");
        }
        int lid = Short.toUnsignedInt(Short.reverseBytes((short) HexFormat.fromHexDigits(fields.group(1))));
        int queuePair = Integer.reverseBytes(HexFormat.fromHexDigits(fields.group(2)));
        int scope = HexFormat.fromHexDigits(fields.group(3));
        int ipv4 = Integer.reverseBytes(HexFormat.fromHexDigits(fields.group(4)));
        if (ipv4 != 0) {
            return new AddressRecord(ipv4Address(ipv4), fields.group(5));
        }
        Optional<byte[]> ipv6 = after(IPV6_MAGIC, bytes);
        if (queuePair == 0 && ipv6.isPresent()) {
            return new AddressRecord(IaAddress.of(IpAddresses.of(ipv6.get(), scope)), fields.group(5));
        }
        Optional<byte[]> gid = after(GID_MAGIC, bytes);
        if (queuePair == 0 || (lid == 0 && gid.isEmpty())) {
            throw new CommandException("the peer's record holds no usable address: '" + Text.printable(text) + "'"
                    + (queuePair == 0
                            ? ""
                            : ". The record has no LID (InfiniBand local identifier). RoCE has no LIDs, so on RoCE"
                                    + " use an scm or cma entry with C DAPL's programs"));
        }
        return new AddressRecord(
                IaAddress.ofFabric(lid, queuePair, gid.orElse(new byte[GID_BYTES]), scope), fields.group(5));
    }

    /**
     * Returns the record for the host that has received it. The zone of a link-local address is an interface of the
     * sender, so on another host it becomes that of the socket, if the socket has one. A dual-stack adapter gives its IPv4
     * address, so a host that has no route there takes the IPv6 address at which it has found the sender.
     */
    AddressRecord receivedOver(InetAddress own, InetAddress peer, Predicate<InetAddress> routed) {
        if (address.isFabric() || peer.isLoopbackAddress() || peer.equals(own)) {
            return this;
        }
        InetAddress host = address.host();
        if (host instanceof Inet6Address) {
            return new AddressRecord(IaAddress.of(IpAddresses.of(host.getAddress(), IpAddresses.scopeOf(peer))), entry);
        }
        return peer instanceof Inet6Address && !host.isLoopbackAddress() && !routed.test(host)
                ? new AddressRecord(IaAddress.of(peer), entry)
                : this;
    }

    /** Returns the 16 bytes after C's part and a magic word, if that word is there. */
    private static Optional<byte[]> after(byte[] magic, byte[] bytes) {
        int mark = Text.lengthBeforeNul(bytes) + 1;
        int gid = mark + magic.length;
        return gid + GID_BYTES <= bytes.length && Arrays.equals(bytes, mark, gid, magic, 0, magic.length)
                ? Optional.of(Arrays.copyOfRange(bytes, gid, gid + GID_BYTES))
                : Optional.empty();
    }

    private static IaAddress ipv4Address(int octets) {
        return IaAddress.of(
                IpAddresses.of(ByteBuffer.allocate(Integer.BYTES).putInt(octets).array(), 0));
    }
}
