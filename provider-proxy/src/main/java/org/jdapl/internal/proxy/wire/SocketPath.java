package org.jdapl.internal.proxy.wire;

import java.nio.file.Path;
import java.util.Optional;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.io.SeqpacketSocket;
import org.jdapl.internal.common.os.Libc;

/** Where a proxy listens, and where its clients look. */
public final class SocketPath {
    public static final Setting SETTING = Setting.JDAPL_PROXY_SOCKET;

    /** That of root's proxy, and of the service. */
    public static final Path SYSTEM = Path.of("/run/jdapl/proxy.sock");

    private SocketPath() {}

    /** Returns the path that the setting names. */
    public static Optional<Path> chosen(Settings settings) {
        return settings.text(SETTING).map(name -> Path.of(name).toAbsolutePath());
    }

    /** Returns the default for a proxy of this user. */
    public static Path own() {
        int user = Libc.get().geteuid();
        return user == 0 ? SYSTEM : Path.of("/tmp/jdapl-" + Integer.toUnsignedString(user), "proxy.sock");
    }

    public static byte[] address(Path path) {
        byte[] address = SeqpacketSocket.address(path.toString());
        if (!SeqpacketSocket.fits(address)) {
            throw new DatException(
                    ReturnType.INVALID_PARAMETER,
                    "the proxy's socket, " + path + ", has a path of more than " + SeqpacketSocket.MAX_PATH_BYTES
                            + " bytes; choose a shorter one");
        }
        return address;
    }
}
