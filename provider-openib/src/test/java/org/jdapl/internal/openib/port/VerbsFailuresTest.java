package org.jdapl.internal.openib.port;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.openib.ffi.VerbsAbi;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public class VerbsFailuresTest {
    private static final long MIB = 1 << 20;
    private static final String USER = "0000000000000000";
    private static final String ROOT = "000001ffffffffff";
    private static final String HOST = "         0          0 4294967295";
    private static final String CONTAINER = "         0       1000          1";

    /** The process has 6 MiB locked. */
    @DataProvider
    public Object[][] registrations() {
        return new Object[][] {
            {"8388608", USER, HOST, 0, 3 * MIB, true},
            {"8388608", USER, HOST, 0, 2 * MIB, false},
            {"8388608", USER, HOST, 1, 2 * MIB, true},
            {"8388608", ROOT, HOST, 0, 3 * MIB, false},
            {"8388608", ROOT, CONTAINER, 0, 3 * MIB, true},
            {"unlimited", USER, HOST, 0, 3 * MIB, false}
        };
    }

    @Test(dataProvider = "registrations")
    public void limitIsBlamedOnlyIfItRefusesTheRange(
            String limit, String capabilities, String users, int address, long length, boolean blamed)
            throws IOException {
        DatException failure = card(limit, capabilities, users).registration(Errno.ENOMEM, address, length, true);
        assertEquals(failure.type(), ReturnType.INSUFFICIENT_RESOURCES);
        assertEquals(failure.getMessage().contains("ulimit -l"), blamed, failure.getMessage());
    }

    @Test
    public void limitIsNotBlamedForWhatPinsNothing() throws IOException {
        VerbsFailures card = card("6291456", USER, HOST);
        assertFalse(card.registration(Errno.ENOMEM, 0, MIB, false).getMessage().contains("lock"));
        assertFalse(card.creation(Errno.ENOMEM, "create a zone", 0).getMessage().contains("ulimit"));
        assertTrue(
                card.creation(Errno.ENOMEM, "create a queue", 4080).getMessage().contains("ulimit -l"));
    }

    @Test
    public void missingPermissionIsAShortageOnlyIfNothingMayBeLocked() throws IOException {
        assertEquals(
                card("0", USER, HOST).registration(Errno.EPERM, 0, MIB, true).type(),
                ReturnType.INSUFFICIENT_RESOURCES);
        assertEquals(
                card("8388608", USER, HOST)
                        .registration(Errno.EPERM, 0, MIB, true)
                        .type(),
                ReturnType.PRIVILEGES_VIOLATION);
    }

    @Test
    public void fileIsBlamedOnlyIfOneIsMapped() throws IOException {
        VerbsFailures card = card("unlimited", USER, HOST);
        String ofFile = card.registration(Errno.EFAULT, 0x1800, 8, true).getMessage();
        assertTrue(ofFile.contains("a mapping of /data/my table, and"), ofFile);
        assertFalse(
                card.registration(Errno.EFAULT, 0x2000, 8, true).getMessage().contains("mapping"));
    }

    @DataProvider
    public Object[][] releases() {
        return new Object[][] {
            {"5.15.0-91-generic", true},
            {"6.1.0-59-amd64", true},
            {"6.1", true},
            {"6.2.0", false},
            {"6.12.122+deb12-amd64", false},
            {"7.0.1", false},
            {"", false}
        };
    }

    @Test(dataProvider = "releases")
    public void kernelIsBlamedOnlyIfItIsOld(String release, boolean old) {
        String rules = VerbsFailures.rulesForFiles(release);
        assertEquals(rules.contains("Linux " + release + " lets") && rules.contains("Linux 6.2"), old, rules);
        assertEquals(rules.contains("tmpfs"), !old, rules);
    }

    @Test
    public void onlySoftRoceMeansAShortageByAnInvalidArgument() throws IOException {
        VerbsFailures card = card("unlimited", USER, HOST);
        assertEquals(card.creation(VerbsAbi.EINVAL, "create a queue", 1).type(), ReturnType.INVALID_PARAMETER);
        assertEquals(
                new VerbsFailures("rxe0", true, card.pinning(), card.cgroup())
                        .creation(VerbsAbi.EINVAL, "create a queue", 1)
                        .type(),
                ReturnType.INSUFFICIENT_RESOURCES);
    }

    private static VerbsFailures card(String limit, String capabilities, String users) throws IOException {
        Path process = Files.createTempDirectory(Path.of("target"), "proc");
        Files.writeString(process.resolve("limits"), "Max locked memory         " + limit + "   unlimited   bytes\n");
        Files.writeString(process.resolve("status"), "VmPin:\t    6144 kB\nCapEff:\t" + capabilities + "\n");
        Files.writeString(process.resolve("uid_map"), users + "\n");
        Files.writeString(process.resolve("maps"), """
                00001000-00002000 rw-s 00000000 08:01 77      /data/my table
                00002000-00003000 rw-p 00000000 00:00 0
                """);
        return new VerbsFailures(
                "port 1 of mlx5_0",
                false,
                new Pinning(process),
                new RdmaCgroup(process.resolve("cgroup"), process, "mlx5_0"));
    }
}
