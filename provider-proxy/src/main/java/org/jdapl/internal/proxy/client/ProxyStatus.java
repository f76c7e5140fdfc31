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

/** The clients of a running proxy. */
public record ProxyStatus(Path socket, List<ClientReport> clients) {
    /** Queries a proxy. The setting for the socket overrides the given path, and with neither the default applies. */
    public static ProxyStatus ask(Optional<Path> socket) {
        NativeLibraries.requireNativeCalls();
        Settings settings = Settings.current();
        try (ProxyRpcClient rpc =
                new ProxyRpcClient(SocketPath.configured(settings).or(() -> socket), settings, Log.QUIET)) {
            List<ClientReport> clients = new ArrayList<>();
            rpc.on(ClientReport.class, clients::add);
            rpc.call(new AskStatus(), Done.class);
            return new ProxyStatus(rpc.path(), clients);
        }
    }
}
