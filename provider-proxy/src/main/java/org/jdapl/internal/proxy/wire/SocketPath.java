package org.jdapl.internal.proxy.wire;

import java.nio.file.Path;
import java.util.Optional;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.io.SeqpacketSocket;
import org.jdapl.internal.common.os.Libc;

/** The path of the socket on which a proxy listens and to which its clients connect. */
public final class SocketPath {
    public static final Setting SETTING = Setting.JDAPL_PROXY_SOCKET;

    /** The default for root's proxy, and for the system service. */
    public static final Path SYSTEM = Path.of("/run/jdapl/proxy.sock");

    private SocketPath() {}

    /** Returns the path that the setting names. */
    public static Optional<Path> configured(Settings settings) {
        return settings.path(SETTING);
    }

    /** Returns the default for a proxy of this user. */
    public static Path userDefault() {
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
