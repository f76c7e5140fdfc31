package org.jdapl.messaging;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads a messenger's state for JMX. It takes no lock, so that it also shows a messenger that a callback has blocked. */
final class MessengerBean implements MessengerMXBean {
    private final MessengerLoop loop;

    MessengerBean(MessengerLoop loop) {
        this.loop = loop;
    }

    @Override
    public String getName() {
        return loop.openParams.name();
    }

    @Override
    public String getContact() {
        return loop.contact.toString();
    }

    @Override
    public long getIncarnation() {
        return loop.openParams.incarnation();
    }

    @Override
    public int[] getPorts() {
        return loop.ports.ports().stream().mapToInt(Integer::intValue).sorted().toArray();
    }

    @Override
    public Map<String, Long> getCounters() {
        Map<String, Long> counts = new LinkedHashMap<>();
        loop.counters.snapshot().forEach((counter, count) -> counts.put(counter.name(), count));
        return counts;
    }

    @Override
    public int getPeerCount() {
        return loop.peers.all().size();
    }

    @Override
    public List<PeerStatus> getPeers() {
        return loop.peers.all().stream()
                .<PeerStatus>map(peer -> new Status(peer.name, peer))
                .sorted(Comparator.comparing(PeerStatus::getName))
                .toList();
    }

    private final class Status implements PeerStatus {
        private final String name;
        private final Peer peer;

        Status(String name, Peer peer) {
            this.name = name;
            this.peer = peer;
        }

        @Override
        public String getName() {
            return name;
        }

        @Override
        public String getContact() {
            return peer.contact.toString();
        }

        @Override
        public String getState() {
            if (peer.lost) {
                return "LOST";
            }
            if (peer.establishedSession() != null) {
                return "CONNECTED";
            }
            return peer.session == null && peer.search == null ? "IDLE" : "CONNECTING";
        }

        @Override
        public long getIncarnation() {
            return peer.incarnation;
        }

        @Override
        public int getPendingSends() {
            return loop.sendPermits.pending(name);
        }

        @Override
        public boolean isHeldBack() {
            PeerSession session = peer.session;
            return session != null && session.holdsPeerBack();
        }

        @Override
        public boolean isHoldingBack() {
            PeerSession session = peer.session;
            return session != null && session.isHeldBack();
        }
    }
}
