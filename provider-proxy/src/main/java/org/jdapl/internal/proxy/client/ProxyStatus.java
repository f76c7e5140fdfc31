package org.jdapl.internal.proxy.client;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.os.NativeLibraries;
import org.jdapl.internal.proxy.client.rpc.ProxyQuery;
import org.jdapl.internal.proxy.wire.Notices.ClientReport;
import org.jdapl.internal.proxy.wire.Replies.Done;
import org.jdapl.internal.proxy.wire.Requests.AskStatus;
import org.jdapl.internal.proxy.wire.SocketPath;

/** The clients of a running proxy. */
public record ProxyStatus(Path socket, List<ClientReport> clients) {
    /** Queries a proxy. The setting for the socket overrides the given path, and with neither the default applies. */
    public static ProxyStatus ask(Optional<Path> socket) {
        return ask(socket, Duration.ofMillis(Settings.current().number(Setting.JDAPL_PROXY_TIMEOUT_MS)));
    }

    /** Like {@link #ask(Optional)}, and throws {@code ABORT} if the proxy is silent for the given time. */
    public static ProxyStatus ask(Optional<Path> socket, Duration timeout) {
        NativeLibraries.requireNativeCalls();
        Settings settings = Settings.current();
        try (ProxyQuery query = new ProxyQuery(SocketPath.configured(settings).or(() -> socket), timeout)) {
            List<ClientReport> clients = new ArrayList<>();
            query.ask(new AskStatus(), Done.class, notice -> {
                if (notice instanceof ClientReport client) {
                    clients.add(client);
                }
            });
            return new ProxyStatus(query.path(), clients);
        }
    }
}
