package org.jdapl.internal.nio.move;

import java.io.IOException;
import java.net.InetAddress;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.Capability;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.channel.connection.ConnectionTable;
import org.jdapl.internal.channel.endpoint.Failure;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.jvm.FirstUse;
import org.jdapl.registry.Dat;
import org.jspecify.annotations.Nullable;

/** An entry of {@code dat.conf} that connections move to. It opens in the background at its first use, and stays open. */
final class Route {
    private final MoveContext context;
    private final String entry;
    private final boolean remote;
    private final OfferPorts ports;
    private volatile boolean wanted;
    private volatile @Nullable ConnectionTable table;
    private volatile boolean failed;

    /** Only the task thread uses this. */
    private boolean warm;

    /** Carries the kind of a failed handshake through its future. */
    static final class HandshakeException extends IOException {
        private static final long serialVersionUID = 1;

        final boolean declined;

        HandshakeException(Failure failure) {
            super(failure.reason());
            declined = failure.kind() == Failure.Kind.DECLINED;
        }
    }

    /** @param remote whether it is the entry for other hosts */
    Route(MoveContext context, String entry, boolean remote) {
        this.context = context;
        this.entry = entry;
        this.remote = remote;
        ports = new OfferPorts(context, this);
    }

    OfferPorts ports() {
        return ports;
    }

    /** Begins to open the entry. Tasks that are queued after this call find it open, or failed. */
    void prepare() {
        if (!wanted) {
            synchronized (this) {
                if (!wanted) {
                    context.tasks().execute(this::open);
                    wanted = true;
                }
            }
        }
    }

    /** Prepares for a fast first move. That is worth its cost in a server, which lives long. */
    void warmUp() {
        ConnectionTable current = table();
        if (current != null && !remote && !warm) {
            warm = true;
            HandshakeWarmUp.start(current, addressOf(InetAddress.getLoopbackAddress()));
        }
    }

    boolean hasFailed() {
        return failed;
    }

    /** Returns null unless the entry is open. */
    @Nullable
    ConnectionTable table() {
        return failed ? null : table;
    }

    /** Returns where to send the offer for a TCP server's address. */
    IaAddress addressOf(InetAddress server) {
        return remote ? IaAddress.of(server) : IaAddress.of("127.0.0.1");
    }

    /** Tells whether an offer has come from where the TCP connection has. Within the host, {@code scif0} checks the user. */
    boolean vouchesFor(IaAddress sender, InetAddress client) {
        return !remote || (!sender.isFabric() && sender.host().equals(client));
    }

    private void open() {
        try (Rollback rollback = new Rollback()) {
            InterfaceAdapter adapter = Dat.open(entry);
            rollback.add(adapter::close);
            requireSuitable(adapter.attributes());
            ConnectionTable made = new ConnectionTable(
                    adapter, context.settings().limits(), context.log(), HandshakeException::new, () -> failed = true);
            rollback.add(() -> made.close(System.nanoTime()));
            made.start();
            context.exit().add(made);
            table = made;
            rollback.commit();
        } catch (RuntimeException | LinkageError e) {
            failed = true;
            context.report("connections stay on TCP, because the dat.conf entry " + entry + " cannot be used: "
                    + (e instanceof DatException ? e.getMessage() : FirstUse.describe(e)));
        }
    }

    /** scm would send its handshake to whatever owns a TCP port, and ucm and mcm know no hosts on a card. */
    private void requireSuitable(AdapterAttributes attributes) {
        String manager = attributes.providerName();
        if (remote && !manager.equals("CMA")) {
            throw unsuitable(Setting.JDAPL_NIO_ENTRY
                    + " must name an entry whose connection manager is cma, but this entry uses " + manager);
        }
        if (!remote && (attributes.supports(Capability.OTHER_HOSTS) || manager.equals("SCM"))) {
            throw unsuitable(Setting.JDAPL_NIO_LOCAL_ENTRY
                    + " must name an entry that uses mcm or ucm on the device scif0, but this entry uses " + manager
                    + " on " + attributes.deviceName());
        }
    }

    private static DatException unsuitable(String reason) {
        return new DatException(ReturnType.INVALID_PARAMETER, reason);
    }
}
