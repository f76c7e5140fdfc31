package org.jdapl.internal.value;

import static org.jdapl.internal.value.ValuesTest.assertRefused;
import static org.testng.Assert.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public final class TypedPathsTest {
    private static final Map<String, String> ENVIRONMENT =
            Map.of("HOME", "/home/$USER", "USER", "ann", "RUN", "/run/7");

    @DataProvider
    public Object[][] paths() {
        return new Object[][] {
            {"~", "/home/$USER"},
            {"'~/a b'\r", "/home/$USER/a b"},
            {"./~/a", "./~/a"},
            {"$RUN/p.sock", "/run/7/p.sock"},
            {"/absent/${USER}x-$USER", "/absent/annx-ann"},
            {"/absent/a$b$", "/absent/a$b$"},
            {"unix:///run/p.sock", "/run/p.sock"},
            {"file:/etc/dat.conf", "/etc/dat.conf"},
            {"it's", "it's"},
        };
    }

    @Test(dataProvider = "paths")
    public void pathIsReadAsAShellWould(String typed, String path) {
        assertEquals(TypedPaths.parse(typed, ENVIRONMENT).toString(), path);
    }

    @Test
    public void whatCannotBeExpandedIsRefused() {
        assertRefused(
                typed -> TypedPaths.parse(typed, ENVIRONMENT),
                "",
                "~bob/a",
                "$unset/a",
                "/absent/$UID",
                "/absent/$(id -u)",
                "${RUN:-/run}/a",
                "\"/a");
    }

    @Test
    public void nameThatExistsIsTakenAsItStands() throws IOException {
        Path directory = Files.createTempDirectory(Path.of("target"), "test").toAbsolutePath();
        for (Path path : List.of(
                Files.createDirectory(directory.resolve("$USER")).resolve("new.sock"),
                Files.createFile(directory.resolve("blank ")))) {
            assertEquals(TypedPaths.parse(path.toString(), ENVIRONMENT).toString(), path.toString());
        }
    }
}
