package org.jdapl.tools.pair;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jdapl.dat.IaAddress;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.cli.Text;

/**
 * The 128 bytes with which a test's server tells its client where it is, and which entry to open.
 *
 * <pre>
 * LID:QPN:SCOPE:IPV4:NAME NUL     C's part: 4, 8, 8 and 8 hexadecimal digits, all but SCOPE with reversed bytes
 * "jdaplGID" and 16 bytes         after a fabric address only; C ignores it, and sends garbage here
 * </pre>
 */
record AddressRecord(IaAddress address, String entry) {
    static final int BYTES = 128;

    private static final int MAX_NAME_BYTES = 63;
    private static final int GID_BYTES = 16;
    private static final byte[] GID_MAGIC = "jdaplGID".getBytes(StandardCharsets.US_ASCII);
    private static final Pattern TEXT =
            Pattern.compile("(\\p{XDigit}{4}):(\\p{XDigit}{8}):(\\p{XDigit}{8}):(\\p{XDigit}{8}):(.+)", Pattern.DOTALL);

    AddressRecord {
        if (entry.getBytes(StandardCharsets.UTF_8).length > MAX_NAME_BYTES) {
            throw new CommandException("an address record has room for a name of " + MAX_NAME_BYTES + " bytes, and '"
                    + entry + "' is longer");
        }
        if (!Text.printable(entry).equals(entry)) {
            throw new CommandException(
                    "the name in the address record has control characters: " + Text.printable(entry));
        }
    }

    byte[] encode() {
        boolean fabric = address.isFabric();
        HexFormat hex = HexFormat.of();
        int ipv4 = fabric ? 0 : ByteBuffer.wrap(address.host().getAddress()).getInt();
        String text = String.join(
                ":",
                hex.toHexDigits(Short.reverseBytes(fabric ? (short) address.lid() : 0)),
                hex.toHexDigits(Integer.reverseBytes(fabric ? address.queuePair() : 0)),
                hex.toHexDigits(fabric ? address.scope() : 0),
                hex.toHexDigits(Integer.reverseBytes(ipv4)),
                entry);
        ByteBuffer bytes = ByteBuffer.allocate(BYTES)
                .put(text.getBytes(StandardCharsets.UTF_8))
                .put((byte) 0);
        if (fabric) {
            bytes.put(GID_MAGIC).put(address.gid());
        }
        return bytes.array();
    }

    static AddressRecord decode(byte[] bytes) {
        String text = Text.beforeNul(bytes);
        Matcher fields = TEXT.matcher(text);
        if (!fields.matches()) {
            throw new CommandException("the peer sent no address record, but '" + Text.printable(text) + "'");
        }
        int lid = Short.toUnsignedInt(Short.reverseBytes((short) HexFormat.fromHexDigits(fields.group(1))));
        int queuePair = Integer.reverseBytes(HexFormat.fromHexDigits(fields.group(2)));
        int scope = HexFormat.fromHexDigits(fields.group(3));
        int ipv4 = Integer.reverseBytes(HexFormat.fromHexDigits(fields.group(4)));
        if (ipv4 != 0) {
            return new AddressRecord(ipv4Address(ipv4), fields.group(5));
        }
        Optional<byte[]> gid = gidAt(bytes, Text.lengthBeforeNul(bytes) + 1);
        if (queuePair == 0 || (lid == 0 && gid.isEmpty())) {
            throw new CommandException("the peer's record holds no usable address: '" + Text.printable(text) + "'"
                    + (queuePair == 0
                            ? ""
                            : ". It has no LID, as on RoCE, where C's programs need an scm or cma entry"));
        }
        return new AddressRecord(
                IaAddress.ofFabric(lid, queuePair, gid.orElse(new byte[GID_BYTES]), scope), fields.group(5));
    }

    private static Optional<byte[]> gidAt(byte[] bytes, int mark) {
        int gid = mark + GID_MAGIC.length;
        return gid + GID_BYTES <= bytes.length && Arrays.equals(bytes, mark, gid, GID_MAGIC, 0, GID_MAGIC.length)
                ? Optional.of(Arrays.copyOfRange(bytes, gid, gid + GID_BYTES))
                : Optional.empty();
    }

    private static IaAddress ipv4Address(int octets) {
        try {
            return IaAddress.of(InetAddress.getByAddress(
                    ByteBuffer.allocate(Integer.BYTES).putInt(octets).array()));
        } catch (UnknownHostException e) {
            throw new AssertionError("any four bytes are an address", e);
        }
    }
}
