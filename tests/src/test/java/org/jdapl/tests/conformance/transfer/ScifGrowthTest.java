package org.jdapl.tests.conformance.transfer;

import static org.jdapl.tests.support.Waiting.until;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jdapl.dat.Operation;
import org.jdapl.dat.Privilege;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.support.Contents;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** A busy connection on scif0 takes more memory, and gives it back at rest. */
public final class ScifGrowthTest extends OneProcessCase {
    private static final int MESSAGE = 1 << 20;
    private static final String EXTENSION = "jdapl-bulk";
    private static final String CHANNEL = "jdapl-channel";

    @Factory(dataProvider = "scifEntries")
    public ScifGrowthTest(String entry) {
        super(entry);
    }

    @Test
    public void busyConnectionGrowsAndShrinksAgain() {
        Map<String, Long> others = residentKibibytes();
        local.useMemory(local.own(local.zone().allocate(MESSAGE)));
        remote.useMemory(remote.own(remote.zone().allocate(MESSAGE, Privilege.LOCAL_WRITE)));
        local.connect(remote);
        until("the connection has grown", () -> {
            transfer(MESSAGE, 16);
            return sum(others, EXTENSION) >= 1024;
        });
        transfer(100, 1000);
        until("the connection has shrunk", () -> sum(others, EXTENSION) + sum(others, CHANNEL) <= 32);
        transfer(100, 1000);
        transfer(MESSAGE, 32);
        local.endpoint().close();
        remote.endpoint().close();
        until(
                "the extension is unmapped",
                () -> residentKibibytes().keySet().stream()
                        .noneMatch(file -> file.contains(EXTENSION) && !others.containsKey(file)));
    }

    private void transfer(int length, int count) {
        Contents.write(local.memory(), 0, length, count);
        for (int i = 0; i < count; i++) {
            remote.receive(length, i);
            local.send(length, i);
            while (remote.events().size() == 0 && local.events().size() == 0) {
                Thread.onSpinWait();
            }
            remote.expectSuccess(Operation.RECEIVE, i, length);
            local.expectSuccess(Operation.SEND, i, length);
        }
        Contents.assertHolds(remote.memory(), 0, length, count);
    }

    private static long sum(Map<String, Long> excluded, String name) {
        return residentKibibytes().entrySet().stream()
                .filter(file -> file.getKey().contains(name) && !excluded.containsKey(file.getKey()))
                .mapToLong(Map.Entry::getValue)
                .sum();
    }

    /** Returns the resident pages of each mapped file, by its inode and name. A proxy has the rings of its clients. */
    private static Map<String, Long> residentKibibytes() {
        try {
            List<String> lines = new ArrayList<>(Files.readAllLines(Path.of("/proc/self/smaps")));
            String proxy = System.getProperty("jdapl.test.proxyPid");
            if (proxy != null) {
                lines.addAll(Files.readAllLines(Path.of("/proc", proxy, "smaps")));
            }
            Map<String, Long> files = new HashMap<>();
            String file = "";
            for (String line : lines) {
                String[] words = line.split(" +", -1);
                if (words[0].contains("-")) {
                    file = words[4] + (words.length > 5 ? words[5] : "");
                } else if (words[0].equals("Pss:")) {
                    files.merge(file, Long.parseLong(words[1]), Long::sum);
                }
            }
            return files;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
