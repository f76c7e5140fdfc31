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
            try (TestEndpoint near = newSide(entry, "near");
                    TestEndpoint far = newSide(entry, "far")) {
                boolean atPeer = role == Role.RECEIVED_INTO || role.name().endsWith("PEER");
                TestEndpoint owner = atPeer ? far : near;
                Scratch scratch = owner.newScratch();
                near.useMemory(MemoryKind.ALLOCATED, LENGTH);
                far.useMemory(MemoryKind.ALLOCATED, LENGTH);
                owner.useMemory(owner.zone()
                        .map(
                                scratch.file("data", LENGTH),
                                role.name().endsWith("PEER")
                                        ? Privilege.values()
                                        : new Privilege[] {Privilege.LOCAL_WRITE}));
                near.connect(far);
                CompletionTracker books = new CompletionTracker();
                CompletionTracker peersBooks = new CompletionTracker();
                AtomicInteger enough = new AtomicInteger(Integer.MAX_VALUE);
                Background<Void> stream = Background.run(() -> until("it ends", () -> {
                    peersBooks.post(cookie -> far.endpoint().tryPostReceive(far.memory(), 0, LENGTH, cookie, DEFAULT));
                    books.post(cookie -> post(role, near, far.memory().remote(), cookie));
                    near.events().poll(books, 2);
                    far.events().poll(peersBooks, 2);
                    return books.hasEnded() || books.successes() > enough.get();
                }));
                until("it is under way", () -> books.successes() > 0);
                scratch.file("data", role == Role.CHANGED_BY_PEER ? 0 : random.nextInt(LENGTH / 2));
                enough.set(books.successes() + 40);
                stream.result();
                assertTrue(
                        books.hasEnded() || near.adapter().attributes().supports(Capability.OTHER_HOSTS),
                        "it did not notice");
                near.endpoint().close();
                far.endpoint().close();
                books.settle(near.events());
                peersBooks.settle(far.events());
            }
        }
    }

    private static boolean post(Role role, TestEndpoint near, RemoteRegion remote, long cookie) {
        int length = TestScale.of(LENGTH / 16, LENGTH, LENGTH);
        return switch (role) {
            case SENT, RECEIVED_INTO -> near.endpoint().tryPostSend(near.memory(), 0, length, cookie, DEFAULT);
            case WRITTEN_FROM, WRITTEN_BY_PEER ->
                near.endpoint().tryPostRdmaWrite(near.memory(), 0, length, remote, 0, cookie, DEFAULT);
            case READ_INTO, READ_BY_PEER ->
                near.endpoint().tryPostRdmaRead(near.memory(), 0, length, remote, 0, cookie, DEFAULT);
            case CHANGED_BY_PEER -> near.endpoint().tryPostFetchAndAdd(near.memory(), 0, remote, 0, 1, cookie, DEFAULT);
        };
    }
}
