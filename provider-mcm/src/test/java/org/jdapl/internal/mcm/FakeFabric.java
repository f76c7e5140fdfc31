package org.jdapl.internal.mcm;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.cm.CmContext;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.common.cm.wire.CmOp;
import org.jdapl.internal.common.cm.wire.CmSocket;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.mcm.wire.CmCodec;
import org.jdapl.internal.mcm.wire.UdCmMessage;

/** Carries datagrams between CMs in memory, and loses, duplicates or delays them as a test says. */
final class FakeFabric {
    static final int CM_QP_NUMBER = 7;

    final CmCodec codec;
    final VirtualClock clock = new VirtualClock();
    final List<byte[]> datagrams = new ArrayList<>();
    final List<Sent> sent = new ArrayList<>();
    final List<FabricAddress> forgotten = new ArrayList<>();

    /** Gives the delay in milliseconds of each copy of a message that arrives. */
    Function<UdCmMessage, List<Integer>> delaysOf = message -> List.of(0);

    boolean routable = true;
    boolean starved;
    String dropCause;

    private final Map<FabricAddress, Consumer<byte[]>> receivers = new HashMap<>();

    record Sent(long millis, UdCmMessage message) {}

    FakeFabric(CmCodec codec) {
        this.codec = codec;
    }

    /** Gives a device a new address, and lets datagrams for the old one still arrive. */
    void move(FakeDevice device, FabricAddress address) {
        receivers.put(address, receivers.get(device.address()));
        device.current().set(address);
    }

    /** Passes the messages for a port to a peer that the test plays itself. */
    void attach(FabricAddress port, Consumer<UdCmMessage> peer) {
        receivers.put(port, datagram -> peer.accept(codec.decode(datagram).orElseThrow()));
    }

    UdConnectionManager open(FakeDevice device, Map<String, String> settings) {
        return open(device, settings, Locality.HST);
    }

    UdConnectionManager open(FakeDevice device, Map<String, String> settings, Locality locality) {
        return new UdConnectionManager(
                new CmContext(
                        null, device, clock, Settings.of(settings), Log.of("test", Settings.of(Map.of())), locality),
                codec,
                (depth, receiver) -> {
                    receivers.put(device.address(), receiver);
                    return new Socket(device.address());
                },
                clock::nanos);
    }

    /** Gives the next message of a kind these delays, and lets all others through. */
    void once(CmOp op, Integer... delays) {
        AtomicBoolean pending = new AtomicBoolean(true);
        delaysOf = message -> message.op() == op && pending.getAndSet(false) ? List.of(delays) : List.of(0);
    }

    void loseAll(CmOp... ops) {
        delaysOf = message -> List.of(ops).contains(message.op()) ? List.of() : List.of(0);
    }

    List<CmOp> ops() {
        return sent.stream().map(entry -> entry.message().op()).toList();
    }

    List<Long> times(CmOp op) {
        return sent.stream()
                .filter(entry -> entry.message().op() == op)
                .map(Sent::millis)
                .toList();
    }

    UdCmMessage first(CmOp op) {
        return sent.get(ops().indexOf(op)).message();
    }

    void inject(UdCmMessage message) {
        deliver(message.destination().cmQp().port(), codec.encode(message));
        clock.runDueTasks();
    }

    void deliver(FabricAddress to, byte[] datagram) {
        receivers.forEach((address, receiver) -> {
            if (address.matches(to)) {
                receiver.accept(datagram);
            }
        });
    }

    private final class Socket implements CmSocket {
        private final FabricAddress address;

        Socket(FabricAddress address) {
            this.address = address;
        }

        @Override
        public int queuePair() {
            return CM_QP_NUMBER;
        }

        @Override
        public void send(FabricAddress peer, int queuePair, byte[] datagram) {
            if (starved) {
                throw new DatException(ReturnType.INSUFFICIENT_RESOURCES, "Too many open files");
            }
            if (!routable) {
                throw new DatException(ReturnType.INVALID_ADDRESS, "no route");
            }
            UdCmMessage message = codec.decode(datagram).orElseThrow(AssertionError::new);
            datagrams.add(datagram);
            sent.add(new Sent(clock.millis(), message));
            if (queuePair == CM_QP_NUMBER) {
                for (int delay : delaysOf.apply(message)) {
                    clock.schedule(TimeUnit.MILLISECONDS.toNanos(delay), () -> deliver(peer, datagram));
                }
            }
        }

        @Override
        public void forget(FabricAddress peer) {
            forgotten.add(peer);
        }

        @Override
        public Optional<String> failure(FabricAddress peer) {
            return Optional.ofNullable(dropCause);
        }

        @Override
        public void afterDeliveriesFrom(FabricAddress peer, Runnable task) {
            task.run();
        }

        @Override
        public void close() {}

        @Override
        public void shutDown() {
            receivers.remove(address);
        }
    }
}
