package org.jdapl.internal.common.os;

import com.kenai.jffi.CallContext;
import com.kenai.jffi.CallingConvention;
import com.kenai.jffi.Invoker;
import com.kenai.jffi.Library;
import com.kenai.jffi.ObjectParameterInfo;
import com.kenai.jffi.ObjectParameterStrategy;
import com.kenai.jffi.ObjectParameterType;
import com.kenai.jffi.Type;
import java.lang.reflect.Array;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A C function whose arguments are integers, pointers, and at most two arrays. Both architectures pass six such arguments in
 * registers, and a function ignores those that it does not have, so every call passes six. A call saves {@code errno}, and
 * allocates nothing.
 */
public final class CFunction {
    private static final Invoker INVOKER = Invoker.getInstance();
    private static final CallContext SIX_WORDS = CallContext.getCallContext(
            Type.SLONG,
            new Type[] {Type.SLONG, Type.SLONG, Type.SLONG, Type.SLONG, Type.SLONG, Type.SLONG},
            CallingConvention.DEFAULT,
            true);

    /** jffi unloads a library that the collector finds unreachable. */
    private static final Set<Library> LOADED = ConcurrentHashMap.newKeySet();

    private final long address;
    private final ArrayParameter[] arrays;

    /** How jffi copies an array to native memory for the length of a call, and back. */
    static final class ArrayParameter extends ObjectParameterStrategy<Object> {
        private final ObjectParameterInfo info;

        private ArrayParameter(int index, ObjectParameterInfo.ComponentType element, int direction) {
            super(
                    HEAP,
                    ObjectParameterType.create(
                            ObjectParameterType.ARRAY, ObjectParameterType.ComponentType.valueOf(element.name())));
            info = ObjectParameterInfo.create(index, ObjectParameterInfo.ARRAY, element, direction);
        }

        @Override
        public long address(Object array) {
            return 0;
        }

        @Override
        public Object object(Object array) {
            return array;
        }

        @Override
        public int offset(Object array) {
            return 0;
        }

        @Override
        public int length(Object array) {
            return Array.getLength(array);
        }
    }

    CFunction(long address, ArrayParameter... arrays) {
        this.address = address;
        this.arrays = arrays;
    }

    /** Looks a function up in a library that stays loaded. The result is empty if either is missing. */
    public static Optional<CFunction> find(String file, String name) {
        Library library = Library.getCachedInstance(file, Library.LAZY | Library.LOCAL);
        long address = library == null ? 0 : library.getSymbolAddress(name);
        if (address == 0) {
            return Optional.empty();
        }
        LOADED.add(library);
        return Optional.of(new CFunction(address));
    }

    /** Describes the array that takes the place of the argument with an index. */
    static ArrayParameter array(int index, ObjectParameterInfo.ComponentType element, int direction) {
        return new ArrayParameter(index, element, direction);
    }

    public long call(long a, long b, long c, long d, long e, long f) {
        return INVOKER.invokeN6(SIX_WORDS, address, a, b, c, d, e, f);
    }

    long callWith(Object array, long a, long b, long c, long d, long e, long f) {
        return INVOKER.invokeN6O1(SIX_WORDS, address, a, b, c, d, e, f, array, arrays[0], arrays[0].info);
    }

    long callWith(Object first, Object second, long a, long b, long c, long d, long e, long f) {
        return INVOKER.invokeN6O2(
                SIX_WORDS,
                address,
                a,
                b,
                c,
                d,
                e,
                f,
                first,
                arrays[0],
                arrays[0].info,
                second,
                arrays[1],
                arrays[1].info);
    }
}
