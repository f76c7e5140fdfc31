package org.jdapl.tests.nio.difference;

import static java.nio.channels.SelectionKey.OP_READ;
import static org.jdapl.tests.support.Waiting.until;

import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReference;
import org.testng.SkipException;
import org.testng.annotations.Test;

/** Blocking calls on virtual threads, which must not hold on to their carriers. JDK 17 skips these. */
@Test(dataProvider = DifferenceCase.ROUTES)
public final class VirtualThreadChecks extends DifferenceCase {
    private static final int THREADS = 1000;

    public void blockedCallsEndWhenTheirPeerActs(Route route) {
        compare(route, t -> {
            ServerSocketChannel listener = t.listener();
            AtomicReference<SocketChannel> accepted = new AtomicReference<>();
            Virtual acceptor = Virtual.parkedIn(() -> accepted.getAndSet(listener.accept()));
            SocketChannel client = t.channel();
            t.see(Virtual.start(() -> client.connect(listener.getLocalAddress()))::result);
            t.see(acceptor::result);
            Pair pair = t.greet(client, accepted.get());
            Virtual reader = Virtual.parkedIn(() -> Io.read(client, 1));
            Virtual writer = Virtual.parkedIn(
                    () -> Trial.done(() -> client.socket().getOutputStream().write(new byte[Io.TOO_MUCH])));
            Io.skip(pair.server(), Io.TOO_MUCH);
            t.see(writer::result);
            Io.write(pair.server(), "a");
            t.see(reader::result);
            client.socket().setSoTimeout(10);
            t.see(Virtual.start(client.socket().getInputStream()::read)::result);
        });
    }

    public void interruptAndCloseEndBlockedCalls(Route route) {
        compare(route, t -> {
            for (boolean interrupt : new boolean[] {true, false}) {
                SocketChannel channel = t.pair().client();
                ServerSocketChannel listener = t.listener();
                ServerSocket server = t.own(t.route().serverSocketFactory().createServerSocket(0, 5, Trial.ADDRESS));
                Socket socket = t.route().socketFactory().createSocket(Trial.ADDRESS, server.getLocalPort());
                t.greet(socket, server.accept());
                seeEnd(t, interrupt, channel, () -> channel.read(Io.room()));
                seeEnd(t, interrupt, listener, listener::accept);
                seeEnd(t, interrupt, socket, socket.getInputStream()::read);
                seeEnd(t, interrupt, server, server::accept);
                t.see(() -> List.of(channel.isOpen(), listener.isOpen(), socket.isClosed(), server.isClosed()));
            }
        });
    }

    /** On JDK 21 a select keeps its carrier, so this does not wait for the thread to park. */
    public void selectEndsOnDataAndOnAWakeup(Route route) {
        compare(route, t -> {
            Selector selector = t.selector();
            Pair pair = t.nonBlockingPair();
            pair.client().register(selector, OP_READ);
            t.see(Virtual.start(() -> selector.select(10))::result);
            Virtual select = Virtual.start(selector::select);
            selector.wakeup();
            t.see(select::result);
            select = Virtual.start(selector::select);
            Io.write(pair.server(), "a");
            t.see(select::result);
        });
    }

    /** There are far fewer carriers, so the last threads start only if the first have let go of theirs. */
    public void thousandThreadsBlockAtOnce(Route route) {
        compare(route == Route.MOVED ? Route.SMALL_RING : route, t -> {
            ServerSocketChannel listener = t.listener();
            List<Pair> pairs = new ArrayList<>();
            List<Virtual> readers = new ArrayList<>();
            for (int i = 0; i < THREADS; i++) {
                Pair pair = t.pair(listener);
                pairs.add(pair);
                readers.add(Virtual.parkedIn(() -> Io.read(pair.server(), 4)));
            }
            for (int i = 0; i < THREADS; i++) {
                Io.write(pairs.get(i).client(), Integer.toString(1000 + i));
            }
            readers.forEach(reader -> t.see(reader::result));
        });
    }

    private static void compare(Route route, Trial.Scenario scenario) {
        if (Runtime.version().feature() < 21) {
            throw new SkipException("this JDK has no virtual threads");
        }
        Trial.compare(route, scenario);
    }

    private static void seeEnd(Trial t, boolean interrupt, AutoCloseable subject, Callable<?> call) throws Exception {
        Virtual blocked = Virtual.parkedIn(call);
        if (interrupt) {
            blocked.thread().interrupt();
        } else {
            subject.close();
        }
        t.see(blocked::result);
    }

    /** A call on a virtual thread. The tests are compiled for JDK 17, so it starts by reflection. */
    private record Virtual(Thread thread, FutureTask<String> task) {
        static Virtual start(Callable<?> call) throws ReflectiveOperationException {
            FutureTask<String> task = new FutureTask<>(() -> Outcomes.ofBlocked(call));
            return new Virtual(
                    (Thread) Thread.class
                            .getMethod("startVirtualThread", Runnable.class)
                            .invoke(null, task),
                    task);
        }

        static Virtual parkedIn(Callable<?> call) throws ReflectiveOperationException {
            Virtual virtual = start(call);
            Set<Thread.State> parked = EnumSet.of(Thread.State.WAITING, Thread.State.TIMED_WAITING);
            until(
                    "the virtual thread parks",
                    () -> parked.contains(virtual.thread().getState()));
            return virtual;
        }

        String result() throws Exception {
            until("the virtual thread ends", task::isDone);
            return task.get();
        }
    }
}
