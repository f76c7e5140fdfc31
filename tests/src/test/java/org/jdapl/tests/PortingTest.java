package org.jdapl.tests;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.testng.SkipException;
import org.testng.annotations.Test;

/** The page on porting has a row for each call in C's headers, and names only methods that exist. */
public final class PortingTest {
    private static final Path PAGE = Path.of("../docs/reference/c-api-mapping.md");
    private static final Path HEADERS = Path.of("/usr/include/dat2");
    private static final Pattern C_CALL =
            Pattern.compile("(?:DAT_RETURN|#define|void)\\s+(?:DAT_API\\s+)?(dat_\\w+)\\s*\\(");
    private static final Pattern JAVA_METHOD = Pattern.compile("`([A-Z]\\w+)\\.(\\w+)`");

    @Test
    public void everyCallHasARow() throws IOException {
        if (!Files.isDirectory(HEADERS)) {
            assertFalse("true".equals(System.getenv("CI")), "CI lacks libdapl-dev");
            throw new SkipException("needs libdapl-dev, which tests/run installs");
        }
        List<String> calls = new ArrayList<>();
        for (String header : List.of("dat.h", "udat.h", "dat_registry.h", "dat_ib_extensions.h")) {
            C_CALL.matcher(Files.readString(HEADERS.resolve(header)))
                    .results()
                    .forEach(call -> calls.add(call.group(1).replaceFirst("_collective_.*", "_collective_*")));
        }
        assertTrue(calls.contains("dat_ep_post_send") && calls.contains("dat_ib_post_send_ud"), calls.toString());
        String page = Files.readString(PAGE);
        calls.removeIf(call -> page.contains("`" + call + "`"));
        assertEquals(calls, List.of());
    }

    @Test
    public void everyNamedMethodExists() throws IOException, ClassNotFoundException {
        List<MatchResult> named =
                JAVA_METHOD.matcher(Files.readString(PAGE)).results().toList();
        assertFalse(named.isEmpty(), "the page names no method");
        for (MatchResult name : named) {
            String home = List.of("Dat", "Registry").contains(name.group(1)) ? "org.jdapl.registry." : "org.jdapl.dat.";
            Method[] methods = Class.forName(home + name.group(1)).getMethods();
            assertTrue(Stream.of(methods).anyMatch(method -> method.getName().equals(name.group(2))), name.group());
        }
    }
}
