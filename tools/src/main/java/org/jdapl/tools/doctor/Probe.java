package org.jdapl.tools.doctor;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import org.jdapl.dat.Capability;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.value.IpAddresses;
import org.jdapl.registry.Dat;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.cli.Text;
import org.jdapl.tools.doctor.LoopbackCheck.Step;
import org.jdapl.tools.dtest.common.PrivateDataPattern;
import org.jdapl.tools.pair.DataPattern;
import org.jdapl.tools.pair.EventWaiter;

/**
 * A small application: the server or the client of the loopback checks. It may run on a user's class path, so it needs
 * no other library than jdapl. It reads one request a line, and reports on standard output.
 *
 * <pre>
 * to the server     NAME
 * from the server   DEVICE_MEMORY finding, on a card
 * from the server   LISTENING ADDRESS,QUALIFIER,TRIPLET,TRIPLET
 * to the client     ADDRESS,QUALIFIER,TRIPLET,TRIPLET,NAME
 * from both         STEP step; then PASSED locality reach, or FAILED step type reason
 * </pre>
 */
final class Probe {
    /** Starts each report, which tells it from what the JVM and the library print. */
    static final String MARK = "jdapl-probe ";

    static final String SERVER = "server";
    static final String NO_TYPE = "-";

    private static final int BYTES = LoopbackCheck.BYTES;
    private static final int DEPTH = 4;
    private static final long CLIENT_SEED = 1;
    private static final long SERVER_SEED = 2;
    // This range lies above the kernel's ephemeral ports, also when scm adds 1000.
    private static final int FIRST_QUALIFIER = 64_001;
    private static final int LAST_QUALIFIER = 64_500;

    enum Report {
        STEP,
        DEVICE_MEMORY,
        LISTENING,
        PASSED,
        FAILED
    }

    private Step step = Step.OPEN;

    private Probe() {}

    /** Serves requests until standard input closes, as it does however the doctor ends. */
    public static void main(String[] arguments) throws IOException {
        Executor checks = Executors.newSingleThreadExecutor();
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            String request = line;
            checks.execute(() -> new Probe().check(arguments[0].equals(SERVER), request));
        }
        Runtime.getRuntime().halt(0);
    }

    private void check(boolean server, String request) {
        String[] fields = request.split(",", server ? 1 : 5);
        String description;
        begin(Step.OPEN);
        try (InterfaceAdapter adapter = Dat.open(fields[fields.length - 1])) {
            description = describe(adapter);
            try {
                begin(Step.REGISTER);
                if (server) {
                    serve(new Side(adapter, SERVER_SEED));
                } else {
                    call(new Side(adapter, CLIENT_SEED), fields);
                }
            } catch (Throwable failure) {
                fail(failure);
                // The doctor ends this process. Closing would make the peer fail too, and hide the cause.
                while (true) {
                    LockSupport.park();
                }
            }
        } catch (Throwable failure) {
            fail(failure);
            return;
        }
        report(Report.PASSED, description);
    }

    /** Returns the adapter's locality, and whether it could reach other hosts but has a loopback or link-local IPv6 address. */
    private static String describe(InterfaceAdapter adapter) {
        IaAddress address = adapter.address();
        boolean unreachable = adapter.attributes().supports(Capability.OTHER_HOSTS)
                && !address.isFabric()
                && (address.host().isLoopbackAddress() || IpAddresses.isLinkLocalIpv6(address.host()));
        return adapter.attributes().named().getOrDefault("JDAPL_LOCALITY", "HST") + " " + unreachable;
    }

    private void serve(Side side) throws InterruptedException {
        DeviceMemoryCheck.findings(side.zone).forEach(finding -> report(Report.DEVICE_MEMORY, finding));
        LocalMemoryRegion message = side.zone.allocate(BYTES, Privilege.LOCAL_WRITE);
        side.endpoint.postReceive(message, 0, BYTES, 0);
        begin(Step.CONNECT);
        report(
                Report.LISTENING,
                side.events.adapter().address() + "," + listen(side.events) + "," + hex(side.target) + ","
                        + hex(side.source));
        ConnectionRequest request =
                expect(side.events, EventType.CONNECTION_REQUEST).request();
        PrivateDataPattern.REQUEST.check(request.privateData());
        request.accept(side.endpoint, PrivateDataPattern.ACCEPT.bytes());
        expect(side.events, EventType.ESTABLISHED);

        // From here on, the client reports the progress.
        step = Step.SEND;
        long length = expect(side.completions, EventType.COMPLETION).length();
        if (length != BYTES) {
            throw new CommandException("a message of " + BYTES + " bytes arrived with a length of " + length);
        }
        requirePattern("a message", CLIENT_SEED, message);
        step = Step.RDMA;
        expect(side.events, EventType.DISCONNECTED);
        requirePattern("an RDMA write", CLIENT_SEED, side.target);
        step = Step.CLOSE;
    }

    private void call(Side side, String[] server) throws InterruptedException {
        begin(Step.CONNECT);
        side.endpoint.connect(
                IaAddress.of(server[0]),
                Long.parseLong(server[1]),
                ChronoUnit.DAYS.getDuration(),
                PrivateDataPattern.REQUEST.bytes());
        PrivateDataPattern.ACCEPT.check(
                expect(side.events, EventType.ESTABLISHED).privateData());

        begin(Step.SEND);
        side.endpoint.postSend(side.source, 0, BYTES, 0);
        expect(side.completions, EventType.COMPLETION);

        begin(Step.RDMA);
        side.endpoint.postRdmaWrite(side.source, 0, BYTES, region(server[2]), 0, 0);
        expect(side.completions, EventType.COMPLETION);
        // On iWARP only the read's completion shows that the write before it has landed.
        side.endpoint.postRdmaRead(side.target, 0, BYTES, region(server[3]), 0, 0);
        expect(side.completions, EventType.COMPLETION);
        requirePattern("an RDMA read", SERVER_SEED, side.target);

        begin(Step.CLOSE);
        side.endpoint.disconnect();
        expect(side.events, EventType.DISCONNECTED);
    }

    private static long listen(EventDispatcher requests) {
        for (int qualifier = FIRST_QUALIFIER; ; qualifier++) {
            try {
                return requests.adapter()
                        .createPublicServicePoint(qualifier, requests)
                        .qualifier();
            } catch (DatException e) {
                if (e.type() != ReturnType.CONN_QUAL_IN_USE || qualifier == LAST_QUALIFIER) {
                    throw e;
                }
            }
        }
    }

    /** Waits without a deadline, since the doctor has one for the whole check. */
    private static Event expect(EventDispatcher events, EventType type) throws InterruptedException {
        Event event = EventWaiter.blocking(EventWaiter.LivenessCheck.NONE).next(events);
        if (event.type() != type) {
            throw new CommandException("the connection reported " + Text.describe(event));
        }
        if (type == EventType.COMPLETION && event.status() != CompletionStatus.SUCCESS) {
            throw CommandException.of(event);
        }
        return event;
    }

    private static void requirePattern(String what, long seed, LocalMemoryRegion actual) {
        ByteBuffer expected = ByteBuffer.allocate(BYTES);
        DataPattern.fillRandom(expected, seed);
        DataPattern.requireEqual(what, expected, actual.view(0, BYTES), 0);
    }

    private static String hex(LocalMemoryRegion region) {
        return HexFormat.of().formatHex(region.remote().toTriplet());
    }

    private static RemoteRegion region(String hex) {
        return RemoteRegion.fromTriplet(HexFormat.of().parseHex(hex));
    }

    private void begin(Step next) {
        step = next;
        report(Report.STEP, next.name());
    }

    private void fail(Throwable failure) {
        // The registry prefixes the provider's message with the entry's name, which the report prints already.
        Throwable told = step == Step.OPEN && failure.getCause() instanceof DatException cause ? cause : failure;
        String type = failure instanceof DatException thrown ? thrown.type().name() : NO_TYPE;
        report(Report.FAILED, step + " " + type + " " + Text.explain(told));
    }

    private static void report(Report kind, String text) {
        System.out.writeBytes((MARK + kind + " " + text.replace("\n", "\\n").replace("\r", "\\r") + "\n")
                .getBytes(StandardCharsets.UTF_8));
        System.out.flush();
    }

    /** One end of the connection. Closing its adapter frees all of its objects. */
    private static final class Side {
        final ProtectionZone zone;
        final EventDispatcher events;
        final EventDispatcher completions;
        final LocalMemoryRegion source;
        final LocalMemoryRegion target;
        final Endpoint endpoint;

        Side(InterfaceAdapter adapter, long seed) {
            zone = adapter.createProtectionZone();
            events = adapter.createEventDispatcher(DEPTH);
            completions = adapter.createEventDispatcher(2 * DEPTH);
            source = zone.allocate(BYTES, Privilege.LOCAL_WRITE, Privilege.REMOTE_READ);
            target = zone.allocate(BYTES, Privilege.LOCAL_WRITE, Privilege.REMOTE_WRITE);
            endpoint = zone.createEndpoint(EndpointOptions.builder(events)
                    .requestDispatcher(completions)
                    .receiveDispatcher(completions)
                    .requestDepth(DEPTH)
                    .receiveDepth(DEPTH)
                    .build());
            DataPattern.fillRandom(source, BYTES, seed);
        }
    }
}
