package org.jdapl.tools.dapltest.server;

import java.nio.ByteBuffer;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.DatException;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.cli.Text;
import org.jdapl.tools.dapltest.run.ConnectionGroup;
import org.jdapl.tools.dapltest.run.PerformanceTarget;
import org.jdapl.tools.dapltest.run.ServedTest;
import org.jdapl.tools.dapltest.run.TestConnection;
import org.jdapl.tools.dapltest.run.TestSide;
import org.jdapl.tools.dapltest.run.Transaction;
import org.jdapl.tools.dapltest.wire.ClientInfo;
import org.jdapl.tools.dapltest.wire.PerformanceRequest;
import org.jdapl.tools.dapltest.wire.ServerInfo;
import org.jdapl.tools.dapltest.wire.TestRequest;
import org.jdapl.tools.dapltest.wire.TransactionRequest;
import org.jspecify.annotations.Nullable;

/** Serves one client, from its connection request to the end of its test. */
final class ClientService implements AutoCloseable {
    private final TestSide side;
    private final ServerQuota quota;
    private final DataQualifiers qualifiers;
    private ServerQuota.@Nullable Share share;
    private @Nullable ServedTest test;

    ClientService(TestSide side, ServerQuota quota, DataQualifiers qualifiers) {
        this.side = side;
        this.quota = quota;
        this.qualifiers = qualifiers;
    }

    /**
     * Takes the client's request on its control connection, and answers it once the test listens.
     *
     * @param quit runs before the answer to a request to quit, so that a script can start another server at once
     */
    void negotiate(ConnectionRequest connectionRequest, Runnable quit) throws InterruptedException {
        try (ConnectionGroup group = new ConnectionGroup(side, 1)) {
            TestConnection control = group.add("the control connection", group.options(), TestRequest.MESSAGE_BYTES);
            control.expectMessage(TestRequest.MESSAGE_BYTES);
            control.expectMessage(TestRequest.MESSAGE_BYTES);
            connectionRequest.accept(control.endpoint());
            control.awaitEstablished();
            byte[] info = control.awaitMessage("Client_Info");
            byte[] request = control.awaitMessage("the client's command");
            long firstQualifier;
            try {
                firstQualifier = prepare(ClientInfo.decode(info, request), quit);
            } catch (CommandException | DatException refusal) {
                close();
                answer(control, ServerInfo.refuse(Text.explain(refusal)));
                throw refusal;
            }
            answer(control, ServerInfo.accept(firstQualifier));
        }
    }

    /** Runs the test that was agreed, if the client has asked for one. */
    void serve() throws InterruptedException {
        if (test != null) {
            test.serve();
        }
    }

    boolean foundWrongData() {
        return test instanceof Transaction transaction && transaction.foundWrongData();
    }

    @Override
    public void close() {
        if (test != null) {
            test.close();
        }
        if (share != null) {
            share.release();
            share = null;
        }
    }

    private long prepare(TestRequest request, Runnable quit) {
        side.output().trace("Server: the client asks for " + request);
        share = quota.reserve(request);
        if (request instanceof TransactionRequest transaction) {
            test = new Transaction(side, transaction);
        } else if (request instanceof PerformanceRequest performance) {
            test = new PerformanceTarget(side, performance);
        } else {
            quit.run();
            return 0;
        }
        return qualifiers.listen(test, request.connections());
    }

    private void answer(TestConnection control, ByteBuffer message) throws InterruptedException {
        control.sendMessage(message);
        // Half the timeout, so that the connection ends before the wait does.
        control.endpoint().disconnectGracefully(side.timeout().dividedBy(2));
        control.awaitEnd();
    }
}
