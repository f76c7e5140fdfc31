package org.jdapl.internal.text;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Decodes a configuration file, and undoes the changes that editors, word processors, web pages and terminals make to
 * text.
 */
public final class ConfText {
    private static final Pattern LINE_END = Pattern.compile("\r{0,2}\n|\r");
    private static final Pattern COLOUR_CODE = Pattern.compile("\\e\\[[0-9;]*[mK]");
    private static final int MAX_QUOTED_LENGTH = 80;

    private ConfText() {}

    /** Returns the file's lines, decoded and cleaned. */
    public static List<String> lines(byte[] content) {
        Charset wide = wideEncoding(content);
        byte[] narrow = wide == null ? content : new String(content, wide).getBytes(StandardCharsets.UTF_8);
        List<String> lines = new ArrayList<>();
        // Each line is decoded alone, since a file that several people edited may mix encodings.
        for (String raw : LINE_END.split(new String(narrow, StandardCharsets.ISO_8859_1), -1)) {
            lines.add(clean(decode(raw.getBytes(StandardCharsets.ISO_8859_1))));
        }
        return lines;
    }

    /** Replaces typographic spaces, quotes and dashes by their ASCII forms, and drops invisible characters. */
    public static String clean(String text) {
        if (isPrintableAscii(text)) {
            return text;
        }
        String colourless = COLOUR_CODE.matcher(text).replaceAll("");
        StringBuilder plain = new StringBuilder(colourless.length());
        for (int i = 0; i < colourless.length(); i++) {
            char c = colourless.charAt(i);
            if (Character.isWhitespace(c) || Character.isSpaceChar(c)) {
                plain.append(' ');
            } else if ("“”„‟″«»＂".indexOf(c) >= 0) {
                plain.append('"');
            } else if (Character.getType(c) == Character.DASH_PUNCTUATION) {
                plain.append('-');
            } else if (!Character.isISOControl(c) && Character.getType(c) != Character.FORMAT) {
                plain.append(c);
            }
        }
        return Normalizer.normalize(plain, Normalizer.Form.NFC);
    }

    /** Quotes a user's value for an error message, and truncates it if it is long. */
    public static String quoted(String value) {
        return '"' + (value.length() > MAX_QUOTED_LENGTH ? value.substring(0, MAX_QUOTED_LENGTH) + "..." : value) + '"';
    }

    private static boolean isPrintableAscii(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) < ' ' || text.charAt(i) > '~') {
                return false;
            }
        }
        return true;
    }

    /** Recognises UTF-16 and UTF-32 by a byte order mark, or by the zero bytes of two ASCII characters. */
    private static @Nullable Charset wideEncoding(byte[] content) {
        if (content.length < Integer.BYTES) {
            return null;
        }
        int start = ByteBuffer.wrap(content).getInt();
        if (start == 0xFFFE0000 || (start & 0x00FFFFFF) == 0) {
            return start == 0 ? null : Charset.forName("UTF-32LE");
        }
        if (start == 0x0000FEFF || (start & 0xFFFFFF00) == 0) {
            return Charset.forName("UTF-32BE");
        }
        if (start >>> 16 == 0xFFFE || (start & 0x00FF00FF) == 0) {
            return StandardCharsets.UTF_16LE;
        }
        return start >>> 16 == 0xFEFF || (start & 0xFF00FF00) == 0 ? StandardCharsets.UTF_16BE : null;
    }

    private static String decode(byte[] line) {
        try {
            return StandardCharsets.UTF_8
                    .newDecoder()
                    .decode(ByteBuffer.wrap(line))
                    .toString();
        } catch (CharacterCodingException notUtf8) {
            return new String(line, Charset.forName("windows-1252"));
        }
    }
}
