package org.jdapl.tools.dapltest.run;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ServicePoint;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.dapltest.wire.MemoryRecords;
import org.jdapl.tools.dapltest.wire.TestTransfer;
import org.jdapl.tools.dapltest.wire.TransactionRequest;
import org.jdapl.tools.pair.DataPattern;
import org.jdapl.tools.pair.EventWaiter;

/** One thread of one side of a transaction test. It takes each step on all its endpoints before the next step. */
final class TransactionThread {
    private static final byte[] PRIVATE_DATA = "DAPL and RDMA rule! Test 4321.".getBytes(StandardCharsets.US_ASCII);
    private static final int RECORDS_BYTES = TransactionRequest.MAX_TRANSFERS * MemoryRecords.RECORD_BYTES;
    private static final int SYNC_BYTES = 64;

    /** The memory records and the two syncs. */
    private static final int PROTOCOL_MESSAGES = 3;

    private final ConnectionGroup group;
    private final TestSide side;
    private final TransactionRequest request;
    private final List<TestTransfer> transfers;
    private final int number;
    private final TestConnection[] connections;
    private final TransferBuffers[] buffers;
    private final String[] awaited;
    private boolean foundWrongData;

    /** Creates the thread's objects in a group that the caller closes. */
    TransactionThread(ConnectionGroup group, TransactionRequest request, int number) {
        this.group = group;
        this.request = request;
        this.number = number;
        side = group.side();
        transfers = request.transfers();
        connections = new TestConnection[request.endpoints()];
        buffers = new TransferBuffers[connections.length];
        int receives = (int) transfers.stream().filter(this::isPeersSend).count();
        int requests = 1
                + (int) transfers.stream().filter(TestTransfer::reapsOnReceive).count();
        EndpointOptions.Builder options = group.options()
                .receiveDepth(receives + PROTOCOL_MESSAGES)
                .requestDepth(requests)
                .maxSegments(TransferBuffers.maxSegments(transfers));
        for (int endpoint = 0; endpoint < connections.length; endpoint++) {
            connections[endpoint] = group.add(nameOf(endpoint), options, RECORDS_BYTES);
            connections[endpoint].expectMessage(RECORDS_BYTES);
            connections[endpoint].expectMessage(TestConnection.ANY_LENGTH);
            buffers[endpoint] = new TransferBuffers(connections[endpoint], transfers);
        }
        awaited = new String[transfers.size()];
        Arrays.setAll(awaited, index -> "the completion of " + describe(index));
    }

    ServicePoint listen(int endpoint, long qualifier) {
        return connections[endpoint].listen(qualifier, request.reserved());
    }

    /**
     * Sets the server's side up, and waits until the client's thread is ready too.
     *
     * @param opened runs for each connection that is established
     */
    void acceptAll(Runnable opened) throws InterruptedException {
        for (int endpoint = 0; endpoint < connections.length; endpoint++) {
            TestConnection connection = connections[endpoint];
            connection.awaitEstablished();
            opened.run();
            if (!Arrays.equals(Arrays.copyOf(connection.privateData(), PRIVATE_DATA.length), PRIVATE_DATA)) {
                side.output().note("the private data of " + nameOf(endpoint) + " is not what a dapltest client sends");
            }
            takeRecords(endpoint);
            sendRecords(endpoint);
        }
        prepare();
        sendSyncs();
        awaitSyncs("the client's start message");
    }

    /**
     * Sets the client's side up. C's server handles one endpoint after the other, so this does too.
     *
     * @param allReady lets all threads start together
     */
    void connectAll(IaAddress server, long firstQualifier, CountDownLatch allReady) throws InterruptedException {
        for (int endpoint = 0; endpoint < connections.length; endpoint++) {
            long qualifier = firstQualifier + (long) number * connections.length + endpoint;
            side.output().trace("Client: connecting " + nameOf(endpoint) + " to qualifier " + qualifier);
            connections[endpoint].connect(server, qualifier, PRIVATE_DATA);
            connections[endpoint].awaitEstablished();
            sendRecords(endpoint);
            takeRecords(endpoint);
        }
        prepare();
        awaitSyncs("the server's start message");
        // A thread that fails to get here has the others interrupted.
        allReady.countDown();
        allReady.await();
        sendSyncs();
    }

    /** Runs all iterations, waiting in the given way. */
    void iterate(EventWaiter waiter) throws InterruptedException {
        group.setWaiter(waiter);
        for (TestConnection connection : connections) {
            connection.awaitRequests("the completion of the start message");
        }
        // The client checks after the first of -V's messages, and the server after the second.
        int checkAfter = request.validates() ? request.checkedTransfers() + (side.isServer() ? 1 : 0) : -1;
        for (long iteration = 0; iteration < request.iterations(); iteration++) {
            boolean last = iteration == request.iterations() - 1;
            if (last) {
                Stream.of(connections).forEach(connection -> connection.expectMessage(TestConnection.ANY_LENGTH));
            }
            for (int index = 0; index < transfers.size(); index++) {
                if (transfers.get(index).byServer() == side.isServer()) {
                    post(index);
                } else if (transfers.get(index).isSend()) {
                    receive(index, last);
                }
                if (index == checkAfter) {
                    check(iteration);
                    fill(iteration + 1);
                }
            }
        }
    }

    /** Exchanges the last syncs, after which neither side touches the other's memory, and disconnects. */
    void finish() throws InterruptedException {
        if (side.isServer()) {
            sendSyncs();
            awaitSyncs("the client's final message");
        } else {
            awaitSyncs("the server's final message");
            sendSyncs();
        }
        group.finish();
    }

    boolean foundWrongData() {
        return foundWrongData;
    }

    private void sendRecords(int endpoint) throws InterruptedException {
        MemoryRecords records = new MemoryRecords(TransactionRequest.MAX_TRANSFERS);
        for (int index = 0; index < transfers.size(); index++) {
            if (!transfers.get(index).isSend() && transfers.get(index).byServer() != side.isServer()) {
                records.put(index, buffers[endpoint].expose(index));
            }
        }
        connections[endpoint].sendMessage(records.message());
    }

    private void takeRecords(int endpoint) throws InterruptedException {
        buffers[endpoint].setRemote(
                new MemoryRecords(connections[endpoint].awaitMessage("the " + side.peer() + "'s memory records")));
    }

    private void prepare() {
        for (TransferBuffers each : buffers) {
            for (int index = 0; index < transfers.size(); index++) {
                if (isPeersSend(transfers.get(index))) {
                    each.postReceive(index);
                }
            }
        }
        fill(0);
    }

    private void sendSyncs() throws InterruptedException {
        for (TestConnection connection : connections) {
            connection.sendMessage(ByteBuffer.allocate(SYNC_BYTES));
        }
    }

    private void awaitSyncs(String what) throws InterruptedException {
        for (TestConnection connection : connections) {
            connection.awaitMessage(what);
        }
    }

    private void post(int index) throws InterruptedException {
        for (TransferBuffers each : buffers) {
            each.post(index);
        }
        if (side.isServer() || !transfers.get(index).reapsOnReceive()) {
            for (TestConnection connection : connections) {
                connection.awaitRequests(awaited[index]);
            }
        }
    }

    private void receive(int index, boolean last) throws InterruptedException {
        for (int endpoint = 0; endpoint < connections.length; endpoint++) {
            connections[endpoint].awaitReceive(awaited[index]);
            if (!last) {
                buffers[endpoint].postReceive(index);
            }
            if (transfers.get(index).reapsOnReceive()) {
                connections[endpoint].awaitRequests(awaited[index]);
            }
        }
    }

    private void fill(long iteration) {
        for (TransferBuffers each : buffers) {
            for (int index = 0; index < request.checkedTransfers(); index++) {
                if (transfers.get(index).startsAtServer() == side.isServer()) {
                    each.fill(index, patternOf(iteration));
                }
            }
        }
    }

    private void check(long iteration) {
        byte expected = patternOf(iteration);
        for (int endpoint = 0; endpoint < buffers.length; endpoint++) {
            for (int index = 0; index < request.checkedTransfers(); index++) {
                boolean cameIn = transfers.get(index).startsAtServer() != side.isServer();
                long wrong = cameIn ? buffers[endpoint].findOtherByte(index, expected) : -1;
                if (wrong >= 0) {
                    foundWrongData = true;
                    String place = describe(index) + " of iteration " + iteration + " on " + nameOf(endpoint);
                    throw new CommandException("Validation Error: "
                            + DataPattern.wrongByte(place, wrong, expected, buffers[endpoint].byteAt(index, wrong))
                                    .getMessage());
                }
            }
        }
    }

    private static byte patternOf(long iteration) {
        return (byte) (iteration + 1);
    }

    private boolean isPeersSend(TestTransfer transfer) {
        return transfer.isSend() && transfer.byServer() != side.isServer();
    }

    private String describe(int index) {
        return "operation " + index + " (" + transfers.get(index) + ")";
    }

    private String nameOf(int endpoint) {
        return "data connection " + (number * connections.length + endpoint);
    }
}
