package org.jdapl.internal.proxy.server.resource;

import java.util.Optional;
import org.jdapl.internal.common.core.Transport;
import org.jdapl.internal.proxy.wire.Envelope;
import org.jdapl.internal.proxy.wire.Replies.Addresses;
import org.jdapl.internal.proxy.wire.Replies.Created;
import org.jdapl.internal.proxy.wire.Requests.AskAddresses;
import org.jdapl.internal.proxy.wire.Requests.CreatePair;
import org.jdapl.internal.proxy.wire.Requests.CreatePool;
import org.jdapl.internal.proxy.wire.Requests.CreateRegion;
import org.jdapl.internal.proxy.wire.Requests.CreateWindow;
import org.jdapl.internal.proxy.wire.Requests.CreateZone;
import org.jdapl.internal.proxy.wire.Requests.FindRoute;
import org.jdapl.internal.proxy.wire.Requests.Free;
import org.jdapl.internal.proxy.wire.Requests.FreeQueue;
import org.jdapl.internal.proxy.wire.Requests.RestartPair;
import org.jdapl.internal.proxy.wire.Requests.StopPair;

/** Handles a client's requests to the device SPI. */
final class DeviceService {
    private final ClientContext context;
    private final ResourceTable table;

    DeviceService(ClientContext context) {
        this.context = context;
        table = context.table();
    }

    void addTo(RequestHandlers handlers) {
        handlers.onCall(AskAddresses.class, request -> addresses());
        handlers.onCall(CreateZone.class, request -> createPd());
        handlers.onCallWithFile(CreateRegion.class, this::createRegion);
        handlers.onCall(CreateWindow.class, this::createWindow);
        handlers.onCall(FindRoute.class, this::createAddressHandle);
        handlers.onCallWithFile(CreatePool.class, (request, envelope) -> createSrq(request));
        handlers.onCallWithFile(CreatePair.class, (request, envelope) -> createQp(request));
        handlers.onCommand(StopPair.class, request -> qp(request.qp()).stop());
        handlers.onCommand(RestartPair.class, request -> qp(request.qp()).restart());
        handlers.onCommand(FreeQueue.class, request -> context.agent().freeCq(request.cq()));
        handlers.onCommand(Free.class, this::free);
    }

    private Addresses addresses() {
        Transport transport = context.transport();
        return new Addresses(transport.device().address(), transport.cm().address());
    }

    private Created createPd() {
        return table.create(ClientResource.Kind.PD, id -> new ClientProtectionDomain(context, id))
                .describe();
    }

    private Envelope createRegion(CreateRegion request, Envelope envelope) {
        ClientRegion region = table.create(
                ClientResource.Kind.REGION,
                id -> new ClientRegion(context, id, pd(request.pd()), request, envelope.requireFile()));
        return new Envelope(region.describe(), null);
    }

    private Created createWindow(CreateWindow request) {
        return table.create(ClientResource.Kind.WINDOW, id -> new ClientWindow(context, id, pd(request.pd())))
                .describe();
    }

    private Created createAddressHandle(FindRoute request) {
        return table.create(
                        ClientResource.Kind.ADDRESS_HANDLE,
                        id -> new ClientAddressHandle(context, id, pd(request.pd()), request.peer()))
                .describe();
    }

    private Envelope createSrq(CreatePool request) {
        ClientSrq srq =
                table.create(ClientResource.Kind.SRQ, id -> new ClientSrq(context, id, pd(request.pd()), request));
        return new Envelope(srq.describe(), srq.file());
    }

    private Envelope createQp(CreatePair request) {
        ClientQueuePair qp =
                table.create(ClientResource.Kind.QP, id -> new ClientQueuePair(context, id, pd(request.pd()), request));
        return new Envelope(qp.describe(), qp.file());
    }

    /** An unknown id is no error, since a connection may have ended just before its client abandoned it. */
    private void free(Free request) {
        Optional.ofNullable(table.find(request.id())).ifPresent(table::free);
    }

    private ClientProtectionDomain pd(int id) {
        return table.get(id, ClientProtectionDomain.class);
    }

    private ClientQueuePair qp(int id) {
        return table.get(id, ClientQueuePair.class);
    }
}
