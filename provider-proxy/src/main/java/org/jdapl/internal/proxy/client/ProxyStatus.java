package org.jdapl.internal.proxy.client;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.os.NativeLibraries;
import org.jdapl.internal.proxy.client.rpc.ProxyRpcClient;
import org.jdapl.internal.proxy.wire.Notices.ClientReport;
import org.jdapl.internal.proxy.wire.Replies.Done;
import org.jdapl.internal.proxy.wire.Requests.AskStatus;
import org.jdapl.internal.proxy.wire.SocketPath;

/** Who a proxy's clients are. */
public record ProxyStatus(Path socket, List<ClientReport> clients) {
    /** Asks the proxy at a path, or else the one that a client would find. */
    public static ProxyStatus ask(Optional<Path> socket) {
        NativeLibraries.requireNativeCalls();
        Settings settings = Settings.current();
        try (ProxyRpcClient link =
                new ProxyRpcClient(SocketPath.chosen(settings).or(() -> socket), settings, Log.QUIET)) {
            List<ClientReport> clients = new ArrayList<>();
            link.on(ClientReport.class, clients::add);
            link.call(new AskStatus(), Done.class);
            return new ProxyStatus(link.path, clients);
        }
    }
}
