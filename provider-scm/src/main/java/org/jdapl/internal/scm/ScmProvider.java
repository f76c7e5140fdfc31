package org.jdapl.internal.scm;

import java.util.Set;
import org.jdapl.internal.common.core.HandshakeProvider;
import org.jdapl.internal.common.handshake.Handshake;
import org.jdapl.internal.common.handshake.HandshakeContext;

/** Serves the entries that name {@code libdaploscm}: the socket handshake. */
public final class ScmProvider extends HandshakeProvider {
    @Override
    public Set<String> libraries() {
        return Set.of("libdaploscm");
    }

    @Override
    protected Handshake createHandshake(HandshakeContext context) {
        return new SocketHandshake(context);
    }
}
