package org.jdapl.internal.nio.move;

import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.channel.connection.Connection;
import org.jdapl.internal.channel.connection.ConnectionTable;
import org.jdapl.internal.channel.connection.LabelledListener;

/**
 * Connects an adapter to itself once. A JVM's first handshake loads hundreds of classes, and in that time TCP would carry
 * most of a transfer.
 */
final class HandshakeWarmUp {
    private HandshakeWarmUp() {}

    static void start(ConnectionTable table, IaAddress own) {
        byte[] random = new byte[LabelledListener.LABEL_BYTES];
        ThreadLocalRandom.current().nextBytes(random);
        ByteBuffer label = ByteBuffer.wrap(random);
        LabelledListener listener;
        try {
            listener = new LabelledListener(table, 0, request -> {
                if (request.label().equals(label)) {
                    closeOnceMade(request.accept(MoveContext.HANDSHAKE_NANOS));
                } else {
                    request.decline();
                }
            });
        } catch (DatException e) {
            // A real move meets the same shortage, and reports it.
            return;
        }
        try {
            CompletableFuture<Connection> attempt =
                    table.connect(own, listener.port(), label, MoveContext.HANDSHAKE_NANOS);
            Future<?> unused = attempt.whenComplete((connection, error) -> listener.close());
            closeOnceMade(attempt);
        } catch (DatException e) {
            listener.close();
        }
    }

    private static void closeOnceMade(CompletableFuture<Connection> attempt) {
        Future<?> unused = attempt.thenAccept(Connection::closeInBackground);
    }
}
