package org.jdapl.internal.channel.connection;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.PublicServicePoint;

/** Listens on a port for byte streams with a labelled {@link Hello}. Its user decides on each request before it costs anything. */
public final class LabelledListener implements AutoCloseable {
    public static final int LABEL_BYTES = Hello.LABEL_BYTES;

    private final ConnectionTable table;
    private final Consumer<Request> handler;
    private final PublicServicePoint servicePoint;
    private final boolean iwarp;
    private final int port;

    /** @param handler runs on the network's task thread, and must see to it that each request is answered */
    public LabelledListener(ConnectionTable table, int port, Consumer<Request> handler) {
        this.table = table;
        this.handler = handler;
        iwarp = table.context().isIwarp();
        servicePoint = table.createServicePoint(iwarp ? IwarpOffers.qualifierOf(port) : port);
        this.port = iwarp ? port : (int) servicePoint.qualifier();
        servicePoint.setAttachment(this);
    }

    public int port() {
        return port;
    }

    @Override
    public void close() {
        servicePoint.close();
    }

    void answer(ConnectionRequest request) {
        Hello hello = Hello.of(request);
        ByteBuffer label = hello == null ? null : hello.label();
        if (hello == null || label == null || !hello.stream()) {
            table.reject(request, Hello.Rejection.FORMAT);
        } else if (iwarp && !IwarpOffers.isFor(request.privateData(), port)) {
            table.reject(request, Hello.Rejection.DECLINED);
        } else {
            handler.accept(new Request(request, hello, label));
        }
    }

    /** A request that has not been answered. */
    public final class Request {
        private final ConnectionRequest request;
        private final IaAddress peer;
        private final Hello hello;
        private final ByteBuffer label;

        private Request(ConnectionRequest request, Hello hello, ByteBuffer label) {
            this.request = request;
            this.hello = hello;
            this.label = label;
            peer = request.remoteAddress();
        }

        public ByteBuffer label() {
            return label.asReadOnlyBuffer();
        }

        public IaAddress peer() {
            return peer;
        }

        /** Starts the handshake. The future fails with an {@link IOException}, or at a shortage with a {@link DatException}. */
        public CompletableFuture<Connection> accept(long timeoutNanos) {
            try {
                return table.accept(request, hello, timeoutNanos);
            } catch (DatException e) {
                decline();
                return CompletableFuture.failedFuture(e);
            }
        }

        public void decline() {
            table.reject(request, Hello.Rejection.DECLINED);
        }
    }
}
