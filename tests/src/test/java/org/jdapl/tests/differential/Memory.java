package org.jdapl.tests.differential;

import static org.jdapl.dat.Privilege.LOCAL_WRITE;
import static org.jdapl.dat.Privilege.REMOTE_READ;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jdapl.dat.Capability;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.tests.support.TestEndpoint;

/** The areas of one party, fit and unfit for use. */
final class Memory {
    private static final Privilege[] ALL = Privilege.values();
    private static final int SMALL = 256;

    /** One area that is allocated and one that is registered, with all privileges. */
    final List<Area> open;
    /** Peers can reach this area only through windows. */
    final Area local;

    final Area readOnly;
    final Area ofAnotherZone;
    final Area closed;

    private final TestEndpoint testEndpoint;
    private final SeededRandom random;

    Memory(TestEndpoint testEndpoint, SeededRandom random) {
        this.testEndpoint = testEndpoint;
        this.random = random;
        ProtectionZone zone = testEndpoint.zone();
        boolean registers = testEndpoint.adapter().attributes().supports(Capability.REMOTE_ACCESS_TO_ANY_MEMORY);
        ByteBuffer buffer = ByteBuffer.allocateDirect((48 << 10) + Long.BYTES).alignedSlice(Long.BYTES);
        open = List.of(
                new Area("allocated", zone.allocate(64 << 10, ALL), random),
                new Area(
                        "registered",
                        registers ? zone.register(buffer.limit(48 << 10), ALL) : zone.allocate(48 << 10, ALL),
                        random));
        local = new Area("local", zone.allocate(16 << 10, LOCAL_WRITE), random);
        readOnly = new Area("read-only", zone.allocate(SMALL, REMOTE_READ), random);
        ofAnotherZone = new Area("foreign", testEndpoint.sibling().zone().allocate(SMALL, ALL), random);
        closed = newArea("closed");
        closed.region.close();
    }

    /** Returns a small area with all privileges, for the caller to close. */
    Area newArea(String name) {
        return new Area(name, testEndpoint.zone().allocate(SMALL, ALL), random);
    }

    Area anyWritable() {
        return random.oneIn(5) ? local : random.among(open);
    }

    /** Claims writable segments of at most a length in all. */
    List<Range> claim(int length, int maxSegments) {
        List<Range> ranges = new ArrayList<>();
        int left = length;
        for (int count = random.oneIn(2) ? 1 : random.between(length == 0 ? 0 : 1, maxSegments); count > 0; count--) {
            Area area = anyWritable();
            Range range = area.claim(area.whole(), count == 1 ? left : random.between(0, left), random);
            ranges.add(range);
            left -= range.length();
        }
        return ranges;
    }

    String checksums() {
        return Stream.concat(open.stream(), Stream.of(local, readOnly, ofAnotherZone))
                .map(area -> area + " " + Long.toHexString(area.checksum()))
                .collect(Collectors.joining(", "));
    }
}
