package example.heap;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.PublicServicePoint;

/** An adapter that is its own protection zone. Not thread-safe. */
public final class HeapAdapter {
    private final Map<Long, Events> listeners = new HashMap<>();

    public IaAddress address() {
        return IaAddress.of("127.0.0.1");
    }

    public ProtectionZone createProtectionZone() {
        return Partial.as(ProtectionZone.class, this);
    }

    public EventDispatcher createEventDispatcher(int capacity) {
        return Partial.as(EventDispatcher.class, new Events());
    }

    public PublicServicePoint createPublicServicePoint(long qualifier, EventDispatcher requests) {
        listeners.put(qualifier, Partial.bodyOf(requests, Events.class));
        return Partial.as(PublicServicePoint.class, this);
    }

    public LocalMemoryRegion allocate(long length, Privilege... privileges) {
        return Partial.as(LocalMemoryRegion.class, new Memory(ByteBuffer.allocate((int) length)));
    }

    public Endpoint createEndpoint(EndpointOptions options) {
        return Partial.as(Endpoint.class, new End(Partial.bodyOf(options.receiveDispatcher(), Events.class)));
    }

    public void close() {
        listeners.clear();
    }

    /** An event. */
    public record News(EventType type, long length, ConnectionRequest request) {}

    /** A region. */
    public record Memory(ByteBuffer bytes) {
        public long length() {
            return bytes.capacity();
        }

        public ByteBuffer view(long offset, int length) {
            return bytes.slice((int) offset, length);
        }

        public void put(long offset, byte[] source, int from, int length) {
            bytes.put((int) offset, source, from, length);
        }
    }

    /** A dispatcher. */
    public static final class Events {
        private final Queue<Event> queue = new ArrayDeque<>();

        public Optional<Event> await(int threshold, Duration timeout) {
            return Optional.ofNullable(queue.poll());
        }

        void add(EventType type, long length, ConnectionRequest request) {
            queue.add(Partial.as(Event.class, new News(type, length, request)));
        }
    }

    /** An endpoint, which is also the request that it makes. */
    public final class End {
        private final Events events;
        private final Queue<ByteBuffer> receives = new ArrayDeque<>();
        private End peer;

        End(Events events) {
            this.events = events;
        }

        public void connect(IaAddress address, long qualifier, Duration timeout, byte[] privateData) {
            listeners.get(qualifier).add(EventType.CONNECTION_REQUEST, 0, Partial.as(ConnectionRequest.class, this));
        }

        public void accept(Endpoint answerer, byte[] privateData) {
            peer = Partial.bodyOf(answerer, End.class);
            peer.peer = this;
            events.add(EventType.ESTABLISHED, 0, null);
            peer.events.add(EventType.ESTABLISHED, 0, null);
        }

        public boolean tryPostReceive(
                LocalMemoryRegion region, long offset, long length, long cookie, CompletionFlags flags) {
            return receives.add(region.view(offset, (int) length));
        }

        public boolean tryPostSend(
                LocalMemoryRegion region, long offset, long length, long cookie, CompletionFlags flags) {
            peer.receives.remove().put(region.view(offset, (int) length));
            peer.events.add(EventType.COMPLETION, length, null);
            events.add(EventType.COMPLETION, length, null);
            return true;
        }
    }
}
