package org.jdapl.internal.nio.socket;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.SocketException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;

/** Keeps the sockets of a factory from going round a SOCKS proxy that {@link java.net.Socket} would use. */
final class SocksProxies {
    private SocksProxies() {}

    /** Throws if the JVM has such a proxy for an address. */
    static void requireDirect(InetSocketAddress target) throws IOException {
        ProxySelector selector = ProxySelector.getDefault();
        if (selector == null) {
            return;
        }
        List<Proxy> proxies;
        try {
            proxies = selector.select(uriOf(target));
        } catch (URISyntaxException | IllegalArgumentException e) {
            if (target.isUnresolved()) {
                // The connect fails anyway, and names the host.
                return;
            }
            throw new IOException("Failed to select a proxy", e);
        }
        Proxy first = proxies.isEmpty() ? null : proxies.get(0);
        if (first != null && first.type() == Proxy.Type.SOCKS) {
            throw new SocketException("the JVM reaches " + target + " through the SOCKS proxy " + first.address()
                    + ", which the sockets of JdaplSocketFactory cannot use; use the default factory for that address");
        }
    }

    /** A name with an underscore is no host for {@link URI}, but it is an authority. */
    private static URI uriOf(InetSocketAddress target) throws URISyntaxException {
        String host = target.getHostString();
        return new URI(
                "socket", (host.contains(":") ? "[" + host + "]" : host) + ":" + target.getPort(), null, null, null);
    }
}
