package org.jdapl.internal.mcm;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.common.cm.CmRequest;
import org.jdapl.internal.common.cm.ConnectionManager;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.mcm.wire.CmCodec;
import org.jdapl.internal.mcm.wire.McmCodec;
import org.testng.annotations.BeforeMethod;

/** Two adapters with an endpoint each, of which the server listens. */
abstract class CmFixture {
    static final long QUALIFIER = 45_248;
    static final byte[] QUESTION = {1, 2, 3};
    static final byte[] ANSWER = {4, 5, 6, 7, 8};
    static final long HOUR = 3_600_000;

    FakeFabric fabric;
    VirtualClock clock;
    UdConnectionManager client;
    UdConnectionManager server;
    ConnectionManager.Listener listener;
    FakeEndpoint active;
    FakeEndpoint passive;
    List<CmRequest> requests;
    Consumer<CmRequest> policy;

    @BeforeMethod
    public void openDefault() {
        open(Map.of());
    }

    void open(Map<String, String> settings) {
        open(FakeDevice.roce(1, 4096), FakeDevice.roce(2, 1024), settings);
    }

    void open(FakeDevice clientDevice, FakeDevice serverDevice, Map<String, String> settings) {
        fabric = new FakeFabric(codec());
        clock = fabric.clock;
        client = fabric.open(clientDevice, settings);
        server = fabric.open(serverDevice, settings);
        active = new FakeEndpoint(11);
        passive = new FakeEndpoint(22);
        requests = new ArrayList<>();
        policy = this::accept;
        listener = server.listen(QUALIFIER, request -> {
            requests.add(request);
            policy.accept(request);
        });
    }

    CmCodec codec() {
        return new McmCodec();
    }

    void holdRequests() {
        policy = request -> {};
    }

    void accept(CmRequest request) {
        passive.connection = request.accept(passive, ANSWER);
        assertEvents(passive);
    }

    void connect() {
        connect(server.address(), QUALIFIER);
    }

    void connect(IaAddress address, long qualifier) {
        active.connection = client.connect(active, address, qualifier, QUESTION);
        assertEvents(active);
        clock.runDueTasks();
    }

    static FabricAddress portOf(ConnectionManager cm) {
        return FabricAddress.of(cm.address());
    }

    static void assertEvents(FakeEndpoint endpoint, EventType... expected) {
        assertEquals(endpoint.events, List.of(expected));
    }

    void assertBoth(EventType... expected) {
        assertEvents(active, expected);
        assertEvents(passive, expected);
    }

    void assertIdle() {
        assertTrue(clock.isIdle(), "a timer still runs");
    }

    static void assertMentions(String text, Object... parts) {
        for (Object part : parts) {
            assertTrue(text.contains(part.toString()), "'" + text + "' lacks '" + part + "'");
        }
    }
}
