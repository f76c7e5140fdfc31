package org.jdapl.tools.dapltest;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jdapl.internal.value.BadValueException;
import org.jdapl.internal.value.Values;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.dapltest.wire.TestTransfer;
import org.jdapl.tools.dapltest.wire.TransferKind;

/** Parses the operations of a command line, such as {@code client RW 4096 2 server SR}. */
final class TransferWords {
    /** Stands for an operation's {@code -f}, which picocli would take for the option that names a script file. */
    static final String REAP_FLAG = " -f";

    private static final String TRANSACTION_FORM = "client|server SR|RW|RR [SEGMENT_SIZE [SEGMENTS]] [-f]";
    private static final String PERFORMANCE_FORM = "RW|RR [SEGMENT_SIZE [SEGMENTS]]";

    private final Deque<String> words;
    private final String form;

    private TransferWords(List<String> words, String form) {
        this.words = new ArrayDeque<>(words);
        this.form = form;
    }

    /** Parses the list of a transaction test, or throws a {@link CommandException} that names the wrong word. */
    static List<TestTransfer> ofTransaction(List<String> words) {
        TransferWords parser = new TransferWords(words, TRANSACTION_FORM);
        List<TestTransfer> transfers = new ArrayList<>();
        while (!parser.words.isEmpty()) {
            boolean byServer = parser.takeIf("server");
            if (!byServer && !parser.takeIf("client")) {
                throw parser.expected("client or server");
            }
            transfers.add(parser.transfer(byServer, true));
        }
        requirePairedFlags(transfers);
        return transfers;
    }

    /** Parses the one operation of a performance test. */
    static TestTransfer ofPerformance(List<String> words) {
        TransferWords parser = new TransferWords(words, PERFORMANCE_FORM);
        TestTransfer transfer = parser.transfer(false, false);
        if (!parser.words.isEmpty()) {
            throw parser.expected("only one operation");
        }
        return transfer;
    }

    static Optional<TransferKind> kindOf(String word) {
        return Stream.of(TransferKind.values())
                .filter(kind -> kind.name().equalsIgnoreCase(Values.text(word)))
                .findFirst();
    }

    private TestTransfer transfer(boolean byServer, boolean mayReap) {
        TransferKind kind = Optional.ofNullable(words.peek())
                .flatMap(TransferWords::kindOf)
                .orElseThrow(() -> expected("the kind of an operation (SR, RW or RR)"));
        words.remove();
        long segmentSize = numberOr(TestTransfer.DEFAULT_SEGMENT_SIZE, Values::size);
        long segments = numberOr(1, Values::number);
        return new TestTransfer(byServer, kind, segmentSize, segments, mayReap && takeIf("-f"));
    }

    private long numberOr(long fallback, ToLongFunction<String> parser) {
        if (words.isEmpty() || !Values.text(words.element()).matches("[+-]?[.\\d].*")) {
            return fallback;
        }
        try {
            return parser.applyAsLong(words.remove());
        } catch (BadValueException e) {
            throw new CommandException("in an operation, " + e.getMessage());
        }
    }

    private boolean takeIf(String word) {
        boolean found = !words.isEmpty() && Values.text(words.element()).equalsIgnoreCase(word);
        if (found) {
            words.remove();
        }
        return found;
    }

    private CommandException expected(String what) {
        String found =
                words.isEmpty() ? "nothing" : Values.quoted(words.element().strip());
        return new CommandException(
                "expected " + what + ", but found " + found + "; an operation has the form " + form);
    }

    private static void requirePairedFlags(List<TestTransfer> transfers) {
        boolean serversTurn = false;
        for (TestTransfer transfer : transfers) {
            if (transfer.reapsOnReceive()) {
                if (!transfer.isSend()) {
                    throw new CommandException("-f is only for SR, and not for '" + transfer + "'");
                }
                if (transfer.byServer() != serversTurn) {
                    throw unpaired();
                }
                serversTurn = !serversTurn;
            }
        }
        if (serversTurn) {
            throw unpaired();
        }
    }

    private static CommandException unpaired() {
        return new CommandException("-f comes in pairs: put it on a 'client SR', and then on a later 'server SR'");
    }
}
