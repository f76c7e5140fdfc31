package org.jdapl.tests.tools;

import static org.testng.Assert.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jdapl.tests.support.Scratch;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Only a command that prints JSON pays for loading Jackson. */
public final class JsonLoadingTest {
    @DataProvider
    public Object[][] commands() {
        return new Object[][] {{"info -P ofa-v2-scif0-m", false}, {"info --names --json", true}};
    }

    @Test(dataProvider = "commands")
    public void jacksonIsLoadedOnlyForJson(String arguments, boolean loaded) throws IOException {
        try (Scratch scratch = new Scratch()) {
            Path classes = scratch.directory().resolve("classes");
            try (Tool tool = new Tool(arguments, "-Xlog:class+load:file=" + classes)) {
                tool.succeeds();
            }
            assertEquals(Files.readString(classes).contains("com.fasterxml.jackson."), loaded);
        }
    }
}
