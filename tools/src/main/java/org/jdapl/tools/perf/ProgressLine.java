package org.jdapl.tools.perf;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;

/** Says on one line of a terminal what is being done. Anywhere else it prints nothing. */
final class ProgressLine implements AutoCloseable {
    private static final String ERASE = "\r\033[K";

    private final PrintWriter errors;
    private final boolean terminal = isTerminal();
    private String shown = "";

    ProgressLine(PrintWriter errors) {
        this.errors = errors;
    }

    void show(String text) {
        if (terminal && !text.equals(shown)) {
            errors.print(ERASE + text);
            errors.flush();
            shown = text;
        }
    }

    void clear() {
        show("");
    }

    @Override
    public void close() {
        clear();
    }

    /** Java's console speaks only for standard input and output. */
    private static boolean isTerminal() {
        try {
            String target = Files.readSymbolicLink(Path.of("/proc/self/fd/2")).toString();
            return (target.startsWith("/dev/pts/") || target.startsWith("/dev/tty"))
                    && !"dumb".equals(System.getenv("TERM"));
        } catch (IOException noProc) {
            return false;
        }
    }
}
