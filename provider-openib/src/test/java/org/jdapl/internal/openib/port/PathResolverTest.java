package org.jdapl.internal.openib.port;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertSame;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.address.Gid;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

public class PathResolverTest {
    private PathResolver resolver;
    private CompletableFuture<String> answer;

    @BeforeMethod
    public void open() {
        resolver = new PathResolver();
        answer = new CompletableFuture<>();
    }

    @AfterMethod
    public void close() {
        answer.complete("late");
        resolver.close();
    }

    @Test
    public void peersThatDoNotAnswerHoldUpNoOtherPeer() throws Exception {
        List<CompletableFuture<String>> silent = new ArrayList<>();
        for (int call = 0; call < 1000; call++) {
            silent.add(resolver.submit(peer(call % 20), answer::join));
        }
        assertEquals(resolver.submit(peer(20), () -> "found").get(20, SECONDS), "found");
        assertFalse(silent.stream().anyMatch(CompletableFuture::isDone));
        answer.complete("late");
        for (CompletableFuture<String> call : silent) {
            assertEquals(call.get(20, SECONDS), "late");
        }
    }

    @Test
    public void missingPathFailsTheCallsThatWaitButNoLaterOne() throws Exception {
        DatException noPath = new DatException(ReturnType.INVALID_ADDRESS, "no path");
        CompletableFuture<String> first = failOnAnswer(noPath);
        CompletableFuture<String> waiting = resolver.submit(peer(1), () -> "tried");
        answer.complete("");
        assertSame(causeOf(first), noPath);
        assertSame(causeOf(waiting), noPath);
        assertEquals(resolver.submit(peer(1), () -> "found").get(20, SECONDS), "found");
    }

    @Test
    public void shortageFailsOnlyItsOwnCall() throws Exception {
        DatException shortage = new DatException(ReturnType.INSUFFICIENT_RESOURCES, "no memory");
        CompletableFuture<String> first = failOnAnswer(shortage);
        CompletableFuture<String> waiting = resolver.submit(peer(1), () -> "found");
        answer.complete("");
        assertSame(causeOf(first), shortage);
        assertEquals(waiting.get(20, SECONDS), "found");
    }

    @Test
    public void closeLeavesNoThread() throws Exception {
        Thread thread = resolver.submit(peer(1), Thread::currentThread).get(20, SECONDS);
        resolver.close();
        assertFalse(thread.isAlive());
    }

    @Test
    public void keysTakeTurnsWhenThreadsAreShortAndEachKeepsItsOrder() {
        KeyedExecutor executor = new KeyedExecutor("test", 1);
        List<String> order = new CopyOnWriteArrayList<>();
        executor.execute("a", answer::join);
        executor.execute("a", () -> order.add("a2"));
        executor.execute("a", () -> order.add("a3"));
        executor.execute("b", () -> order.add("b1"));
        assertFalse(executor.awaitIdle(0));
        answer.complete("");
        assertTrue(executor.awaitIdle(SECONDS.toNanos(20)));
        assertEquals(order, List.of("b1", "a2", "a3"));
    }

    private CompletableFuture<String> failOnAnswer(DatException failure) {
        return resolver.submit(peer(1), () -> {
            answer.join();
            throw failure;
        });
    }

    private static Throwable causeOf(CompletableFuture<?> call) {
        return expectThrows(ExecutionException.class, () -> call.get(20, SECONDS))
                .getCause();
    }

    private static FabricAddress peer(int lid) {
        return new FabricAddress(lid, Gid.UNKNOWN);
    }
}
