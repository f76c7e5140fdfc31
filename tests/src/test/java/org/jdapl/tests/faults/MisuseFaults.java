package org.jdapl.tests.faults;

import static org.testng.Assert.assertTrue;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.jdapl.dat.DatException;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.ReturnType;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.TestEndpoint;
import org.jdapl.tests.support.TestScale;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Every method of every object, in every state, with sensible and with senseless arguments. */
@Test(groups = Groups.SMOKE)
public final class MisuseFaults extends FaultCase {
    @DataProvider
    public static Object[][] states() {
        return Stream.of(TestScale.CHOSEN == TestScale.SOAK ? entries() : devices())
                .flatMap(entry -> Stream.of(ObjectFixture.State.values()).map(state -> new Object[] {entry, state}))
                .toArray(Object[][]::new);
    }

    @Test(dataProvider = "states")
    public void callReturnsOrIsRefusedAndTheAdapterLivesOn(String entry, ObjectFixture.State state)
            throws IllegalAccessException {
        Random random = new Random(SEED);
        ObjectFixture fixture = new ObjectFixture(entry, state);
        int exceptions = 0;
        int returns = 0;
        try {
            for (int index = 0; index < fixture.objects.size(); index++) {
                for (Method method :
                        methodsOf(List.copyOf(fixture.objects.values()).get(index), state)) {
                    for (int attempt = 0;
                            attempt < (method.getParameterCount() == 0 ? 1 : TestScale.of(2, 8, 100));
                            attempt++) {
                        boolean returned = call(
                                fixture,
                                List.copyOf(fixture.objects.keySet()).get(index),
                                method,
                                random,
                                attempt == 0);
                        returns += returned ? 1 : 0;
                        exceptions += returned ? 0 : 1;
                        if (fixture.hasChanged()) {
                            fixture.close();
                            fixture = new ObjectFixture(entry, state);
                        }
                    }
                }
            }
        } finally {
            fixture.close();
        }
        assertTrue(returns > 50 && exceptions > 50, returns + " returns and " + exceptions + " exceptions");
        try (TestEndpoint local = newTestEndpoint(entry, "local");
                TestEndpoint remote = newTestEndpoint(entry, "remote")) {
            assertWorks(local, remote);
        }
    }

    /** The adapter is shared, so it is closed only where the fixture has its own. */
    private static List<Method> methodsOf(Class<?> type, ObjectFixture.State state) {
        return Stream.of(type.getMethods())
                .filter(method -> type != InterfaceAdapter.class
                        || state == ObjectFixture.State.ADAPTER_CLOSED
                        || !method.getName().equals("close"))
                .sorted(Comparator.comparing(Method::toString))
                .toList();
    }

    /** Calls a method, and tells whether it returned without an exception. */
    private static boolean call(ObjectFixture fixture, Object target, Method method, Random random, boolean sensible)
            throws IllegalAccessException {
        Object[] arguments = Stream.of(method.getParameterTypes())
                .map(type -> fixture.valueOf(type, random, sensible))
                .toArray();
        if (method.getName().equals("allocate") && arguments[0].equals(1L << 31)) {
            // An RDMA card would pin all of that memory.
            arguments[0] = 1L << 50;
        }
        if (method.getName().equals("createBufferPool") && (long) (int) arguments[0] * (int) arguments[1] > 1 << 20) {
            // The same goes for a large pool, and one of this size is refused.
            arguments[0] = 1 << 20;
            arguments[1] = Integer.MAX_VALUE;
        }
        try {
            fixture.own(method.invoke(target, arguments));
            return true;
        } catch (InvocationTargetException e) {
            boolean gaveNull = Stream.of(arguments)
                    .anyMatch(argument -> argument == null
                            || (argument instanceof Object[] array
                                    && Arrays.asList(array).contains(null)));
            if ((e.getCause() instanceof DatException exception
                            && exception.type() != ReturnType.INTERNAL_ERROR
                            && !exception.getMessage().isBlank())
                    || (e.getCause() instanceof NullPointerException && gaveNull)) {
                return false;
            }
            throw new AssertionError(method + " with " + Arrays.deepToString(arguments), e.getCause());
        }
    }
}
