package org.jdapl.tests.nio.peers;

import java.io.EOFException;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.Serializable;

/** The main class of a {@link JdaplProgram}. It takes steps until its standard input ends, and then returns. */
public final class ProgramMain {
    private ProgramMain() {}

    /** The result of a step, or its failure. */
    record Answer(Object result, Throwable failure) implements Serializable {}

    @SuppressWarnings("unchecked") // Nothing else is sent.
    public static void main(String[] arguments) throws IOException, ClassNotFoundException {
        OutputStream answers = System.out;
        System.setOut(System.err);
        Sockets sockets = new Sockets();
        while (true) {
            Program.Query<Sockets, ?> step;
            try {
                step = (Program.Query<Sockets, ?>) new ObjectInputStream(System.in).readObject();
            } catch (EOFException ended) {
                return;
            }
            write(answers, answer(step, sockets));
        }
    }

    static void write(OutputStream stream, Serializable message) throws IOException {
        ObjectOutputStream objects = new ObjectOutputStream(stream);
        objects.writeObject(message);
        objects.flush();
    }

    private static Answer answer(Program.Query<Sockets, ?> step, Sockets sockets) {
        try {
            return new Answer(step.on(sockets), null);
        } catch (Exception | AssertionError e) {
            return new Answer(null, e);
        }
    }
}
