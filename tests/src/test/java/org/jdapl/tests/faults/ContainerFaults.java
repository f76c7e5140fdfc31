package org.jdapl.tests.faults;

import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNotEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.Operation;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Jvm;
import org.jdapl.tests.support.PeerProcess;
import org.jdapl.tests.support.Proc;
import org.jdapl.tests.support.Scratch;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.SkipException;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** scif0 between processes in containers and other restricted environments. */
public final class ContainerFaults extends FaultCase {
    /** The one capability lets the user read a class path under /root. */
    private static final String AS_USER =
            "setpriv --clear-groups --inh-caps=+dac_read_search --ambient-caps=+dac_read_search --regid=65534 --reuid=";

    /** Leaves /dev only the devices without which the JDK is slow to start. */
    private static final String WITHOUT_SHM = """
        mount --rbind /dev /mnt && mount -t tmpfs none /dev && for name in random urandom; do
            touch /dev/$name && mount --bind /mnt/$name /dev/$name
        done && exec "$@"
        """;

    private final String entry;

    @Factory(dataProvider = "firstOfSharedMemory")
    public ContainerFaults(String entry) {
        this.entry = entry;
    }

    @DataProvider
    public static Object[][] places() {
        return new Object[][] {
            {"own PID, network and user namespaces", words("unshare -Urnpf --kill-child --mount-proc"), true},
            {"a /dev/shm of one page", withMount("-o size=4k none /dev/shm"), false},
            {"no /dev/shm", List.of("unshare", "-Urm", "sh", "-c", WITHOUT_SHM, "sh"), false},
            {"no locked memory", words("unshare -U --map-current-user prlimit --memlock=0"), false},
            {"one CPU", words("taskset -c " + firstCpu()), false}
        };
    }

    @Test(dataProvider = "places")
    public void twoProcessesWork(String place, List<String> wrapper, boolean throughDirectory) {
        try (Scratch scratch = new Scratch()) {
            Map<String, String> environment = throughDirectory
                    ? Map.of("JDAPL_SCIF_DIR", scratch.directory().toString())
                    : Map.of();
            assertPairWorks(start(wrapper, environment), start(wrapper, environment));
        }
    }

    @Test
    public void userOtherThanRootWorksAndAnotherIsRefusedUnlessADirectoryLetsItIn() throws IOException {
        requireRoot();
        assertPairWorks(start(words(AS_USER + 65534), Map.of()), start(words(AS_USER + 65534), Map.of()));
        PeerProcess otherUser = start(words(AS_USER + 65534), Map.of());
        try (TestEndpoint root = newTestEndpoint(entry, "local")) {
            String address = root.adapter().address().toString();
            long qualifier = root.servicePoint().qualifier();
            otherUser.run(remote -> {
                remote.endpoint().connect(IaAddress.of(address), qualifier, TIMEOUT);
                remote.expectEnd(EventType.UNREACHABLE, EventType.NON_PEER_REJECTED);
            });
            Events.assertEmpty(root.servicePoint().dispatcher());
        } finally {
            otherUser.kill();
        }
        try (Scratch scratch = new Scratch()) {
            Files.setPosixFilePermissions(scratch.directory(), PosixFilePermissions.fromString("rwxrwxrwx"));
            Map<String, String> shared =
                    Map.of("JDAPL_SCIF_DIR", scratch.directory().toString());
            assertPairWorks(start(words(AS_USER + 65534), shared), start(words(AS_USER + 65533), shared));
        }
    }

    @Test
    public void firstOpenWorksOnAnInterruptedThreadAndKeepsItsFlag() throws IOException {
        ProcessBuilder command =
                Jvm.command(InterruptedStart.class.getName()).redirectError(ProcessBuilder.Redirect.INHERIT);
        command.command().add(entry);
        Process child = command.start();
        try {
            assertEquals(
                    Background.call(child.inputReader(StandardCharsets.UTF_8)::readLine)
                            .result(),
                    entry + " true");
        } finally {
            child.destroyForcibly();
        }
    }

    @DataProvider
    public static Object[] mountOptions() {
        return new Object[] {"ro", "noexec"};
    }

    @Test(dataProvider = "mountOptions")
    public void uselessTemporaryDirectoryIsNamedAndItsFixWorks(String option) {
        try (Scratch useless = new Scratch();
                Scratch usable = new Scratch()) {
            List<String> wrapper = withMount("-o " + option + " none " + useless.directory());
            String temporary = "-Djava.io.tmpdir=" + useless.directory();
            // The stub is also tried in the working directory.
            List<String> there = Stream.concat(wrapper.stream(), words("env -C " + useless.directory()).stream())
                    .toList();
            String message = expectThrows(
                            AssertionError.class,
                            () -> PeerProcess.start(entry, Map.of(), there, List.of(temporary))
                                    .kill())
                    .getMessage();
            assertTrue(
                    message.contains("-Djffi.extract.dir")
                            && message.contains(useless.directory().toString()),
                    message);
            assertPairWorks(
                    PeerProcess.start(
                            entry, Map.of(), there, List.of(temporary, "-Djffi.extract.dir=" + usable.directory())),
                    start(List.of(), Map.of()));
        }
    }

    private static void assertPairWorks(PeerProcess client, PeerProcess server) {
        try {
            long qualifier = server.qualifier();
            byte[] key = server.ask(remote -> remote.memory().remote().pack());
            client.run(remote -> remote.endpoint().connect(IaAddress.of("127.0.0.1"), qualifier, TIMEOUT));
            server.run(remote -> {
                remote.accept();
                Background.run(() -> pingPong(remote, false));
            });
            client.run(remote -> {
                remote.expect(EventType.ESTABLISHED);
                pingPong(remote, true);
                // Only the later transfers go through a mapping of the peer's memory.
                for (int seed = 0; seed < 20; seed++) {
                    Contents.write(remote.memory(), 100, 5000, seed);
                    remote.endpoint().postRdmaWrite(remote.memory(), 100, 5000, RemoteRegion.unpack(key), 100, 1);
                    remote.expectSuccess(Operation.RDMA_WRITE, 1, 5000);
                }
            });
            server.run(remote -> Contents.assertHolds(remote.memory(), 100, 5000, 19));
        } finally {
            client.kill();
            server.kill();
        }
    }

    private static void pingPong(TestEndpoint testEndpoint, boolean leads) {
        for (int turn = 0; turn < 2000; turn++) {
            if (leads == (turn % 2 == 0)) {
                testEndpoint.memory().putLong(0, turn);
                testEndpoint.endpoint().postSend(testEndpoint.memory(), 0, 8, turn, CompletionFlags.SUPPRESS);
            } else {
                testEndpoint.endpoint().postReceive(testEndpoint.memory(), 8, 8, turn);
                testEndpoint.expectSuccess(Operation.RECEIVE, turn, 8);
                assertEquals(testEndpoint.memory().getLong(8), turn);
            }
        }
    }

    private PeerProcess start(List<String> wrapper, Map<String, String> environment) {
        return PeerProcess.start(entry, environment, wrapper, List.of("-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"));
    }

    private static List<String> withMount(String arguments) {
        return List.of("unshare", "-Urm", "sh", "-c", "mount -t tmpfs " + arguments + " && exec \"$@\"", "sh");
    }

    private static List<String> words(String command) {
        return List.of(command.split(" ", -1));
    }

    private static String firstCpu() {
        return Proc.status("Cpus_allowed_list").replaceAll("\\D.*", "");
    }

    private static void requireRoot() {
        if (!Proc.status("Uid").startsWith("0")) {
            assertNotEquals(System.getenv("CI"), "true", "only root can become other users");
            throw new SkipException("only root can become other users");
        }
    }
}
