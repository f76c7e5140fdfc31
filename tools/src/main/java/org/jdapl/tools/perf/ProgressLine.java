package org.jdapl.tools.perf;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;

/** Shows progress on one line of a terminal. If standard error is not a terminal, nothing is printed. */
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

    /** {@link System#console} covers only standard input and output, so this method asks /proc about standard error. */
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
