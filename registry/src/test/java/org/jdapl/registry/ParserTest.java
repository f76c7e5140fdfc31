package org.jdapl.registry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.jdapl.registry.Fixtures.assertContains;
import static org.jdapl.registry.Fixtures.line;
import static org.jdapl.registry.Fixtures.names;
import static org.jdapl.registry.Fixtures.registry;
import static org.testng.Assert.assertEquals;

import java.nio.charset.Charset;
import java.util.List;
import org.jdapl.dat.spi.RegistryEntry;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public class ParserTest {
    private static final String GOOD = line("x").strip();
    private static final String CLEAN = line("café-1") + "# a comment\n\n" + line("b", "libother.so", "dev1 2");

    @Test
    public void readsEveryField() {
        Registry registry =
                registry("\n\t a#b  u01.2 threadsafe \"default\" C:\\dat\\x.dll v.1.2 \"q\\\"\\\\ 1\"\"p=1\"#c");
        assertEquals(
                registry.entries(),
                List.of(new ConfEntry(
                        "a#b", false, 1, 2, true, true, "C:\\dat\\x.dll", "q\"\\ 1", "p=1", "test.conf:2")));
    }

    @Test
    public void listsEachKeyOnceInOrderOfFirstAppearance() {
        Registry registry = registry(line("z").replace("u2.0", "u1.2")
                + line("a")
                + line("z")
                + line("a", "libother", "")
                + line("a").replace("nonthreadsafe", "threadsafe")
                + line("kernel").replace("u2.0", "k2.0")
                + line("off").replace("default", "nondefault"));
        assertEquals(
                registry.entries().stream().map(RegistryEntry::source).toList(),
                List.of("test.conf:1", "test.conf:2", "test.conf:3", "test.conf:5"));
        assertEquals(registry.problems(), List.of());
    }

    @Test
    public void capitalsStillTurnALineOff() {
        Registry registry =
                registry(line("kernel").replace("u2.0", "K2.0") + line("off").replace("default", "Non-Default"));
        assertEquals(registry.entries(), List.of());
        assertEquals(registry.problems(), List.of());
    }

    @Test
    public void nameOpensWithItsQuotesAndLineEnd() {
        assertEquals(registry(GOOD).open(" \"x\"\r\n").name(), "test.conf:1");
    }

    @DataProvider
    Object[][] badLines() {
        return new Object[][] {
            {line("é".repeat(128)).strip(), 1, "255 bytes"},
            {"x", 2, "no API version"},
            {GOOD.replace("u2.0", "2.0"), 2, "like u2.0, not \"2.0\""},
            {GOOD.replace("u2.0", "u2.0.1"), 2, "u2.0.1"},
            {GOOD.replace("u2.0", "u99999999999.0"), 2, "like u2.0"},
            {GOOD.replace("nonthreadsafe", "safe"), 3, "threadsafe or nonthreadsafe"},
            {GOOD.replace("nonthreadsafe ", ""), 3, "not \"default\""},
            {GOOD.replace("default", "yes"), 4, "default or nondefault"},
            {GOOD.replace("dapl.2.0", "dapl.2"), 6, "like dapl.2.0"},
            {"x u2.0 nonthreadsafe default libfake.so \\", 6, "backslash"},
            {GOOD.replace("1\" \"\"", ""), 7, "quote is not closed"},
            {GOOD.replace("1\"", "1"), 8, "quote is not closed"},
            {"x u2.0 nonthreadsafe default libfake.so dapl.2.0", 7, "no adapter parameters"},
            {GOOD.replace('"', '\''), 9, "double quotes"},
        };
    }

    @Test(dataProvider = "badLines")
    public void badLineCostsOnlyItself(String bad, int field, String cause) {
        Registry registry = registry(line("before") + bad + "\n" + line("after"));
        assertEquals(names(registry), List.of("before", "after"));
        assertEquals(registry.problems().size(), 1);
        Problem problem = registry.problems().get(0);
        assertEquals(List.of(problem.file(), problem.line(), problem.field()), List.of("test.conf", 2, field));
        assertContains(problem.message(), cause);
        assertEquals(problem.toString(), "test.conf:2: field " + field + ": " + problem.message());
    }

    @DataProvider
    Object[][] savedForms() {
        String smart = CLEAN.replaceAll("\"([^\"]*)\"", "“$1”");
        return new Object[][] {
            {"capitals", CLEAN.replace("u2.0 nonthreadsafe default", "U2.0 NonThreadSafe DEFAULT"), "UTF-8"},
            {"hyphens", CLEAN.replace("nonthreadsafe", "non-thread_safe"), "UTF-8"},
            {"no empty last field", CLEAN.replace(" \"\"\n", "\n"), "UTF-8"},
            {"CRLF", CLEAN.replace("\n", "\r\n"), "UTF-8"},
            {"CRLF converted twice", CLEAN.replace("\n", "\r\r\n"), "UTF-8"},
            {"CR", CLEAN.replace('\n', '\r'), "UTF-8"},
            {"no last newline", CLEAN.strip(), "UTF-8"},
            {"DOS end of file", CLEAN + "\u001a", "UTF-8"},
            {"NUL padding", CLEAN + "\0\0\0", "UTF-8"},
            {"BOM", "\ufeff" + CLEAN, "UTF-8"},
            {"files joined", CLEAN.replace("#", "\ufeff#"), "UTF-8"},
            {"BOM", "\ufeff" + CLEAN, "UTF-16LE"},
            {"BOM", "\ufeff" + CLEAN, "UTF-16BE"},
            {"BOM", "\ufeff" + CLEAN, "UTF-32LE"},
            {"BOM", "\ufeff" + CLEAN, "UTF-32BE"},
            {"no BOM", CLEAN, "UTF-16LE"},
            {"no BOM", CLEAN, "UTF-16BE"},
            {"no BOM", CLEAN, "UTF-32LE"},
            {"no BOM", CLEAN, "UTF-32BE"},
            {"tabs", CLEAN.replace(' ', '\t'), "UTF-8"},
            {"no-break spaces", CLEAN.replace(' ', '\u00a0'), "UTF-8"},
            {"zero-width spaces", CLEAN.replace(" ", "\u200b "), "UTF-8"},
            {"no-break hyphen", CLEAN.replace('-', '\u2011'), "UTF-8"},
            {"separate accent", CLEAN.replace("é", "e\u0301"), "UTF-8"},
            {"colours", CLEAN.replace("u2.0", "\033[01;31m\033[Ku2.0\033[m\033[K"), "UTF-8"},
            {"smart quotes", smart, "UTF-8"},
            {"word processor", smart.replace(' ', '\u00a0'), "windows-1252"},
        };
    }

    @Test(dataProvider = "savedForms")
    public void savedFormReadsAsTheCleanFile(String form, String text, String charset) {
        Registry registry = registry(text.getBytes(Charset.forName(charset)));
        assertEquals(registry.problems(), List.of(), form);
        assertEquals(names(registry), List.of("café-1", "b"), form);
        assertEquals(registry.entries(), registry(CLEAN).entries(), form);
    }

    @Test
    public void latin1CommentLeavesUtf8LinesAlone() {
        byte[] content = ("# ?\n" + line("café")).getBytes(UTF_8);
        content[2] = (byte) 0xE9;
        assertEquals(names(registry(content)), List.of("café"));
    }
}
