package org.jdapl.tests.tools;

import static org.jdapl.tests.tools.Tool.assertContains;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jdapl.tests.support.Scratch;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.Test;

public final class InfoTest {
    private static final String CONF = """
            works u2.0 nonthreadsafe default libdaplomcm.so.2 dapl.2.0 "scif0 1" ""
            malformed u2.0 sometimes default libdaplomcm.so.2 dapl.2.0 "scif0 1" ""
            absent u2.0 nonthreadsafe default libdaplomcm.so.2 dapl.2.0 "nosuch0 1" ""
            """;

    private Scratch scratch;
    private Path conf;

    @BeforeClass
    public void writeConf() throws IOException {
        scratch = new Scratch();
        conf = Files.writeString(scratch.directory().resolve("dat.conf"), CONF);
    }

    @AfterClass
    public void deleteConf() {
        scratch.close();
    }

    @Test
    public void namesStandAloneOnStandardOutput() throws IOException {
        try (Tool info = info("--names")) {
            assertEquals(info.succeeds(), "works\nabsent\n");
            assertContains(info.err(), conf.toString());
            assertContains(info.err(), "field 3");
        }
    }

    @Test
    public void theListingSaysWhyAnEntryIsOfNoUse() throws IOException {
        try (Tool info = info("--all")) {
            assertTrue(info.succeeds().matches("(?s).*\nworks +usable .*\nabsent +not usable .*nosuch0.*"), info.out());
        }
    }

    @Test
    public void theUsableEntriesComeFirstAndOneLineStandsForTheRest() throws IOException {
        Path reversed = Files.write(
                scratch.directory().resolve("reversed.conf"),
                List.of(CONF.split("\n", -1)[2], CONF.split("\n", -1)[0]));
        try (Tool folded = new Tool("info", "-Djdapl.conf=" + reversed);
                Tool all = new Tool("info --all", "-Djdapl.conf=" + reversed);
                Tool json = new Tool("info --json", "-Djdapl.conf=" + reversed)) {
            assertEquals(
                    folded.succeeds().lines().toList(),
                    List.of(
                            "From " + reversed,
                            "works  usable      libdaplomcm.so.2 \"scif0 1\"",
                            "1 of 2 usable; 'jdapl info --all' lists the other 1 with the reasons"));
            assertTrue(all.succeeds().matches("(?s).*\nworks .*\nabsent .*"), all.out());
            assertTrue(json.succeeds().matches("(?s).*\"absent\".*\"works\".*"), json.out());
        }
    }

    @Test
    public void jsonHasEntriesAndProblems() throws IOException {
        try (Tool info = info("--json")) {
            String json = info.succeeds();
            assertContains(json, "{\"name\": \"works\", \"usable\": true, \"reason\": null");
            assertContains(json, "{\"name\": \"absent\", \"usable\": false");
            assertContains(json, "{\"file\": \"" + conf + "\", \"line\": 2, \"field\": 3");
        }
    }

    @Test
    public void anEntryShowsItsAttributes() throws IOException {
        try (Tool text = info("-P works");
                Tool json = info("-P works --json")) {
            assertTrue(text.succeeds().matches("(?s).*\ndevice +scif0\n.*RDMA_READ.*"), text.out());
            assertTrue(Tool.number(json.succeeds(), "max_private_data_size") >= 56);
        }
    }

    @Test
    public void anEntryThatDoesNotOpenIsAFailure() throws IOException {
        try (Tool info = info("-P absent")) {
            info.failsWith("nosuch0");
            assertEquals(info.out(), "");
        }
    }

    @Test
    public void aMissingFileIsAFailure() throws IOException {
        try (Tool info = new Tool("info", "-Djdapl.conf=" + conf + ".missing")) {
            info.failsWith(conf + ".missing");
        }
    }

    @Test
    public void loggingIsNotStartedWhenNothingLogs() throws IOException {
        Path classes = scratch.directory().resolve("classes");
        try (Tool info = new Tool("info -P works", "-Djdapl.conf=" + conf, "-Xlog:class+load:file=" + classes)) {
            info.succeeds();
            String loaded = Files.readString(classes);
            assertContains(loaded, "org.jdapl.tools.Main");
            assertEquals(
                    loaded.lines().filter(line -> line.contains("log4j.core.")).findFirst(), Optional.empty());
        }
    }

    private Tool info(String arguments) throws IOException {
        return new Tool("info " + arguments, "-Djdapl.conf=" + conf);
    }
}
