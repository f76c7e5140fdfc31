package org.jdapl.tests.differential;

import static org.jdapl.dat.Operation.BIND;
import static org.jdapl.dat.Operation.UNBIND;
import static org.jdapl.dat.Privilege.REMOTE_ATOMIC;
import static org.jdapl.dat.Privilege.REMOTE_READ;
import static org.jdapl.dat.Privilege.REMOTE_WRITE;

import java.util.EnumSet;
import java.util.Set;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.EndpointState;
import org.jdapl.dat.Privilege;

/** Steps that bind and unbind windows. */
final class Windows {
    private Windows() {}

    static void bind(ScriptFixture fixture, End end) {
        SeededRandom random = fixture.random;
        Area area = random.oneIn(2) ? end.party.memory.local : end.party.memory.anyWritable();
        int length = Math.min(random.length(), area.length);
        Range range = new Range(area, random.between(0, area.length - length), length);
        Set<Privilege> privileges = EnumSet.of(REMOTE_READ, REMOTE_WRITE, REMOTE_ATOMIC);
        privileges.removeIf(privilege -> random.oneIn(4));
        boolean rebinds = end.window.isBound();
        if (post(fixture, end, end.window, range, privileges) && end.is(EndpointState.CONNECTED)) {
            end.window.bound(range, privileges);
            if (rebinds) {
                fixture.transcript.cover(Feature.REBIND);
            }
        }
    }

    static void unbind(ScriptFixture fixture, End end) {
        long cookie = end.party.nextCookie();
        CompletionFlags flags = new Requests(fixture, end).flags(UNBIND);
        fixture.transcript.attempt(
                end + " posts UNBIND " + cookie + " " + flags,
                () -> end.endpoint.tryPostUnbind(end.window.handle, cookie, flags));
    }

    /** Posts a bind, and tells whether the queue accepted it. */
    static boolean post(ScriptFixture fixture, End end, Window window, Range range, Set<Privilege> privileges) {
        long cookie = end.party.nextCookie();
        CompletionFlags flags = new Requests(fixture, end).flags(BIND);
        return fixture.transcript.attempt(
                end + " posts BIND " + cookie + " " + range + " " + privileges + " " + flags,
                () -> end.endpoint.tryPostBind(
                        window.handle, range.area().region, range.offset(), range.length(), privileges, cookie, flags));
    }
}
