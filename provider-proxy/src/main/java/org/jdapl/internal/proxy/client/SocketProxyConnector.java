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

/** Opens {@code dat.conf} entries through the proxy's Unix socket. The core finds this class as a service. */
public final class SocketProxyConnector implements ProxyConnector {
    @Override
    public Transport open(
            AbstractProvider provider,
            RegistryEntry entry,
            Optional<Locality> wanted,
            DeviceContext context,
            Scheduler scheduler) {
        try (Rollback rollback = new Rollback()) {
            ProxyRpcClient rpc = new ProxyRpcClient(context.settings(), context.log());
            rollback.add(rpc::close);
            Welcome welcome;
            ProxyDoorbellPage doorbells;
            try (Envelope reply =
                    rpc.exchange(new Open(DeviceProbe.probe(provider, entry, wanted, context.settings())), null)) {
                welcome = (Welcome) reply.message();
                doorbells = new ProxyDoorbellPage(reply.requireFile());
            }
            rollback.add(doorbells::unmap);
            Locality locality = welcome.transport().locality();
            Device local = locality == Locality.MSS ? provider.locate(entry).open(context) : null;
            if (local != null) {
                rollback.add(local::close);
            }
            ProxyConnectionManager cm = new ProxyConnectionManager(rpc, scheduler);
            ProxyDevice device = new ProxyDevice(rpc, doorbells, welcome, local, context, scheduler);
            rollback.commit();
            rpc.start(reason -> {
                device.proxyLost(reason);
                cm.proxyLost(reason);
            });
            return new Transport(device, cm, welcome.transport().cm(), locality);
        }
    }

    @Override
    public Description describe(
            AbstractProvider provider, RegistryEntry entry, Optional<Locality> wanted, Settings settings) {
        try (ProxyRpcClient rpc = new ProxyRpcClient(settings, Log.QUIET)) {
            return rpc.call(new Describe(DeviceProbe.probe(provider, entry, wanted, settings)), Welcome.class)
                    .transport();
        }
    }
}
