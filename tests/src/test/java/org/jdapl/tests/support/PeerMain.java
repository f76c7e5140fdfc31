package org.jdapl.tests.support;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;

/** The program of a {@link PeerProcess}. It answers commands until its standard input ends. */
public final class PeerMain {
    private static TestEndpoint testEndpoint;

    private PeerMain() {}

    /** Something for this process to do. */
    interface Command extends Serializable {
        Object execute() throws Exception;
    }

    /** The result of a command, or its failure. */
    record Answer(Object result, Throwable failure) implements Serializable {}

    public static void main(String[] args) throws IOException, ClassNotFoundException {
        DataInputStream commands = new DataInputStream(System.in);
        DataOutputStream answers = new DataOutputStream(System.out);
        System.setOut(System.err);
        AssertionLog.recordUncaughtFailures();
        while (true) {
            Command command;
            try {
                command = (Command) read(commands);
            } catch (EOFException testsEnded) {
                return;
            }
            Answer answer = answer(command);
            AssertionLog.awaitLogging();
            write(answers, answer);
        }
    }

    static Command begin(String entry) {
        return () -> {
            testEndpoint = SharedAdapters.newTestEndpoint(entry, "peer");
            return null;
        };
    }

    static Command step(Peer.Query<?> query) {
        return () -> query.on(testEndpoint);
    }

    /** Writes a whole message or, if it cannot be serialized, nothing. */
    static void write(DataOutputStream stream, Serializable message) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream objects = new ObjectOutputStream(bytes)) {
            objects.writeObject(message);
        }
        stream.writeInt(bytes.size());
        bytes.writeTo(stream);
        stream.flush();
    }

    static Object read(DataInputStream stream) throws IOException, ClassNotFoundException {
        byte[] bytes = new byte[stream.readInt()];
        stream.readFully(bytes);
        try (ObjectInputStream objects = new ObjectInputStream(new ByteArrayInputStream(bytes))) {
            return objects.readObject();
        }
    }

    private static Answer answer(Command command) {
        try {
            return new Answer(command.execute(), null);
        } catch (Exception | AssertionError e) {
            return new Answer(null, e);
        }
    }
}
