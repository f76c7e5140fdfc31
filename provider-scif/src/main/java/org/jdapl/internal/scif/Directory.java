package org.jdapl.internal.scif;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.device.QualifierDirectory;
import org.jdapl.internal.common.os.Undo;

/** Host-wide qualifiers: each is a socket that tells whoever connects the address of its holder. */
final class Directory implements QualifierDirectory {
    private final ScifDevice device;
    private final Rendezvous rendezvous;
    private final Set<UnixSocket> questions = new HashSet<>();

    Directory(ScifDevice device, Rendezvous rendezvous) {
        this.device = device;
        this.rendezvous = rendezvous;
    }

    @Override
    public Claim claim(int port, IaAddress address) {
        Rendezvous.Door door = rendezvous.open(Rendezvous.qualifierName(port));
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
        try (Undo undo = new Undo()) {
            undo.add(claim::release);
            door.serve(device, caller -> {
                caller.send(LinkMessage.holder(address), null);
                caller.close();
            });
            undo.commit();
        }
        return claim;
    }

    @Override
    public void lookUp(int port, Consumer<Optional<IaAddress>> answer) {
        UnixSocket socket = rendezvous.dial(Rendezvous.qualifierName(port));
        if (socket == null) {
            answer.accept(Optional.empty());
            return;
        }
        synchronized (device) {
            questions.add(socket);
            device.poller.add(socket.number(), () -> hear(socket, answer));
        }
    }

    void close() {
        synchronized (device) {
            List.copyOf(questions).forEach(this::drop);
        }
    }

    private void hear(UnixSocket socket, Consumer<Optional<IaAddress>> answer) {
        synchronized (device) {
            if (!questions.contains(socket)) {
                return;
            }
            try (UnixSocket.Packet packet = socket.receive()) {
                if (packet != null || socket.hasEnded()) {
                    drop(socket);
                    answer.accept(packet == null ? Optional.empty() : holderIn(packet.message()));
                }
            }
        }
    }

    private Optional<IaAddress> holderIn(LinkMessage message) {
        try {
            message.requireOurVersion();
            return Optional.of(message.holderAddress()).filter(IaAddress::isFabric);
        } catch (DatException e) {
            device.context.log().warn("the holder of a qualifier is unusable: " + e.getMessage());
            return Optional.empty();
        }
    }

    private void drop(UnixSocket socket) {
        questions.remove(socket);
        device.poller.remove(socket.number());
        socket.close();
    }
}
