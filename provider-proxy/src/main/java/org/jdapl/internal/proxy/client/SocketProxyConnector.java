package org.jdapl.internal.proxy.client;

import java.util.Optional;
import org.jdapl.dat.spi.RegistryEntry;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.core.AbstractProvider;
import org.jdapl.internal.common.core.ProxyConnector;
import org.jdapl.internal.common.core.Transport;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.DeviceContext;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.proxy.client.rpc.ProxyRpcClient;
import org.jdapl.internal.proxy.wire.Envelope;
import org.jdapl.internal.proxy.wire.ProxyDoorbellPage;
import org.jdapl.internal.proxy.wire.Replies.Welcome;
import org.jdapl.internal.proxy.wire.Requests.Describe;
import org.jdapl.internal.proxy.wire.Requests.Open;

/** Opens entries through the proxy. */
public final class SocketProxyConnector implements ProxyConnector {
    @Override
    public Transport open(
            AbstractProvider provider,
            RegistryEntry entry,
            Optional<Locality> wanted,
            DeviceContext context,
            Scheduler scheduler) {
        try (Rollback rollback = new Rollback()) {
            ProxyRpcClient link = new ProxyRpcClient(context.settings(), context.log());
            rollback.add(link::close);
            Welcome welcome;
            ProxyDoorbellPage board;
            try (Envelope reply =
                    link.exchange(new Open(DeviceProbe.wish(provider, entry, wanted, context.settings())), null)) {
                welcome = (Welcome) reply.message();
                board = new ProxyDoorbellPage(reply.requireFile());
            }
            rollback.add(board::unmap);
            Locality locality = welcome.ports().locality();
            Device local = locality == Locality.MSS ? provider.locate(entry).open(context) : null;
            if (local != null) {
                rollback.add(local::close);
            }
            ProxyConnectionManager handshake = new ProxyConnectionManager(link, scheduler);
            ProxyDevice device = new ProxyDevice(link, board, welcome, local, context, scheduler);
            rollback.commit();
            link.start(reason -> {
                device.proxyLost(reason);
                handshake.proxyLost(reason);
            });
            return new Transport(device, handshake, welcome.ports().cm(), locality);
        }
    }

    @Override
    public Description describe(
            AbstractProvider provider, RegistryEntry entry, Optional<Locality> wanted, Settings settings) {
        try (ProxyRpcClient link = new ProxyRpcClient(settings, Log.QUIET)) {
            return link.call(new Describe(DeviceProbe.wish(provider, entry, wanted, settings)), Welcome.class)
                    .ports();
        }
    }
}
