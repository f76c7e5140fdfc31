package org.jdapl.tests;

import static java.util.stream.Collectors.toSet;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import com.tngtech.archunit.core.domain.JavaCodeUnit;
import com.tngtech.archunit.core.domain.JavaCodeUnitAccess;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jdapl.internal.common.concurrent.SpinLock;
import org.jdapl.internal.common.os.Backoff;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.Test;

/** Every sleep in the providers passes the assertion that the thread holds no queue lock. */
public final class SleepRulesTest {
    private static final Pattern TIMED_SLEEP =
            Pattern.compile(".*\\.(LockSupport\\.park\\w*|Thread\\.sleep|TimeUnit\\.sleep)\\(.*");

    private static final Pattern OTHER_WAIT = Pattern.compile(".*\\.(wait|Thread\\.join|TimeUnit\\.timed\\w+"
            + "|\\w*Future\\w*\\.(get|join)|(Condition|CountDownLatch)\\.await\\w*|Semaphore\\.acquire\\w*"
            + "|BlockingQueue\\.(take|put)|\\w*Executor\\w*\\.(invokeAll|awaitTermination)|Selector\\.select"
            + "|Libc\\.(poll|ppoll|epoll_wait|flock|syscall))\\(.*");

    /** These make a system call that can block, with arguments that keep it from blocking. */
    private static final Pattern NEVER_BLOCKS = Pattern.compile(
            ".*\\.(ListenSocket\\.lock|SocketNamespace\\.tryLock|Futex\\.wake|Membarrier\\.membarrier)\\(.*");

    private List<JavaCodeUnit> providerCode;

    @BeforeClass
    public void importProviders() {
        providerCode = new ClassFileImporter()
                        .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
                        .importPackages("org.jdapl.internal")
                        .stream()
                        .flatMap(type -> type.getCodeUnits().stream())
                        .toList();
    }

    /** A spin lock parks while it waits to be acquired, which a thread may do under a lock that comes earlier. */
    @Test
    public void onlyBackoffAndTheSpinLockPark() {
        assertEquals(
                callersOf(TIMED_SLEEP).map(code -> code.getOwner().getName()).collect(toSet()),
                Set.of(Backoff.class.getName(), SpinLock.class.getName()));
    }

    @Test
    public void everyOtherWaitAssertsThatItMaySleep() {
        List<JavaCodeUnit> waits = callersOf(OTHER_WAIT)
                .filter(code -> !NEVER_BLOCKS.matcher(code.getFullName()).matches())
                .toList();
        assertTrue(waits.size() > 5, "only " + waits);
        assertEquals(
                waits.stream()
                        .filter(code -> calls(code).noneMatch(call -> call.endsWith(".Backoff.assertMaySleep()")))
                        .map(JavaCodeUnit::getFullName)
                        .toList()
                        .toString(),
                "[]");
    }

    private Stream<JavaCodeUnit> callersOf(Pattern method) {
        return providerCode.stream().filter(code -> calls(code).anyMatch(method.asMatchPredicate()));
    }

    private static Stream<String> calls(JavaCodeUnit code) {
        return Stream.<JavaCodeUnitAccess<?>>concat(
                        code.getMethodCallsFromSelf().stream(), code.getMethodReferencesFromSelf().stream())
                .map(call -> call.getTarget().getFullName());
    }
}
