package org.jdapl.internal.proxy.server;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.proxy.wire.Notices.ClientReport;

/** The sessions of a proxy, and each user's limit on them. A session counts as a client once it opens an adapter. */
final class ClientSessions {
    /** How many connections a user may have beyond the limit on clients, such as those that query the status. */
    private static final int SPARE_CONNECTIONS = 64;

    private final int maxClients;
    private final Set<ClientSession> sessions = ConcurrentHashMap.newKeySet();

    @GuardedBy("this")
    private final Set<ClientSession> clients = new HashSet<>();

    ClientSessions(int maxClients) {
        this.maxClients = maxClients;
    }

    /**
     * Throws if a user may not connect again. Idle connections give way, so that they cannot lock out a query of the
     * status. Only the accepting thread adds sessions, so the answer stays valid.
     */
    void requireRoomForSession(int user) {
        long limit = (long) maxClients + SPARE_CONNECTIONS;
        if (count(sessions, user) >= limit) {
            sessions.stream()
                    .filter(session -> session.user() == user && session.isIdle())
                    .findAny()
                    .orElseThrow(() -> new DatException(
                            ReturnType.INSUFFICIENT_RESOURCES,
                            "this user already has " + limit
                                    + " connections to the proxy, and the limit is max_clients in mpxyd.conf plus "
                                    + SPARE_CONNECTIONS))
                    .disconnect("the client has opened no adapter, and its user has too many connections");
        }
    }

    void add(ClientSession session) {
        sessions.add(session);
    }

    /** Counts a session as a client, or throws if its user has too many. */
    synchronized void addClient(ClientSession session) {
        if (count(clients, session.user()) >= maxClients) {
            throw new DatException(
                    ReturnType.INSUFFICIENT_RESOURCES,
                    "the proxy already serves " + maxClients
                            + " clients of this user; close some adapters, or raise max_clients in mpxyd.conf");
        }
        clients.add(session);
    }

    synchronized void removeClient(ClientSession session) {
        clients.remove(session);
    }

    void remove(ClientSession session) {
        removeClient(session);
        sessions.remove(session);
    }

    List<ClientSession> all() {
        return List.copyOf(sessions);
    }

    List<ClientReport> reports() {
        return sessions.stream()
                .flatMap(session -> session.report().stream())
                .sorted(Comparator.comparingInt(ClientReport::process))
                .toList();
    }

    private static long count(Set<ClientSession> among, int user) {
        return among.stream().filter(session -> session.user() == user).count();
    }
}
