package org.jdapl.internal.proxy.server.resource;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jdapl.internal.common.core.Transport;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.proxy.server.dispatch.RequestHandlers;
import org.jdapl.internal.proxy.server.quota.RequestChecks;
import org.jdapl.internal.proxy.server.resource.ClientResource.Kind;
import org.jdapl.internal.proxy.wire.Envelope;
import org.jdapl.internal.proxy.wire.QueuePairLayout;
import org.jdapl.internal.proxy.wire.Replies.Addresses;
import org.jdapl.internal.proxy.wire.Replies.Created;
import org.jdapl.internal.proxy.wire.Requests.AskAddresses;
import org.jdapl.internal.proxy.wire.Requests.CreatePair;
import org.jdapl.internal.proxy.wire.Requests.CreatePairWithStatus;
import org.jdapl.internal.proxy.wire.Requests.CreatePool;
import org.jdapl.internal.proxy.wire.Requests.CreateRegion;
import org.jdapl.internal.proxy.wire.Requests.CreateWindow;
import org.jdapl.internal.proxy.wire.Requests.CreateZone;
import org.jdapl.internal.proxy.wire.Requests.FindRoute;
import org.jdapl.internal.proxy.wire.Requests.Free;
import org.jdapl.internal.proxy.wire.Requests.FreeQueue;
import org.jdapl.internal.proxy.wire.Requests.QueueShape;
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
        handlers.onSlowCall(CreateZone.class, (request, envelope) -> createPd());
        handlers.onSlowCall(CreateRegion.class, this::createRegion);
        handlers.onSlowCall(CreateWindow.class, (request, envelope) -> createWindow(request));
        handlers.onCall(FindRoute.class, this::createAddressHandle);
        handlers.onSlowCall(CreatePool.class, (request, envelope) -> createSrq(request));
        handlers.onSlowCall(CreatePair.class, (request, envelope) -> createQp(request, false));
        handlers.onSlowCall(CreatePairWithStatus.class, (request, envelope) -> createQp(request.pair(), true));
        handlers.onSlowCommand(StopPair.class, request -> qp(request.qp()).stop());
        handlers.onSlowCommand(RestartPair.class, request -> qp(request.qp()).restart());
        handlers.onSlowCommand(FreeQueue.class, request -> table.free(ClientCompletionQueue.idOf(request.cq())));
        handlers.onSlowCommand(Free.class, request -> table.free(request.id()));
    }

    private Addresses addresses() {
        Transport transport = context.transport();
        context.requireReadable(transport.cm().address());
        return new Addresses(transport.device().address(), transport.cm().address());
    }

    private CompletableFuture<Envelope> createPd() {
        return table.createOnWorker(Kind.PD, List.of(), id -> new ClientProtectionDomain(context, id));
    }

    private CompletableFuture<Envelope> createRegion(CreateRegion request, Envelope envelope) {
        ClientProtectionDomain pd = pd(request.pd());
        FileDescriptor file = RequestChecks.inProxy(envelope::requireFile);
        return table.createOnWorker(Kind.REGION, List.of(pd), id -> new ClientRegion(context, id, pd, request, file));
    }

    private CompletableFuture<Envelope> createWindow(CreateWindow request) {
        ClientProtectionDomain pd = pd(request.pd());
        return table.createOnWorker(Kind.WINDOW, List.of(pd), id -> new ClientWindow(context, id, pd));
    }

    private Created createAddressHandle(FindRoute request) {
        ClientProtectionDomain pd = pd(request.pd());
        return new Created(table.create(
                        Kind.ADDRESS_HANDLE,
                        List.of(pd),
                        id -> new ClientAddressHandle(context, id, pd, request.peer()))
                .id);
    }

    private CompletableFuture<Envelope> createSrq(CreatePool request) {
        ClientProtectionDomain pd = pd(request.pd());
        return table.createOnWorker(Kind.SRQ, List.of(pd), id -> new ClientSrq(context, id, pd, request));
    }

    private CompletableFuture<Envelope> createQp(CreatePair request, boolean hasStatus) {
        ClientQueuePair.Parents parents = new ClientQueuePair.Parents(
                pd(request.pd()),
                request.srq() == 0 ? null : table.get(request.srq(), ClientSrq.class),
                cq(request.requests()),
                cq(request.receives()));
        QueuePairLayout layout = new QueuePairLayout(request.requests(), request.receives(), hasStatus);
        return table.createOnWorker(
                Kind.QP, parents.all(), id -> new ClientQueuePair(context, id, parents, request.type(), layout));
    }

    private ClientCompletionQueue cq(QueueShape shape) {
        int id = ClientCompletionQueue.idOf(shape.cq());
        return table.find(id) instanceof ClientCompletionQueue cq
                ? cq
                : table.addCq(() -> new ClientCompletionQueue(context, id));
    }

    private ClientProtectionDomain pd(int id) {
        return table.get(id, ClientProtectionDomain.class);
    }

    private ClientQueuePair qp(int id) {
        return table.get(id, ClientQueuePair.class);
    }
}
