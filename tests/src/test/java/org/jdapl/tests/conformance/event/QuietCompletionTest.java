package org.jdapl.tests.conformance.event;

import static org.jdapl.dat.Capability.SHARED_RECEIVE_QUEUES;
import static org.jdapl.dat.CompletionFlags.DEFAULT;
import static org.jdapl.dat.CompletionFlags.FENCE;
import static org.jdapl.dat.CompletionFlags.SOLICITED;
import static org.jdapl.dat.CompletionFlags.SUPPRESS;
import static org.jdapl.dat.CompletionFlags.UNSIGNALLED;
import static org.jdapl.dat.CompletionStatus.LOCAL_LENGTH;
import static org.jdapl.dat.CompletionStatus.SUCCESS;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.dat.ReturnType.INVALID_PARAMETER;
import static org.jdapl.dat.ReturnType.INVALID_STATE;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;

import java.io.IOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.Capability;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.NotificationObject;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.SegmentList;
import org.jdapl.dat.SharedReceiveQueue;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.conformance.Transfer;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Capabilities;
import org.jdapl.tests.support.Cards;
import org.jdapl.tests.support.Datagrams;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.Marker;
import org.testng.SkipException;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Unsolicited and unsignalled completions, which are queued at the local side but wake nobody. */
public final class QuietCompletionTest extends OneProcessCase {
    private AddressHandle toLocal;

    @Factory(dataProvider = "entries")
    public QuietCompletionTest(String entry) {
        super(entry);
    }

    /** The kinds of quiet completion. */
    public enum Kind {
        UNSOLICITED_MESSAGE,
        UNSOLICITED_IMMEDIATE,
        UNSOLICITED_DATAGRAM,
        UNSOLICITED_SHARED_RECEIVE,
        UNSIGNALLED_RECEIVE,
        UNSIGNALLED_REQUEST
    }

    @DataProvider
    public static Object[] kinds() {
        return Kind.values();
    }

    @DataProvider
    public static Object[] commonKinds() {
        return new Object[] {Kind.UNSOLICITED_MESSAGE, Kind.UNSIGNALLED_REQUEST};
    }

    @Test(dataProvider = "kinds")
    public void waitEndsOnlyWithANotifyingCompletionAndTakesTheOldest(Kind kind) {
        prepare(kind);
        Background<Optional<Event>> ignoring =
                Background.asleepIn(() -> local.events().await(TIMEOUT));
        completeQuietly(kind, 1);
        local.events().wakeUp();
        assertEquals(ignoring.result(), Optional.empty());
        assertEquals(Events.next(local.events()).cookie(), 1);

        Background<Event> waiter = Background.asleepIn(() -> Events.next(local.events()));
        completeQuietly(kind, 2);
        complete(kind, 3, true);
        assertEquals(waiter.result().cookie(), 2);
        assertEquals(Events.next(local.events()).cookie(), 3);
    }

    @Test(dataProvider = "commonKinds")
    public void notificationObjectIsTriggeredOnlyByANotifyingCompletion(Kind kind) throws IOException {
        prepare(kind);
        NotificationObject notification = local.newNotificationObject(local.events());
        try (Selector selector = Selector.open()) {
            notification.channel().register(selector, SelectionKey.OP_READ);
            notification.arm();
            completeQuietly(kind, 1);
            until("its event is queued", () -> local.events().size() == 1);
            assertEquals(selector.selectNow(), 0);
            assertEquals(notification.poll(), Optional.empty());
            complete(kind, 2, true);
            assertEquals(selector.select(TIMEOUT.toMillis()), 1);
        }
        assertEquals(notification.poll(), Optional.of(local.events()));
        assertEquals(Events.next(local.events()).cookie(), 1);
        assertEquals(notification.poll(), Optional.of(local.events()));
        assertEquals(Events.next(local.events()).cookie(), 2);
        assertEquals(notification.poll(), Optional.empty());
    }

    @Test(dataProvider = "commonKinds", groups = Groups.SMOKE)
    public void waitOnANotificationObjectSleepsThroughAQuietCompletion(Kind kind) {
        prepare(kind);
        NotificationObject notification = local.newNotificationObject(local.events());
        Background<Optional<EventDispatcher>> ignoring = Background.asleepIn(() -> notification.await(TIMEOUT));
        completeQuietly(kind, 1);
        notification.wakeUp();
        assertEquals(ignoring.result(), Optional.empty());
        Background<Optional<EventDispatcher>> waiter = Background.asleepIn(() -> notification.await(TIMEOUT));
        complete(kind, 2, true);
        assertEquals(waiter.result(TIMEOUT.dividedBy(2)), Optional.of(local.events()));
    }

    @Test
    public void failedReceiveEndsAWaitThoughUnsolicitedAndUnsignalled() {
        EventDispatcher receives = local.newDispatcher(4);
        local.useEndpoint(options ->
                options.receiveDispatcher(receives).solicitedWait(true).unsignalled(true));
        local.connect(remote);
        local.endpoint().postReceive(local.memory(), 0, 8, 1, UNSIGNALLED);
        Background<Event> waiter = Background.asleepIn(() -> Events.next(receives));
        remote.send(9, 2);
        Events.assertCompletion(waiter.result(), RECEIVE, 1, LOCAL_LENGTH, 0);
    }

    @Test
    public void otherEndpointOfTheDispatcherStillEndsAWait() {
        prepare(Kind.UNSOLICITED_MESSAGE);
        local.useDepth(4);
        remote.useDepth(4);
        local.connect(remote);
        local.receive(8, 1);
        Background<Event> waiter = Background.asleepIn(() -> Events.next(local.events()));
        remote.send(8, 2);
        Events.assertCompletion(waiter.result(), RECEIVE, 1, SUCCESS, 8);
    }

    @Test
    public void ownRequestEndsAWaitOfAnEndpointThatWaitsForSolicitedMessages() {
        require(Capability.SEND_WAITS_FOR_RECEIVE);
        prepare(Kind.UNSOLICITED_MESSAGE);
        local.send(8, 1);
        Background<Event> waiter = Background.asleepIn(() -> Events.next(local.events()));
        remote.receive(8, 2);
        Events.assertCompletion(waiter.result(), SEND, 1, SUCCESS, 8);
    }

    @Test
    public void thresholdIsRefusedWhileAnEndpointCanQueueQuietCompletions() throws InterruptedException {
        EventDispatcher receives = local.newDispatcher(4);
        local.useEndpoint(options -> options.receiveDispatcher(receives).solicitedWait(true));
        assertRefused(INVALID_STATE, () -> receives.await(2, Duration.ZERO), "threshold");
        assertEquals(local.events().await(2, Duration.ZERO), Optional.empty());
        local.endpoint().close();
        assertEquals(receives.await(2, Duration.ZERO), Optional.empty());
        Endpoint endpoint = local.useEndpoint(options -> options.unsignalled(true));
        assertRefused(INVALID_STATE, () -> local.events().await(2, Duration.ZERO), "threshold");
        endpoint.modify(endpoint.options().toBuilder().unsignalled(false).build());
        assertEquals(local.events().await(2, Duration.ZERO), Optional.empty());
    }

    @Test
    public void flagsThatDoNotApplyAreRefused() {
        local.connect(remote);
        Endpoint endpoint = local.endpoint();
        LocalMemoryRegion memory = local.memory();
        SegmentList list = new SegmentList().add(memory, 0, 8);
        RemoteRegion target = remote.memory().remote();
        for (CompletionFlags flags : List.of(SUPPRESS, FENCE, SOLICITED, UNSIGNALLED)) {
            assertRefused(INVALID_PARAMETER, () -> endpoint.postReceive(memory, 0, 8, 1, flags), flags);
            assertRefused(INVALID_PARAMETER, () -> endpoint.postReceive(list, 1, flags), flags);
        }
        for (Transfer transfer : Transfer.values()) {
            require(transfer);
            assertRefused(
                    INVALID_PARAMETER, () -> transfer.post(endpoint, list, target, 0, 1, UNSIGNALLED), UNSIGNALLED);
            assertRefused(
                    INVALID_PARAMETER,
                    () -> transfer.add(endpoint.createBatch(), list, target, 0, 1, UNSIGNALLED),
                    UNSIGNALLED);
        }
        assertEquals(endpoint.outstandingReceives(), 0);
        assertConnectionWorks();
    }

    private void prepare(Kind kind) {
        if (kind.name().startsWith("UNSOLICITED") && Cards.isSiw(attributes())) {
            throw new SkipException("siw cannot tell a solicited message from another");
        }
        switch (kind) {
            case UNSIGNALLED_RECEIVE, UNSIGNALLED_REQUEST -> local.useEndpoint(options -> options.unsignalled(true));
            case UNSOLICITED_MESSAGE -> local.useEndpoint(options -> options.solicitedWait(true));
            case UNSOLICITED_IMMEDIATE -> {
                require(Transfer.WRITE_WITH_IMMEDIATE);
                local.useEndpoint(options -> options.solicitedWait(true));
            }
            case UNSOLICITED_SHARED_RECEIVE -> {
                Capabilities.require(local, SHARED_RECEIVE_QUEUES);
                SharedReceiveQueue queue = local.zone().createSharedReceiveQueue(4, 1);
                local.useEndpoint(options -> options.solicitedWait(true).sharedReceiveQueue(queue));
            }
            case UNSOLICITED_DATAGRAM -> {
                Datagrams.use(local, options -> options.solicitedWait(true));
                Datagrams.use(remote);
                toLocal = Datagrams.handle(remote, local);
                return;
            }
        }
        local.connect(remote);
    }

    /** Causes a quiet completion, and leaves it the time to wake somebody by mistake. */
    private void completeQuietly(Kind kind, long cookie) {
        complete(kind, cookie, false);
        Marker.pass(local, remote);
    }

    private void complete(Kind kind, long cookie, boolean notifying) {
        CompletionFlags own = notifying ? DEFAULT : UNSIGNALLED;
        if (kind == Kind.UNSIGNALLED_REQUEST) {
            remote.receive(8, cookie);
            local.endpoint().postSend(local.memory(), 0, 8, cookie, own);
            remote.expectSuccess(RECEIVE, cookie, 8);
            return;
        }
        SegmentList room = new SegmentList().add(local.memory(), 0, 100);
        switch (kind) {
            case UNSOLICITED_SHARED_RECEIVE ->
                local.endpoint().options().sharedReceiveQueue().orElseThrow().postReceive(room, cookie);
            case UNSIGNALLED_RECEIVE -> local.endpoint().postReceive(room, cookie, own);
            default -> local.endpoint().postReceive(room, cookie);
        }
        SegmentList data = new SegmentList().add(remote.memory(), 0, 8);
        CompletionFlags sent = notifying && kind != Kind.UNSIGNALLED_RECEIVE ? SOLICITED : DEFAULT;
        Transfer transfer = kind == Kind.UNSOLICITED_IMMEDIATE ? Transfer.WRITE_WITH_IMMEDIATE : Transfer.MESSAGE;
        if (kind == Kind.UNSOLICITED_DATAGRAM) {
            remote.endpoint().postSendTo(toLocal, data, cookie, sent);
        } else {
            transfer.post(remote.endpoint(), data, local.memory().remote(), 0, cookie, sent);
        }
        remote.expectSuccess(transfer.operation(), cookie, 8);
    }
}
