package org.jdapl.internal.proxy.client;

import java.time.Duration;
import java.util.Optional;
import jdk.jfr.Description;
import org.jdapl.dat.spi.RegistryEntry;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.core.AbstractProvider;
import org.jdapl.internal.common.core.ProxyConnector;
import org.jdapl.internal.common.core.Transport;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.DeviceContext;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.proxy.client.rpc.CachedReply;
import org.jdapl.internal.proxy.client.rpc.ProxyQuery;
import org.jdapl.internal.proxy.client.rpc.ProxyRpcClient;
import org.jdapl.internal.proxy.wire.Envelope;
import org.jdapl.internal.proxy.wire.ProxyDoorbellPage;
import org.jdapl.internal.proxy.wire.Replies.Addresses;
import org.jdapl.internal.proxy.wire.Replies.Welcome;
import org.jdapl.internal.proxy.wire.Requests.AskAddresses;
import org.jdapl.internal.proxy.wire.Requests.Describe;
import org.jdapl.internal.proxy.wire.Requests.Open;
import org.jdapl.internal.proxy.wire.SocketPath;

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
            CachedReply<Addresses> addresses = new CachedReply<>(
                    rpc,
                    new AskAddresses(),
                    Addresses.class,
                    rpc.call(new AskAddresses(), Addresses.class),
                    (old, latest) -> latest);
            ProxyConnectionManager cm = new ProxyConnectionManager(rpc, scheduler, addresses);
            ProxyDevice device = new ProxyDevice(rpc, doorbells, welcome, addresses, local, context, scheduler);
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
        try (ProxyQuery query = new ProxyQuery(
                SocketPath.configured(settings), Duration.ofMillis(settings.number(Setting.JDAPL_PROXY_TIMEOUT_MS)))) {
            return query.ask(
                            new Describe(DeviceProbe.probe(provider, entry, wanted, settings)),
                            Welcome.class,
                            notice -> {})
                    .transport();
        }
    }
}
