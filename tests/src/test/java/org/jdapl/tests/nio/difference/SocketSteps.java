package org.jdapl.tests.nio.difference;

import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;
import static org.testng.Assert.assertEquals;

import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jdapl.tests.support.Background;

/** The random steps of a script on one connection. Each waits for its outcome, and records it. */
final class SocketSteps {
    /** These lengths are around the size of the smallest ring, and of its parts. */
    private static final int[] EDGES = {1023, 1024, 2048, 4095, 4096, 4097, 8192, 12_289};

    private static final int LONGEST = 200_000;
    private static final int[] INTERESTS = {0, OP_READ, OP_READ, OP_WRITE, OP_READ | OP_WRITE, OP_READ | OP_WRITE};

    private final Random random;
    private final List<Selector> selectors;
    private final Consumer<String> log;
    private final Set<String> afterMetReset;

    /** @param afterMetReset what a read may give once a write has met a reset, which is meant to depend on the route */
    SocketSteps(Random random, List<Selector> selectors, Set<String> afterMetReset, Consumer<String> log) {
        this.afterMetReset = afterMetReset;
        this.random = random;
        this.selectors = selectors;
        this.log = log;
    }

    /** Takes a step that leaves both directions as open as they are. */
    void use(ScriptEnd end) throws Exception {
        switch (random.nextInt(20)) {
            case 0, 1, 2, 3 -> write(end);
            case 4, 5, 6 -> read(end);
            case 7, 8 -> stream(end);
            case 9 -> flood(end);
            case 10 -> transferNothing(end);
            case 11, 12 -> changeMode(end);
            case 13, 14, 15 -> changeKey(end);
            case 16 -> moveKey(end);
            default -> select(end);
        }
    }

    /** Shuts a direction down, or closes. */
    void finish(ScriptEnd end) throws Exception {
        switch (random.nextInt(7)) {
            case 0, 1 -> shutdownOutput(end);
            case 2 -> shutdownInput(end);
            default -> close(end, random.nextInt(3) == 0);
        }
    }

    void send(ScriptEnd end, int length) {
        Random shapes = fork();
        step(end, "write " + length, () -> end.send(shapes, length));
    }

    private void drain(ScriptEnd end) {
        Random shapes = fork();
        step(end, "read all", () -> end.drain(shapes));
    }

    /** Writes on another thread, and starts to read once an action has returned. */
    void stream(ScriptEnd end, int length, Trial.Action beforeReading) {
        Random sources = fork();
        Random targets = fork();
        int total = (int) end.peer().unread() + length;
        step(end, "stream " + length, () -> {
            Background<String> writer = Background.call(() -> Outcomes.of(() -> end.send(sources, length)));
            beforeReading.run();
            String read = end.peer().receive(targets, total, 1);
            return read.equals("received") ? writer.result() + ", " + end.peer().drain(targets) : read;
        });
    }

    void shutdownOutput(ScriptEnd end) {
        step(end, "shutdownOutput", () -> Trial.done(end::shutdownOutput));
    }

    void read(ScriptEnd end) {
        SocketChannel channel = end.channel();
        Random shapes = fork();
        if (!end.canRead()) {
            step(end, "read", () -> Shape.target(shapes, 10).read(channel));
        } else if (end.peer().isFlooded() || (end.unread() > 0 && random.nextBoolean())) {
            drain(end);
        } else if (end.unread() > 0) {
            int length = 1 + random.nextInt((int) end.unread());
            step(end, "read " + length, () -> end.receive(shapes, length, 0));
        } else if (end.reset() == ScriptEnd.Reset.MET_BY_WRITE) {
            String outcome = Outcomes.of(() -> Io.readSome(channel));
            step(
                    end,
                    "read after a write has met the reset",
                    () -> afterMetReset.contains(outcome) ? "as documented" : outcome);
        } else if (!end.peer().canWrite()) {
            end.meetReset(ScriptEnd.Reset.MET_BY_READ);
            step(end, "read the end", () -> Io.readSome(channel));
        } else if (channel.isBlocking()) {
            step(end, "read with a timeout", () -> {
                channel.socket().setSoTimeout(1);
                return channel.socket().getInputStream().read();
            });
        } else {
            step(end, "read early", () -> Shape.target(shapes, 10).read(channel));
        }
    }

    /** Takes what is left, and then shows whether the stream has ended, and how. */
    void readToTheEnd(ScriptEnd end) {
        if (end.canRead()) {
            drain(end);
        }
        read(end);
    }

    private void close(ScriptEnd end, boolean abort) throws Exception {
        SocketChannel channel = end.channel();
        boolean unread = end.unread() > 0;
        if (abort || unread) {
            drainFlood(end.peer());
        }
        end.awaitArrival();
        end.peer().awaitArrival();
        String how = (abort ? " with SO_LINGER 0" : "")
                + (unread ? " with unread data" : "")
                + (channel.isRegistered() ? " while registered" : "");
        step(end, "close" + how, () -> Trial.done(() -> end.close(abort)));
        // A registered channel keeps its socket until its selectors have run.
        for (Selector selector : selectors) {
            selector.selectNow();
        }
    }

    private void write(ScriptEnd end) {
        if (!end.canWrite() && end.reset() == ScriptEnd.Reset.UNSEEN) {
            // The JDK would hand this write to Linux, and then drop the reset that it gets back.
            read(end);
        } else if (!end.canWrite()) {
            Random shapes = fork();
            step(end, "write", () -> Shape.source(shapes, new byte[10]).write(end.channel()));
        } else if (!end.peer().channel().isOpen()) {
            drainFlood(end);
            end.meetReset(ScriptEnd.Reset.MET_BY_WRITE);
            step(end, "write until it fails", () -> Trial.done(() -> Io.writeUntilItFails(end.channel())));
        } else if (end.peer().canRead() && end.room() > 0) {
            send(end, 1 + random.nextInt(random.nextBoolean() ? end.room() : Math.min(end.room(), 8)));
        } else {
            read(end.peer());
        }
    }

    private void stream(ScriptEnd end) {
        if (end.canWrite() && end.peer().canRead()) {
            int length = random.nextBoolean() ? EDGES[random.nextInt(EDGES.length)] : 1 + random.nextInt(LONGEST);
            stream(end, length, () -> {});
        } else {
            write(end);
        }
    }

    private void flood(ScriptEnd end) {
        if (end.canWrite()
                && end.peer().canRead()
                && !end.isFlooded()
                && !end.channel().isBlocking()) {
            Random shapes = fork();
            step(end, "flood", () -> end.flood(shapes));
        } else {
            write(end);
        }
    }

    /** A reset loses what TCP has not yet sent, and how much that is depends on its buffers. */
    private void drainFlood(ScriptEnd reader) {
        if (reader.peer().isFlooded() && reader.canRead()) {
            drain(reader);
        }
    }

    private void transferNothing(ScriptEnd end) {
        Random shapes = fork();
        step(end, "write nothing", () -> Shape.source(shapes, new byte[0]).write(end.channel()));
        if (end.reset() != ScriptEnd.Reset.MET_BY_WRITE) {
            step(end, "read nothing", () -> Shape.target(shapes, 0).read(end.channel()));
        }
    }

    private void shutdownInput(ScriptEnd end) throws Exception {
        drainFlood(end);
        end.awaitArrival();
        step(end, "shutdownInput", () -> Trial.done(end::shutdownInput));
    }

    private void changeMode(ScriptEnd end) {
        boolean blocking = !end.channel().isBlocking();
        if (blocking && random.nextBoolean()) {
            selectors.forEach(selector -> cancel(end, selector));
        }
        step(end, "configureBlocking " + blocking, () -> end.channel().configureBlocking(blocking) == end.channel());
    }

    private void changeKey(ScriptEnd end) {
        Selector selector = anySelector();
        SelectionKey key = end.channel().keyFor(selector);
        int ops = INTERESTS[random.nextInt(INTERESTS.length)];
        switch (key == null ? 0 : random.nextInt(4)) {
            case 0 -> register(end, selector, ops);
            case 1 -> cancel(end, selector);
            default ->
                step(end, "interestOps " + ops, () -> key.interestOps(ops).interestOps());
        }
    }

    private void moveKey(ScriptEnd end) {
        int from = random.nextInt(2);
        cancel(end, selectors.get(from));
        register(end, selectors.get(1 - from), OP_READ | OP_WRITE);
    }

    private void register(ScriptEnd end, Selector selector, int ops) {
        step(
                end,
                "register " + ops + " with " + selectors.indexOf(selector),
                () -> end.channel().register(selector, ops, end).interestOps());
    }

    private void cancel(ScriptEnd end, Selector selector) {
        SelectionKey key = end.channel().keyFor(selector);
        if (key != null) {
            step(end, "cancel in " + selectors.indexOf(selector), () -> Trial.done(key::cancel));
        }
    }

    /** Selects until all that must become ready is, and records all that is ready then. */
    private void select(ScriptEnd end) {
        Selector selector = anySelector();
        step(end, "select in " + selectors.indexOf(selector), () -> {
            List<SelectionKey> due = selector.keys().stream()
                    .filter(key -> key.isValid() && dueOps(key) != 0)
                    .toList();
            Io.await("the keys are ready", () -> {
                int count = due.isEmpty() ? Io.selectNow(selector) : Io.select(selector);
                assertEquals(count, selector.selectedKeys().size(), "the result of select");
                return selector.selectedKeys().containsAll(due)
                        && due.stream().allMatch(key -> (key.readyOps() & dueOps(key)) == dueOps(key));
            });
            Map<String, Integer> ready = new TreeMap<>();
            for (SelectionKey key : selector.keys()) {
                ScriptEnd owner = (ScriptEnd) key.attachment();
                int ops = selector.selectedKeys().contains(key) ? key.readyOps() : 0;
                ready.put(owner.toString(), ops & owner.certainOps());
            }
            return ready;
        });
    }

    private static int dueOps(SelectionKey key) {
        return key.interestOps() & ((ScriptEnd) key.attachment()).dueOps();
    }

    private Selector anySelector() {
        return selectors.get(random.nextInt(selectors.size()));
    }

    /** The number of calls in a transfer depends on the provider, so their choices must not use up the script's. */
    private Random fork() {
        return new Random(random.nextLong());
    }

    private void step(ScriptEnd end, String what, Callable<?> call) {
        log.accept(end + " " + what + ": " + Outcomes.of(call) + " [" + end.state() + "]");
    }
}
