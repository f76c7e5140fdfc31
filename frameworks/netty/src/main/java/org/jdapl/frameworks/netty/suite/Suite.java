package org.jdapl.frameworks.netty.suite;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jdapl.frameworks.netty.Counters;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

/**
 * Takes a {@link Mode} and the names of {@linkplain TestClass classes}, or none for all. Since the tests would also pass
 * over TCP, it checks the provider's counters after each class, and that Netty has found no fault with a selector.
 */
public final class Suite {
    private final Launcher launcher = LauncherFactory.create();
    private final List<String> failures = new CopyOnWriteArrayList<>();
    private final Mode mode;
    private long passed;

    private Suite(Mode mode) {
        this.mode = mode;
    }

    public static void main(String[] arguments) throws Exception {
        Mode mode = Mode.valueOf(arguments[0].toUpperCase(Locale.ROOT));
        List<String> names = List.of(arguments).subList(1, arguments.length);
        List<String> known = TestClass.ALL.stream().map(TestClass::name).toList();
        List<String> unknown = new ArrayList<>(names);
        unknown.removeAll(known);
        if (!unknown.isEmpty()) {
            System.err.println("tests/netty: there is no class " + unknown.get(0) + ". The classes are: "
                    + String.join(" ", known));
            System.exit(2);
        }
        mode.apply();
        MoveGate.install();
        boolean good = new Suite(mode)
                .run(TestClass.ALL.stream()
                        .filter(type -> names.isEmpty() || names.contains(type.name()))
                        .toList());
        // Some of Netty's tests leave threads behind.
        System.exit(good ? 0 : 1);
    }

    private boolean run(List<TestClass> classes) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, cause) -> {
            cause.printStackTrace();
            failures.add(thread.getName() + " has died of " + cause);
        });
        SelectorLog.INSTANCE.attach();
        openAdapter();
        Counters atStart = Counters.read();
        classes.forEach(this::runClass);
        Counters counted = Counters.read().since(atStart);
        System.out.printf(
                Locale.ROOT,
                "%s on Java %d: %d passed, %d of %d ends of connections moved, and %.1f%% of the bytes. Not moved: %s%n",
                mode,
                Runtime.version().feature(),
                passed,
                counted.moved(),
                counted.moved() + counted.notMoved(),
                counted.movedPercent(),
                Counters.reasons());
        failures.forEach(failure -> System.out.println("FAILED: " + failure));
        return failures.isEmpty();
    }

    /** The adapter opens in the background, and until then a racing connection has nothing to race with. */
    private static void openAdapter() throws Exception {
        try (EchoLoad load = new EchoLoad()) {
            load.connect();
            load.awaitMoves();
            load.finish();
        }
    }

    private void runClass(TestClass type) {
        boolean gated = mode == Mode.FORCED && type.needsGate();
        MoveGate.setEnabled(gated);
        Counters before = Counters.read();
        SummaryGeneratingListener listener = new SummaryGeneratingListener();
        launcher.execute(
                LauncherDiscoveryRequestBuilder.request()
                        .selectors(type.selectors())
                        .configurationParameter("junit.jupiter.execution.timeout.default", "120 s")
                        .build(),
                listener,
                new CasePrinter());
        Counters counted = Counters.read().since(before);
        System.out.println("     " + type.name() + ": " + counted);

        TestExecutionSummary summary = listener.getSummary();
        passed += summary.getTestsSucceededCount();
        if (summary.getTotalFailureCount() > 0 || summary.getTestsSucceededCount() == 0) {
            failures.add(type.name() + " has " + summary.getTotalFailureCount() + " failures and "
                    + summary.getTestsSucceededCount() + " passes");
        }
        if (!type.traffic().allows(counted, mode) || (gated && counted.moved() == 0)) {
            failures.add(type.name() + ", whose traffic is " + type.traffic() + ", went the wrong way: " + counted);
        }
        for (String message : SelectorLog.INSTANCE.take()) {
            failures.add("during " + type.name() + " Netty logged: " + message);
        }
    }
}
