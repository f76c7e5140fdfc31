package org.jdapl.internal.common.buffer;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.OptionalLong;

/**
 * What {@code /proc} says of this process's address space. A result is empty if its file is hidden or no descriptor is
 * free. The files are read as streams, because a channel needs direct memory, which may be short too.
 */
final class ProcFiles {
    private static final int BUFFER_BYTES = 8192;

    private ProcFiles() {}

    /** Counts the mappings, which takes about a microsecond for each. */
    static OptionalLong mappings() {
        try (InputStream maps = new FileInputStream("/proc/self/maps")) {
            byte[] buffer = new byte[BUFFER_BYTES];
            long lines = 0;
            for (int length = maps.read(buffer); length > 0; length = maps.read(buffer)) {
                for (int i = 0; i < length; i++) {
                    lines += buffer[i] == '\n' ? 1 : 0;
                }
            }
            return OptionalLong.of(lines);
        } catch (IOException unreadable) {
            return OptionalLong.empty();
        }
    }

    static OptionalLong maxMappings() {
        return numberAfter("/proc/sys/vm/max_map_count", "");
    }

    static OptionalLong mappedPages() {
        return numberAfter("/proc/self/statm", "");
    }

    /** Returns {@code RLIMIT_AS}, or nothing if it is unlimited. */
    static OptionalLong maxMappedBytes() {
        return numberAfter("/proc/self/limits", "Max address space");
    }

    private static OptionalLong numberAfter(String file, String label) {
        try (InputStream stream = new FileInputStream(file)) {
            String text = new String(stream.readAllBytes(), StandardCharsets.ISO_8859_1);
            String word = text.substring(text.indexOf(label) + label.length())
                    .replace('\n', ' ')
                    .strip()
                    .split(" ", 2)[0];
            return word.equals("unlimited") ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(word));
        } catch (IOException | NumberFormatException unreadable) {
            return OptionalLong.empty();
        }
    }
}
