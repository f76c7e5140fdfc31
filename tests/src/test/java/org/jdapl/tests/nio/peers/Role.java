package org.jdapl.tests.nio.peers;

/** The side of a connection that a case is about. */
public enum Role {
    CLIENT,
    SERVER;

    /** Connects a program in this role with its peer. */
    Connection connect(Program own, Program peer, String host) {
        return this == CLIENT
                ? Connection.open(own, peer, peer.listen(host))
                : Connection.open(peer, own, own.listen(host));
    }

    End own(Connection connection) {
        return this == CLIENT ? connection.client() : connection.server();
    }

    End peer(Connection connection) {
        return this == CLIENT ? connection.server() : connection.client();
    }
}
