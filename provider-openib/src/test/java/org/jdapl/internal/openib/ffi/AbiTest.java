package org.jdapl.internal.openib.ffi;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNotEquals;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.testng.SkipException;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Has C compilers check each constant, size and offset that we rely on against the system's headers. */
public class AbiTest {
    private static final List<Class<?>> LAYOUTS = List.of(VerbsAbi.class, RdmacmAbi.class);
    private static final String HEADERS = """
            #include <errno.h>
            #include <stddef.h>
            #include <infiniband/mlx5dv.h>
            #include <infiniband/verbs.h>
            #include <rdma/rdma_cma.h>
            #ifdef __aarch64__
            #define ARM 1
            #else
            #define ARM 0
            #endif
            """;

    private record CompilerResult(int status, String output) {}

    @DataProvider
    public Object[] compilers() {
        return new Object[] {"x86_64-linux-gnu-gcc", "aarch64-linux-gnu-gcc"};
    }

    @Test(dataProvider = "compilers")
    public void layoutsMatchTheHeaders(String compiler) throws Exception {
        StringBuilder probe = new StringBuilder();
        for (Class<?> layouts : LAYOUTS) {
            describe(layouts, probe);
        }
        List<WcStatus> statuses = List.of(WcStatus.values());
        statuses.forEach(status -> probe.append(claim("IBV_WC_" + status, statuses.indexOf(status))));
        assertTrue(
                probe.toString().contains("offsetof(struct ibv_send_wr, wr.rdma.rkey)"),
                "the probe covers the structs");
        CompilerResult result = compile(compiler, probe.toString());
        assertEquals(result.status(), 0, result.output());
    }

    @Test(dataProvider = "compilers")
    public void wrongOffsetIsCaught(String compiler) throws Exception {
        CompilerResult result = compile(compiler, claim("offsetof(struct ibv_mr, rkey)", VerbsAbi.Mr.LKEY));
        assertNotEquals(result.status(), 0);
        assertTrue(result.output().contains("static assertion failed"), result.output());
    }

    @Test
    public void receiveRequestIsTheStartOfASendRequest() {
        assertEquals(
                List.of(VerbsAbi.RecvWr.WR_ID, VerbsAbi.RecvWr.NEXT, VerbsAbi.RecvWr.SG_LIST, VerbsAbi.RecvWr.NUM_SGE),
                List.of(VerbsAbi.SendWr.WR_ID, VerbsAbi.SendWr.NEXT, VerbsAbi.SendWr.SG_LIST, VerbsAbi.SendWr.NUM_SGE));
    }

    private static void describe(Class<?> owner, StringBuilder probe) throws IllegalAccessException {
        CSymbol struct = owner.getAnnotation(CSymbol.class);
        for (Field field : owner.getDeclaredFields()) {
            if (Modifier.isStatic(field.getModifiers()) && !field.isSynthetic()) {
                probe.append(claim(expression(struct, field), field.getLong(null)));
            }
        }
        for (Class<?> nested : owner.getDeclaredClasses()) {
            describe(nested, probe);
        }
    }

    private static String expression(CSymbol struct, Field field) {
        CSymbol name = field.getAnnotation(CSymbol.class);
        if (struct == null) {
            return name == null ? field.getName() : name.value();
        }
        if (field.getName().equals("SIZE")) {
            return "sizeof(" + struct.value() + ")";
        }
        return "offsetof(" + struct.value() + ", "
                + (name == null ? field.getName().toLowerCase(Locale.ROOT) : name.value()) + ")";
    }

    private static String claim(String expression, long value) {
        return "_Static_assert(" + expression + " == " + value + ", \"" + expression + " is not " + value + "\");\n";
    }

    private static CompilerResult compile(String compiler, String claims) throws IOException, InterruptedException {
        if (!Files.isExecutable(Path.of("/usr/bin", compiler))
                || !Files.exists(Path.of("/usr/include/rdma/rdma_cma.h"))) {
            String missing = compiler + " or rdma-core's headers are not installed";
            assertNotEquals(System.getenv("CI"), "true", missing);
            throw new SkipException(missing);
        }
        Process process = new ProcessBuilder(compiler, "-fsyntax-only", "-idirafter", "/usr/include", "-x", "c", "-")
                .redirectErrorStream(true)
                .start();
        try (OutputStream source = process.getOutputStream()) {
            source.write((HEADERS + claims).getBytes(StandardCharsets.UTF_8));
        }
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        return new CompilerResult(process.waitFor(), output);
    }
}
