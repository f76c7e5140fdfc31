package example.heap;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;

/** Gives an object an interface of which it has only some methods. The others are refused. */
final class Partial implements InvocationHandler {
    private final Object body;

    private Partial(Object body) {
        this.body = body;
    }

    static <T> T as(Class<T> type, Object body) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, new Partial(body)));
    }

    static <T> T bodyOf(Object face, Class<T> type) {
        return type.cast(((Partial) Proxy.getInvocationHandler(face)).body);
    }

    @Override
    public Object invoke(Object face, Method method, Object[] arguments) throws Throwable {
        if (method.isDefault()) {
            return InvocationHandler.invokeDefault(face, method, arguments);
        }
        try {
            return body.getClass()
                    .getMethod(method.getName(), method.getParameterTypes())
                    .invoke(body, arguments);
        } catch (NoSuchMethodException e) {
            throw new DatException(ReturnType.MODEL_NOT_SUPPORTED, "libheap lacks " + method, e);
        }
    }
}
