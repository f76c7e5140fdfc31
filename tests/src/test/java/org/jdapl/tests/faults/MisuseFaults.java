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
        ObjectFixture world = new ObjectFixture(entry, state);
        int refusals = 0;
        int returns = 0;
        try {
            for (int index = 0; index < world.objects.size(); index++) {
                for (Method method :
                        methodsOf(List.copyOf(world.objects.values()).get(index), state)) {
                    for (int attempt = 0;
                            attempt < (method.getParameterCount() == 0 ? 1 : TestScale.of(2, 8, 100));
                            attempt++) {
                        boolean returned = call(
                                world, List.copyOf(world.objects.keySet()).get(index), method, random, attempt == 0);
                        returns += returned ? 1 : 0;
                        refusals += returned ? 0 : 1;
                        if (world.hasChanged()) {
                            world.close();
                            world = new ObjectFixture(entry, state);
                        }
                    }
                }
            }
        } finally {
            world.close();
        }
        assertTrue(returns > 50 && refusals > 50, returns + " returns and " + refusals + " refusals");
        try (TestEndpoint near = newSide(entry, "near");
                TestEndpoint far = newSide(entry, "far")) {
            assertWorks(near, far);
        }
    }

    /** The adapter is shared, so it is closed only where it is the world's own. */
    private static List<Method> methodsOf(Class<?> type, ObjectFixture.State state) {
        return Stream.of(type.getMethods())
                .filter(method -> type != InterfaceAdapter.class
                        || state == ObjectFixture.State.ADAPTER_CLOSED
                        || !method.getName().equals("close"))
                .sorted(Comparator.comparing(Method::toString))
                .toList();
    }

    /** Tells whether it returned. */
    private static boolean call(ObjectFixture world, Object target, Method method, Random random, boolean sensible)
            throws IllegalAccessException {
        Object[] arguments = Stream.of(method.getParameterTypes())
                .map(type -> world.valueOf(type, random, sensible))
                .toArray();
        if (method.getName().equals("allocate") && arguments[0].equals(1L << 31)) {
            // A card would pin it all.
            arguments[0] = 1L << 50;
        }
        try {
            world.own(method.invoke(target, arguments));
            return true;
        } catch (InvocationTargetException e) {
            boolean gaveNull = Stream.of(arguments)
                    .anyMatch(argument -> argument == null
                            || (argument instanceof Object[] array
                                    && Arrays.asList(array).contains(null)));
            if ((e.getCause() instanceof DatException refusal
                            && refusal.type() != ReturnType.INTERNAL_ERROR
                            && !refusal.getMessage().isBlank())
                    || (e.getCause() instanceof NullPointerException && gaveNull)) {
                return false;
            }
            throw new AssertionError(method + " with " + Arrays.deepToString(arguments), e.getCause());
        }
    }
}
