package org.jdapl.internal.channel.wait;

import java.util.ArrayList;
import java.util.List;

/**
 * What a selector checks in each pass. A member becomes <em>active</em> at a signal. It becomes idle again, and then costs
 * nothing, once it has asked its peer for the next signal. Only the thread that selects uses this.
 */
public final class ActiveSet<M extends ActiveSet.Member> {
    private final List<M> members = new ArrayList<>();

    /** Something that belongs to one set, whether it is active or idle. */
    public abstract static class Member {
        private boolean active;
        private boolean used;

        /** Whether a peer that elides its fence was asked for a wake-up at {@link #armedAt}, and has not been heard from since. */
        private boolean settling;

        private long armedAt;

        /** Keeps the member active for the next sweep of the unused. */
        public final void markUsed() {
            used = true;
            settling = false;
        }

        public abstract boolean hasEnded();

        public abstract boolean isReady();

        /** Asks the peer for a signal. See {@link WakeUpRequest#arm} for the result. */
        protected abstract boolean requestSignal();

        /** Is called when a sweep drops the member because it has ended. */
        protected void dropped() {}

        private boolean hasSettled(long now) {
            if (!settling) {
                settling = true;
                armedAt = now;
            }
            return now - armedAt >= WakeUpRequest.SETTLE_NANOS;
        }
    }

    public void activate(M added) {
        Member member = added;
        member.markUsed();
        if (!member.active) {
            member.active = true;
            members.add(added);
        }
    }

    public boolean isEmpty() {
        return members.isEmpty();
    }

    public int size() {
        return members.size();
    }

    public M get(int index) {
        return members.get(index);
    }

    /** Makes the members idle that are not ready, and have not been used since the last sweep. */
    public void sweepUnused(long now) {
        sweep(false, now);
    }

    /**
     * Makes all members idle that are not ready, and tells whether one is. If some stay active although none is, a sleep must end
     * after {@link WakeUpRequest#SETTLE_NANOS}.
     */
    public boolean sweepAll() {
        long now = System.nanoTime();
        boolean anyReady = sweep(true, now);
        if (anyReady || isEmpty()) {
            return anyReady;
        }
        WakeUpRequest.spinForElidedFence();
        return sweep(true, now);
    }

    private boolean sweep(boolean all, long now) {
        boolean anyReady = false;
        int kept = 0;
        for (int i = 0; i < members.size(); i++) {
            Member member = members.get(i);
            if (member.hasEnded()) {
                member.active = false;
                member.dropped();
            } else if (all || !member.used) {
                boolean unsure = member.requestSignal() && !member.hasSettled(now);
                boolean ready = member.isReady();
                anyReady |= ready;
                member.active = ready || unsure;
            }
            member.used = false;
            if (member.active) {
                members.set(kept++, members.get(i));
            }
        }
        while (members.size() > kept) {
            members.remove(members.size() - 1);
        }
        return anyReady;
    }
}
