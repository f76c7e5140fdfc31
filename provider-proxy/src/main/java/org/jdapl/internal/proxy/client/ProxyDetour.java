package org.jdapl.internal.proxy.client;

import java.util.Optional;
import org.jdapl.dat.spi.RegistryEntry;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.core.Detour;
import org.jdapl.internal.common.core.HandshakeProvider;
import org.jdapl.internal.common.core.Ports;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.DeviceContext;
import org.jdapl.internal.common.handshake.Locality;
import org.jdapl.internal.common.handshake.Scheduler;
import org.jdapl.internal.common.os.Undo;
import org.jdapl.internal.proxy.wire.Board;
import org.jdapl.internal.proxy.wire.Envelope;
import org.jdapl.internal.proxy.wire.Replies.Welcome;
import org.jdapl.internal.proxy.wire.Requests.Describe;
import org.jdapl.internal.proxy.wire.Requests.Open;

/** Opens entries through the proxy. */
public final class ProxyDetour implements Detour {
    @Override
    public Ports open(
            HandshakeProvider provider,
            RegistryEntry entry,
            Optional<Locality> wanted,
            DeviceContext context,
            Scheduler scheduler) {
        try (Undo undo = new Undo()) {
            ProxyLink link = new ProxyLink(context.settings(), context.log());
            undo.add(link::close);
            Welcome welcome;
            Board board;
            try (Envelope reply =
                    link.exchange(new Open(Reach.wish(provider, entry, wanted, context.settings())), null)) {
                welcome = (Welcome) reply.message();
                board = new Board(reply.requireFile());
            }
            undo.add(board::unmap);
            Locality locality = welcome.ports().locality();
            Device local = locality == Locality.MSS ? provider.locate(entry).open(context) : null;
            if (local != null) {
                undo.add(local::close);
            }
            ProxyHandshake handshake = new ProxyHandshake(link, scheduler);
            ProxyDevice device = new ProxyDevice(link, board, welcome, local, context, scheduler);
            undo.commit();
            link.start(reason -> {
                device.proxyLost(reason);
                handshake.proxyLost(reason);
            });
            return new Ports(device, handshake, welcome.ports().handshake(), locality);
        }
    }

    @Override
    public Description describe(
            HandshakeProvider provider, RegistryEntry entry, Optional<Locality> wanted, Settings settings) {
        try (ProxyLink link = new ProxyLink(settings, Log.QUIET)) {
            return link.call(new Describe(Reach.wish(provider, entry, wanted, settings)), Welcome.class)
                    .ports();
        }
    }
}
