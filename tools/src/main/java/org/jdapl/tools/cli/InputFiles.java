package org.jdapl.tools.cli;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;

/** Reads the small files that users write for the commands. */
public final class InputFiles {
    private static final int MAX_BYTES = 1 << 20;

    private InputFiles() {}

    /**
     * Returns all of a file, which may be a pipe, and refuses one that is too long.
     *
     * @param kind what the file should be, such as "mpxyd.conf"
     */
    public static byte[] read(InputStream in, String name, String kind) throws IOException {
        // A FileInputStream's own readNBytes seeks, which a pipe refuses.
        byte[] content = new BufferedInputStream(in).readNBytes(MAX_BYTES + 1);
        if (content.length > MAX_BYTES) {
            throw new CommandException(
                    name + " is longer than " + MAX_BYTES + " bytes, which is the limit for any " + kind);
        }
        return content;
    }
}
