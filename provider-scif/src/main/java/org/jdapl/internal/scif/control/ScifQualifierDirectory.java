package org.jdapl.internal.scif.control;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.device.QualifierDirectory;

/**
 * The host-wide qualifiers. Each qualifier in use is a listening socket, which sends its holder's address to every
 * client.
 */
public final class ScifQualifierDirectory implements QualifierDirectory {
    private final ScifContext context;
    private final SocketNamespace namespace;

    /** The sockets of the look-ups that have not been answered. */
    @GuardedBy("context")
    private final Set<ControlSocket> lookUps = new HashSet<>();

    public ScifQualifierDirectory(ScifContext context, SocketNamespace namespace) {
        this.context = context;
        this.namespace = namespace;
    }

    @Override
    public Claim claim(int port, IaAddress address) {
        SocketNamespace.NamedListener listener =
                namespace.listen(SocketNamespace.qualifierName(port), context, client -> {
                    client.send(ControlMessage.holder(address));
                    client.close();
                });
        if (listener == null) {
            throw new DatException(
                    ReturnType.CONN_QUAL_IN_USE,
                    "the qualifier " + port + " is in use by another listener on this host");
        }
        return listener::close;
    }

    @Override
    public void lookUp(int port, Consumer<Optional<IaAddress>> answer) {
        ControlSocket socket = namespace.connect(SocketNamespace.qualifierName(port));
        if (socket == null) {
            answer.accept(Optional.empty());
            return;
        }
        synchronized (context) {
            lookUps.add(socket);
            context.loop().add(socket.number(), () -> readAnswer(socket, answer));
        }
    }

    public void close() {
        synchronized (context) {
            for (ControlSocket socket : List.copyOf(lookUps)) {
                drop(socket);
            }
        }
    }

    private void readAnswer(ControlSocket socket, Consumer<Optional<IaAddress>> answer) {
        synchronized (context) {
            if (!lookUps.contains(socket)) {
                return;
            }
            try (ControlSocket.Packet packet = socket.receive()) {
                if (packet != null || socket.hasEnded()) {
                    drop(socket);
                    answer.accept(packet == null ? Optional.empty() : holderIn(packet.message()));
                }
            }
        }
    }

    private Optional<IaAddress> holderIn(ControlMessage message) {
        try {
            message.requireOurVersion();
            return Optional.of(message.holderAddress()).filter(IaAddress::isFabric);
        } catch (DatException e) {
            context.log().warn("the holder of a qualifier is unusable: " + e.getMessage());
            return Optional.empty();
        }
    }

    @GuardedBy("context")
    private void drop(ControlSocket socket) {
        lookUps.remove(socket);
        context.loop().remove(socket.number());
        socket.close();
    }
}
