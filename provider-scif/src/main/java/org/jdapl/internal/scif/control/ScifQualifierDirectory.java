package org.jdapl.internal.scif.control;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.device.QualifierDirectory;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.scif.ScifDevice;

/** Host-wide qualifiers: each is a socket that tells whoever connects the address of its holder. */
public final class ScifQualifierDirectory implements QualifierDirectory {
    private final ScifDevice device;
    private final SocketNamespace rendezvous;
    private final Set<ControlSocket> questions = new HashSet<>();

    public ScifQualifierDirectory(ScifDevice device, SocketNamespace rendezvous) {
        this.device = device;
        this.rendezvous = rendezvous;
    }

    @Override
    public Claim claim(int port, IaAddress address) {
        SocketNamespace.Door door = rendezvous.open(SocketNamespace.qualifierName(port));
        if (door == null) {
            throw new DatException(
                    ReturnType.CONN_QUAL_IN_USE,
                    "the qualifier " + port + " is in use by another listener on this host");
        }
        Claim claim = () -> {
            synchronized (device) {
                door.close(device);
            }
        };
        try (Rollback rollback = new Rollback()) {
            rollback.add(claim::release);
            door.serve(device, caller -> {
                caller.send(ControlMessage.holder(address), null);
                caller.close();
            });
            rollback.commit();
        }
        return claim;
    }

    @Override
    public void lookUp(int port, Consumer<Optional<IaAddress>> answer) {
        ControlSocket socket = rendezvous.dial(SocketNamespace.qualifierName(port));
        if (socket == null) {
            answer.accept(Optional.empty());
            return;
        }
        synchronized (device) {
            questions.add(socket);
            device.poller.add(socket.number(), () -> hear(socket, answer));
        }
    }

    public void close() {
        synchronized (device) {
            List.copyOf(questions).forEach(this::drop);
        }
    }

    private void hear(ControlSocket socket, Consumer<Optional<IaAddress>> answer) {
        synchronized (device) {
            if (!questions.contains(socket)) {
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
            device.context.log().warn("the holder of a qualifier is unusable: " + e.getMessage());
            return Optional.empty();
        }
    }

    private void drop(ControlSocket socket) {
        questions.remove(socket);
        device.poller.remove(socket.number());
        socket.close();
    }
}
