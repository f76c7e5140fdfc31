package org.jdapl.tests.conformance;

import static org.testng.Assert.assertEquals;

import java.util.Optional;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.Capability;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.Event;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Operation;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.RequestBatch;
import org.jdapl.dat.SegmentList;
import org.jdapl.tests.support.TestEndpoint;

/** The four kinds of request behind one signature, so that a case can run for each. */
public enum Transfer {
    MESSAGE(Operation.SEND),
    WRITE(Operation.RDMA_WRITE),
    WRITE_WITH_IMMEDIATE(Operation.RDMA_WRITE_WITH_IMMEDIATE),
    READ(Operation.RDMA_READ);

    private final Operation operation;

    Transfer(Operation operation) {
        this.operation = operation;
    }

    public Operation operation() {
        return operation;
    }

    /** Returns the capability that this transfer needs, if any. */
    public Optional<Capability> capability() {
        return switch (this) {
            case MESSAGE, WRITE -> Optional.empty();
            case WRITE_WITH_IMMEDIATE -> Optional.of(Capability.IMMEDIATE_DATA);
            case READ -> Optional.of(Capability.RDMA_READ);
        };
    }

    public boolean isSupported(AdapterAttributes attributes) {
        return capability().map(attributes::supports).orElse(true);
    }

    /** Posts one range, through the method for a single range where there is one. */
    public void post(
            Endpoint endpoint, LocalMemoryRegion region, long offset, long length, RemoteRegion remote, long cookie) {
        switch (this) {
            case MESSAGE -> endpoint.postSend(region, offset, length, cookie);
            case WRITE -> endpoint.postRdmaWrite(region, offset, length, remote, 0, cookie);
            case READ -> endpoint.postRdmaRead(region, offset, length, remote, 0, cookie);
            case WRITE_WITH_IMMEDIATE ->
                post(
                        endpoint,
                        new SegmentList().add(region, offset, length),
                        remote,
                        0,
                        cookie,
                        CompletionFlags.DEFAULT);
        }
    }

    /** Posts segments. The immediate data is the complement of the cookie. */
    public void post(
            Endpoint endpoint,
            SegmentList segments,
            RemoteRegion remote,
            long offset,
            long cookie,
            CompletionFlags flags) {
        switch (this) {
            case MESSAGE -> endpoint.postSend(segments, cookie, flags);
            case WRITE -> endpoint.postRdmaWrite(segments, remote, offset, cookie, flags);
            case READ -> endpoint.postRdmaRead(segments, remote, offset, cookie, flags);
            case WRITE_WITH_IMMEDIATE ->
                endpoint.postRdmaWriteWithImmediate(segments, remote, offset, (int) ~cookie, cookie, flags);
        }
    }

    /** Adds to a batch what {@code post} would post. */
    public void add(
            RequestBatch batch,
            SegmentList segments,
            RemoteRegion remote,
            long offset,
            long cookie,
            CompletionFlags flags) {
        switch (this) {
            case MESSAGE -> batch.send(segments, cookie, flags);
            case WRITE -> batch.rdmaWrite(segments, remote, offset, cookie, flags);
            case READ -> batch.rdmaRead(segments, remote, offset, cookie, flags);
            case WRITE_WITH_IMMEDIATE ->
                batch.rdmaWriteWithImmediate(segments, remote, offset, (int) ~cookie, cookie, flags);
        }
    }

    /** At the target, posts the receive that this transfer uses up, if it does. */
    public void prepareTarget(TestEndpoint target, long offset, long length, long cookie) {
        if (this == MESSAGE) {
            target.endpoint().postReceive(target.memory(), offset, length, cookie);
        } else if (this == WRITE_WITH_IMMEDIATE) {
            target.endpoint().postReceive(new SegmentList(), cookie);
        }
    }

    /** At the target, takes the event that this transfer causes, if it does. */
    public void expectAtTarget(TestEndpoint target, long cookie, long length) {
        if (this == MESSAGE) {
            target.expectSuccess(Operation.RECEIVE, cookie, length);
        } else if (this == WRITE_WITH_IMMEDIATE) {
            Event event = target.expectSuccess(Operation.RECEIVE_IMMEDIATE, cookie, length);
            assertEquals(event.immediateData(), (int) ~cookie);
        }
    }
}
