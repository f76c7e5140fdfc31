package org.jdapl.tests.faults;

import static org.jdapl.dat.CompletionFlags.DEFAULT;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertTrue;

import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jdapl.dat.Capability;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Capabilities;
import org.jdapl.tests.support.Entries;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.MemoryKind;
import org.jdapl.tests.support.Scratch;
import org.jdapl.tests.support.TestEndpoint;
import org.jdapl.tests.support.TestScale;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** A mapped file is truncated in the middle of a stream of transfers. */
@Test(groups = Groups.SMOKE)
public final class TruncationFaults extends FaultCase {
    private static final int LENGTH = 1 << 20;

    /** What the file is used as. */
    public enum Role {
        SENT,
        RECEIVED_INTO,
        WRITTEN_FROM,
        READ_INTO,
        WRITTEN_BY_PEER,
        READ_BY_PEER,
        CHANGED_BY_PEER
    }

    @DataProvider
    public static Object[][] roles() {
        return Stream.of(devices())
                .flatMap(entry -> Stream.of(Role.values())
                        .filter(role -> !role.name().endsWith("PEER") || !Entries.isProxied((String) entry))
                        .map(role -> new Object[] {entry, role}))
                .toArray(Object[][]::new);
    }

    @Test(dataProvider = "roles")
    public void transfersFailOrGoOnInPinnedPages(String entry, Role role) {
        Random random = new Random(SEED);
        for (int round = 0; round < TestScale.of(1, 8, 300); round++) {
            try (TestEndpoint local = newTestEndpoint(entry, "local");
                    TestEndpoint remote = newTestEndpoint(entry, "remote")) {
                if (role == Role.CHANGED_BY_PEER) {
                    Capabilities.require(local, Capability.ATOMICS);
                }
                boolean atPeer = role == Role.RECEIVED_INTO || role.name().endsWith("PEER");
                TestEndpoint owner = atPeer ? remote : local;
                Scratch scratch = owner.newScratch();
                local.useMemory(MemoryKind.ALLOCATED, LENGTH);
                remote.useMemory(MemoryKind.ALLOCATED, LENGTH);
                owner.useMemory(owner.zone()
                        .map(
                                scratch.file("data", LENGTH),
                                role.name().endsWith("PEER") ? Privilege.values() : owner.readTargetPrivileges()));
                local.connect(remote);
                CompletionTracker tracker = new CompletionTracker();
                CompletionTracker peersTracker = new CompletionTracker();
                AtomicInteger enough = new AtomicInteger(Integer.MAX_VALUE);
                Background<Void> stream = Background.run(() -> until("it ends", () -> {
                    peersTracker.post(
                            cookie -> remote.endpoint().tryPostReceive(remote.memory(), 0, LENGTH, cookie, DEFAULT));
                    tracker.post(cookie -> post(role, local, remote.memory().remote(), cookie));
                    local.events().poll(tracker, 2);
                    remote.events().poll(peersTracker, 2);
                    return tracker.hasEnded() || tracker.successes() > enough.get();
                }));
                until("it is under way", () -> tracker.successes() > 0);
                scratch.file("data", role == Role.CHANGED_BY_PEER ? 0 : random.nextInt(LENGTH / 2));
                enough.set(tracker.successes() + 40);
                stream.result();
                assertTrue(
                        tracker.hasEnded() || local.adapter().attributes().supports(Capability.OTHER_HOSTS),
                        "it did not notice");
                local.endpoint().close();
                remote.endpoint().close();
                tracker.assertAllCompleted(local.events());
                peersTracker.assertAllCompleted(remote.events());
            }
        }
    }

    private static boolean post(Role role, TestEndpoint local, RemoteRegion target, long cookie) {
        int length = TestScale.of(LENGTH / 16, LENGTH, LENGTH);
        return switch (role) {
            case SENT, RECEIVED_INTO -> local.endpoint().tryPostSend(local.memory(), 0, length, cookie, DEFAULT);
            case WRITTEN_FROM, WRITTEN_BY_PEER ->
                local.endpoint().tryPostRdmaWrite(local.memory(), 0, length, target, 0, cookie, DEFAULT);
            case READ_INTO, READ_BY_PEER ->
                local.endpoint().tryPostRdmaRead(local.memory(), 0, length, target, 0, cookie, DEFAULT);
            case CHANGED_BY_PEER ->
                local.endpoint().tryPostFetchAndAdd(local.memory(), 0, target, 0, 1, cookie, DEFAULT);
        };
    }
}
