package org.jdapl.tests.conformance.messaging;

import static org.jdapl.tests.support.Buffers.bytes;
import static org.jdapl.tests.support.Buffers.direct;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.jdapl.tests.support.Waiting.result;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertNotSame;
import static org.testng.Assert.assertSame;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jdapl.dat.ReturnType;
import org.jdapl.messaging.Message;
import org.jdapl.messaging.MessagingException;
import org.jdapl.messaging.MessagingException.Reason;
import org.jdapl.messaging.Messenger;
import org.jdapl.messaging.MessengerCounter;
import org.jdapl.messaging.Subscription;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Waiting;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Receives from any tag, subscriptions, sends to many, and the threads on which all that happens. */
public final class ReceiveFormsTest extends MessagingCase {
    @Factory(dataProvider = "devices")
    public ReceiveFormsTest(String entry) {
        super(entry);
    }

    /** A message or a receive of the model. A receive has null for what it leaves open. */
    private record Item(String peer, Integer tag, int id, CompletableFuture<Message> future) {
        boolean fits(Item message) {
            return (peer == null || peer.equals(message.peer)) && (tag == null || tag.equals(message.tag));
        }
    }

    @Test
    public void randomCallsMatchAsAPlainListWould() {
        Messenger a = messenger("a");
        List<Messenger> senders = List.of(a, messenger("b"), messenger("c"));
        senders.forEach(sender -> introduce(sender, a));
        Random random = new Random(Long.getLong("jdapl.test.seed", 1));
        List<Item> held = new ArrayList<>();
        List<Item> posted = new ArrayList<>();
        for (int id = 0; id < Integer.getInteger("jdapl.test.messages", 10_000) / 2; id++) {
            Messenger sender = senders.get(random.nextInt(senders.size()));
            // The many rare tags make the messenger drop queues and create them again.
            int tag = random.nextInt(4) == 0 ? random.nextInt(1000) : random.nextInt(3);
            int die = random.nextInt(100);
            if (die < 47) {
                Item message = new Item(sender.name(), tag, id, null);
                // The query runs after the earlier receives have been posted.
                a.counters();
                result(sender.send("a", tag, payloadOf(message)));
                takeFirst(posted, receive -> receive.fits(message))
                        .ifPresentOrElse(receive -> assertMatched(receive, message), () -> held.add(message));
            } else if (die < 90) {
                Item receive =
                        post(a, random.nextBoolean() ? null : sender.name(), random.nextInt(6) == 0 ? null : tag);
                takeFirst(held, receive::fits)
                        .ifPresentOrElse(message -> assertMatched(receive, message), () -> posted.add(receive));
            } else if (die < 99 && !posted.isEmpty()) {
                assertTrue(posted.remove(random.nextInt(posted.size())).future.cancel(false));
            } else if (die == 99) {
                a.discardUnexpected(sender.name());
                held.removeIf(message -> message.peer.equals(sender.name()));
            }
        }
        assertEquals(
                count(a, MessengerCounter.UNEXPECTED_BYTES),
                held.stream()
                        .mapToLong(message -> payloadOf(message).remaining() + 128)
                        .sum());
        assertTrue(posted.stream().noneMatch(receive -> receive.future.isDone()));
    }

    @Test
    public void subscriptionGetsItsTagInOrderOnItsExecutorAndHoldsBackItsSender() throws InterruptedException {
        Messenger a =
                messenger("a", options -> options.maxUnexpectedBytes(5000).unexpectedTimeout(Duration.ofMillis(1)));
        Messenger b = messenger("b");
        introduce(b, a);
        ExecutorService executor = Executors.newFixedThreadPool(4, task -> new Thread(task, "handler"));
        own(executor::shutdownNow);
        Semaphore go = new Semaphore(0);
        List<String> seen = new CopyOnWriteArrayList<>();
        Subscription subscription = a.subscribe(1, executor, message -> {
            go.acquireUninterruptibly();
            seen.add(Thread.currentThread().getName() + message.payload().getInt());
            if (seen.size() == 3) {
                throw new IllegalStateException("a handler's failure, which this test provokes");
            }
        });
        List<CompletableFuture<Void>> sends =
                IntStream.range(0, 300).mapToObj(i -> b.send("a", 1, number(i))).toList();
        result(sends.get(30));
        Thread.sleep(Waiting.QUIET.toMillis());
        assertFalse(sends.get(299).isDone());
        go.release(300);
        until("all have been handled", () -> seen.size() == 300);
        assertEquals(seen, IntStream.range(0, 300).mapToObj(i -> "handler" + i).toList());
        assertTrue(subscription.isActive());
        a.close();
        assertFalse(subscription.isActive());
    }

    @Test
    public void subscriptionThatEndsLosesNoMessage() {
        Messenger a = messenger("a");
        IntStream.range(0, 10).forEach(i -> result(a.send("a", 1, number(i))));
        Subscription rejected = a.subscribe(
                1,
                task -> {
                    throw new RejectedExecutionException("a refusal that this test provokes");
                },
                message -> {});
        until("it has ended", () -> !rejected.isActive());

        CompletableFuture<Runnable> neverRun = new CompletableFuture<>();
        try (Subscription unused = a.subscribe(1, neverRun::complete, message -> {})) {
            result(neverRun);
        }

        CompletableFuture<Runnable> task = new CompletableFuture<>();
        AtomicReference<Subscription> subscription = new AtomicReference<>();
        List<Integer> seen = new ArrayList<>();
        subscription.set(a.subscribe(1, task::complete, message -> {
            seen.add(message.payload().getInt());
            if (seen.size() == 4) {
                subscription.get().close();
            }
        }));
        result(task).run();
        subscription.get().close();
        IntStream.range(4, 10)
                .forEach(i -> seen.add(result(a.receive(1)).payload().getInt()));
        assertEquals(seen, IntStream.range(0, 10).boxed().toList());
    }

    @Test
    public void sendToAllHasAFutureForEachPeer() {
        Messenger a = messenger("a");
        Messenger healthy = messenger("c");
        introduce(a, messenger("b", options -> options.maxUnexpectedBytes(0)));
        introduce(a, healthy);
        Map<String, CompletableFuture<Void>> sends =
                a.sendToAll(List.of("b", "nobody", "c", "a", "c"), 1, direct(bytes(20_000, 1)));
        assertEquals(List.copyOf(sends.keySet()), List.of("b", "nobody", "c", "a"));
        assertFails(sends.get("nobody"), Reason.UNKNOWN_PEER);
        for (Messenger receiver : List.of(a, healthy)) {
            result(sends.get(receiver.name()));
            assertGets(receiver.receiveAnyTag("a"), "a", bytes(20_000, 1));
            assertEquals(count(receiver, MessengerCounter.MESSAGES_RECEIVED), 1);
        }
        assertFalse(sends.get("b").isDone());
    }

    @Test
    public void recycledArrayCarriesALaterMessage() {
        Messenger a = messenger("a");
        Messenger b = messenger("b");
        introduce(a, b);
        List<Message> messages = new ArrayList<>();
        List<byte[]> arrays = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            result(a.send("b", 1, bytes(100_000, i)));
            messages.add(result(b.receive(1)));
            assertEquals(messages.get(i).payload(), bytes(100_000, i));
            arrays.add(messages.get(i).payload().array());
            messages.get(0).recycle();
        }
        assertSame(arrays.get(1), arrays.get(0));
        assertNotSame(arrays.get(2), arrays.get(0));
        assertRefused(ReturnType.INVALID_STATE, messages.get(0)::payload, "recycled");
    }

    @Test
    public void callbacksRunOnTheMessengersThreadThoughAnotherThreadWaits() {
        Messenger a = messenger("a");
        Messenger b = messenger("b");
        introduce(a, b);
        for (int round = 0; round < 200; round++) {
            AtomicReference<String> thread = new AtomicReference<>();
            CompletableFuture<Void> unused =
                    b.receive(1).thenRun(() -> thread.set(Thread.currentThread().getName()));
            a.sendToAll(List.of("b"), 1);
            a.sendToAll(List.of("b"), 2);
            result(b.receive(2));
            // The earlier message's callback has run by now.
            assertEquals(thread.get(), "jdapl-messenger");
        }
    }

    @Test
    public void threadsWithOneIdExcludeEachOther() {
        Messenger a = messenger("a");
        Messenger b = messenger("b");
        introduce(a, b);
        int each = Integer.getInteger("jdapl.test.messages", 10_000);
        for (int i = 0; i < 2; i++) {
            new Thread(() -> IntStream.range(0, each).forEach(tag -> a.sendToAll(List.of("b"), tag))) {
                @Override
                @SuppressWarnings("deprecation") // Programs do override it.
                public long getId() {
                    return 0;
                }
            }.start();
        }
        IntStream.range(0, 2 * each).forEach(i -> result(b.receiveAnyTag()));
        assertEquals(count(b, MessengerCounter.MESSAGES_RECEIVED), 2L * each);
    }

    @Test
    public void callbackThatPostsTheNextReceiveDoesNotRecurse() {
        Messenger a = messenger("a");
        int backlog = 20_000;
        IntStream.rangeClosed(0, backlog).mapToObj(i -> a.send("a", 1)).toList().forEach(Waiting::result);
        result(a.receive(1));
        AtomicInteger served = new AtomicInteger();
        serve(a, served);
        until(() -> "all, and not " + served + ", have been served", () -> served.get() == backlog);
    }

    @Test
    public void threadsThatWaitCancelAndTimeOutTogetherGetEachMessageOnce() {
        Messenger a = messenger("a");
        Messenger b = messenger("b");
        introduce(a, b);
        int each = Integer.getInteger("jdapl.test.messages", 10_000) / 4;
        List<Background<Void>> threads = new ArrayList<>();
        for (int lane = 0; lane < 4; lane++) {
            int tag = lane;
            threads.add(Background.run(() -> IntStream.range(0, each)
                    .mapToObj(i -> a.send("b", tag, number(i)))
                    .toList()
                    .forEach(Waiting::result)));
            threads.add(Background.run(() -> {
                Random random = new Random(tag);
                for (int next = 0; next < each; ) {
                    CompletableFuture<Message> receive = b.receive(tag);
                    switch (random.nextInt(4)) {
                        case 0 -> receive.cancel(false);
                        case 1 -> receive.orTimeout(random.nextInt(100), TimeUnit.MICROSECONDS);
                        default -> {}
                    }
                    try {
                        assertEquals(receive.join().payload().getInt(), next++);
                    } catch (CancellationException | CompletionException ended) {
                        assertFalse(ended.getCause() instanceof MessagingException, ended.toString());
                    }
                }
            }));
        }
        threads.forEach(Background::result);
        assertEquals(count(b, MessengerCounter.UNEXPECTED_BYTES), 0);
    }

    @Test
    public void threadThatWaitsEndsAtAnInterruptACancellationOrTheClose() {
        Messenger a = messenger("a");
        CompletableFuture<Message> receive = a.receive(1);
        expectThrows(TimeoutException.class, () -> receive.get(1, TimeUnit.MILLISECONDS));
        Background<Object> interrupted =
                Background.asleepForFuture(() -> expectThrows(InterruptedException.class, receive::get));
        interrupted.interrupt();
        interrupted.result();

        Background<Object> cancelled =
                Background.asleepForFuture(() -> expectThrows(CancellationException.class, receive::join));
        assertTrue(receive.cancel(false));
        cancelled.result();

        CompletableFuture<Message> last = a.receive(1);
        Background<Object> closed =
                Background.asleepForFuture(() -> expectThrows(CompletionException.class, last::join));
        a.close();
        closed.result();
        assertFails(last, Reason.CLOSED);
    }

    private static void serve(Messenger messenger, AtomicInteger served) {
        CompletableFuture<Void> unused = messenger.receive(1).thenRun(() -> {
            served.incrementAndGet();
            serve(messenger, served);
        });
    }

    private static Item post(Messenger messenger, String peer, Integer tag) {
        CompletableFuture<Message> future = tag == null
                ? peer == null ? messenger.receiveAnyTag() : messenger.receiveAnyTag(peer)
                : peer == null ? messenger.receive(tag) : messenger.receive(peer, tag);
        return new Item(peer, tag, 0, future);
    }

    private static Optional<Item> takeFirst(List<Item> items, Predicate<Item> condition) {
        Optional<Item> first = items.stream().filter(condition).findFirst();
        first.ifPresent(items::remove);
        return first;
    }

    private static void assertMatched(Item receive, Item message) {
        assertGets(receive.future, message.peer, payloadOf(message));
        assertEquals(result(receive.future).tag(), message.tag);
    }

    private static ByteBuffer payloadOf(Item message) {
        return bytes(message.id % 20 == 0 ? 9000 : 8, message.id);
    }

    private static ByteBuffer number(int value) {
        return ByteBuffer.allocate(Integer.BYTES).putInt(0, value);
    }
}
