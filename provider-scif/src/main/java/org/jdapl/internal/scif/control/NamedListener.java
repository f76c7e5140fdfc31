package org.jdapl.internal.scif.control;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.Objects;
import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.internal.common.io.SeqpacketListener;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Rollback;
import org.jspecify.annotations.Nullable;

/** Listens under one name of a {@link SocketNamespace}, and creates its socket file again if someone removes it. */
final class NamedListener {
    private static final int CHECK_MILLIS = 1000;

    private final ScifContext context;
    private final SocketNamespace namespace;
    private final String name;
    private final Consumer<ControlSocket> handler;
    private final Consumer<DatException> onShortage;

    @GuardedBy("context")
    private @Nullable SeqpacketListener listener;

    /**
     * The socket whose file was removed. It is kept until the next check, to accept the connections that it has queued.
     */
    @GuardedBy("context")
    private @Nullable SeqpacketListener replaced;

    @GuardedBy("context")
    private @Nullable Object fileKey;

    @GuardedBy("context")
    private boolean warned;

    /**
     * Creates a listener that does not listen yet. Both callbacks run under the device monitor.
     *
     * @param handler takes over each connection from an allowed user
     * @param onShortage is told each time that a connection has to stay queued
     */
    NamedListener(
            ScifContext context,
            SocketNamespace namespace,
            String name,
            Consumer<ControlSocket> handler,
            Consumer<DatException> onShortage) {
        this.context = context;
        this.namespace = namespace;
        this.name = name;
        this.handler = handler;
        this.onShortage = onShortage;
    }

    /** Starts to listen, and returns false if the name is taken. */
    boolean tryListen() {
        synchronized (context) {
            boolean listening = bind();
            if (fileKey != null) {
                context.timer().repeat(CHECK_MILLIS, CHECK_MILLIS, this::checkFile);
            }
            return listening;
        }
    }

    void close() {
        synchronized (context) {
            closeReplaced();
            if (listener != null) {
                // Once the socket is closed, another process may take the name, so the file is removed first.
                if (ownsFile()) {
                    namespace.unlink(name);
                }
                listener.close();
                listener = null;
            }
        }
    }

    @GuardedBy("context")
    private boolean bind() {
        FileDescriptor socket = namespace.listen(name);
        if (socket == null) {
            return false;
        }
        try (Rollback rollback = new Rollback()) {
            rollback.add(socket::close);
            rollback.add(() -> namespace.unlink(name));
            SeqpacketListener next = new SeqpacketListener(socket, context.loop(), context, this::admit, onShortage);
            rollback.commit();
            replaced = listener;
            listener = next;
        }
        fileKey = namespace.fileKey(name);
        return true;
    }

    private void admit(FileDescriptor accepted) {
        ControlSocket socket = new ControlSocket(accepted);
        if (namespace.isAllowed(socket)) {
            handler.accept(socket);
        } else {
            socket.close();
        }
    }

    /** Returns true once this listener is closed. */
    private boolean checkFile() {
        synchronized (context) {
            closeReplaced();
            if (listener != null && !ownsFile()) {
                restoreFile();
            }
            return listener == null;
        }
    }

    @GuardedBy("context")
    private void restoreFile() {
        String failure;
        try {
            failure = namespace.removeIfDead(name) && bind() ? null : "another file has taken its name";
        } catch (DatException e) {
            failure = e.getMessage();
        }
        if (failure == null || !warned) {
            context.log()
                    .warn("the socket file " + name + " " + namespace.describe() + " was removed, and "
                            + (failure == null ? "has been created again" : "new peers cannot find it: " + failure));
        }
        warned = failure != null;
    }

    @GuardedBy("context")
    private boolean ownsFile() {
        return fileKey != null && Objects.equals(fileKey, namespace.fileKey(name));
    }

    @GuardedBy("context")
    private void closeReplaced() {
        if (replaced != null) {
            replaced.close();
            replaced = null;
        }
    }
}
