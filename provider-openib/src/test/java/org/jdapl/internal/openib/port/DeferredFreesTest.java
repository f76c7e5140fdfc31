package org.jdapl.internal.openib.port;

import static org.testng.Assert.assertEquals;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.testng.annotations.Test;

public class DeferredFreesTest {
    @Test
    public void objectsWaitForEveryHeldQueuePairAndThenGoInOrder() {
        DeferredFrees frees = new DeferredFrees();
        List<String> freed = new ArrayList<>();
        CompletableFuture<Void> first = new CompletableFuture<>();
        CompletableFuture<Void> second = new CompletableFuture<>();
        frees.afterAll(() -> freed.add("early"));
        frees.after(first, () -> freed.add("first"));
        frees.after(second, () -> freed.add("second"));
        frees.after(CompletableFuture.completedFuture(null), () -> freed.add("released"));
        frees.afterAll(() -> freed.add("zone"));
        frees.afterAll(() -> freed.add("context"));

        second.complete(null);
        assertEquals(freed, List.of("early", "released", "second"));
        first.complete(null);
        assertEquals(freed, List.of("early", "released", "second", "first", "zone", "context"));
    }
}
