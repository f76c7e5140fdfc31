package org.jdapl.internal.proxy.wire;

import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.device.NotSent;

/**
 * Encodes and decodes messages. A message is the protocol's version, the simple name of its record, and the record's
 * components in order. Numbers are big-endian, and an enum constant is sent by name. Strings, byte arrays and sets
 * start with a 16-bit count. Later releases may add messages and members of sets.
 *
 * <p>A 32-bit tag may follow the components of a request, and the reply then repeats it. The first release of this
 * version ignores tags, and sends none.
 */
public final class Codec {
    /** The version covers the messages, the doorbell page and the slot rings. */
    static final short VERSION = 1;

    public static final int MAX_BYTES = 4096;

    /** Longer strings are truncated, so that every message fits. */
    private static final int MAX_TEXT_BYTES = 900;

    /** A cache, since reflection copies the components at each call. */
    private static final Map<Class<?>, RecordComponent[]> COMPONENTS = new ConcurrentHashMap<>();

    private final Map<String, Class<?>> kinds = new HashMap<>();

    /** Creates a decoder for the records that are nested in the given classes. */
    public Codec(Class<?>... families) {
        Arrays.stream(families)
                .flatMap(family -> Arrays.stream(family.getClasses()))
                .forEach(kind -> kinds.put(kind.getSimpleName(), kind));
    }

    public static byte[] encode(Record message) {
        return encode(message, Envelope.NO_TAG);
    }

    public static byte[] encode(Record message, int tag) {
        ByteBuffer bytes = ByteBuffer.allocate(MAX_BYTES).putShort(VERSION);
        try {
            put(bytes, message.getClass().getSimpleName());
            put(bytes, message);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
        if (tag != Envelope.NO_TAG) {
            bytes.putInt(tag);
        }
        return Arrays.copyOf(bytes.array(), bytes.position());
    }

    /** Decodes untrusted bytes, and throws {@link DatException} unless they are a message. */
    Record decode(byte[] packet) {
        return decode(ByteBuffer.wrap(packet));
    }

    /** Like {@link #decode(byte[])}, and leaves the buffer's position at the tag. */
    Record decode(ByteBuffer bytes) {
        try {
            short version = bytes.getShort();
            if (version != VERSION) {
                throw new DatException(
                        ReturnType.MODEL_NOT_SUPPORTED,
                        "the other side uses version " + version
                                + " of the proxy's protocol, but this side uses version " + VERSION);
            }
            Class<?> kind = kinds.get(getText(bytes));
            if (kind == null) {
                throw new DatException(
                        ReturnType.MODEL_NOT_SUPPORTED,
                        "the other side sent a kind of message that this side does not know");
            }
            return (Record) get(bytes, kind);
        } catch (BufferUnderflowException | IllegalArgumentException | ReflectiveOperationException e) {
            throw new DatException(ReturnType.INVALID_PARAMETER, "the other side sent a malformed message", e);
        }
    }

    private static void put(ByteBuffer bytes, Object value) throws ReflectiveOperationException {
        if (value instanceof Integer number) {
            bytes.putInt(number);
        } else if (value instanceof Long number) {
            bytes.putLong(number);
        } else if (value instanceof Boolean truth) {
            bytes.put((byte) (truth ? 1 : 0));
        } else if (value instanceof byte[] array) {
            bytes.putShort((short) array.length).put(array);
        } else if (value instanceof String text) {
            byte[] utf8 = text.getBytes(StandardCharsets.UTF_8);
            put(bytes, Arrays.copyOf(utf8, Math.min(utf8.length, MAX_TEXT_BYTES)));
        } else if (value instanceof Enum<?> constant) {
            put(bytes, constant.name());
        } else if (value instanceof IaAddress address) {
            put(bytes, address.toBytes());
        } else if (value instanceof Set<?> set) {
            bytes.putShort((short) set.size());
            for (Object member : set) {
                put(bytes, member);
            }
        } else {
            for (RecordComponent component : componentsOf(value.getClass())) {
                put(bytes, component.getAccessor().invoke(value));
            }
        }
    }

    private static Object get(ByteBuffer bytes, Class<?> type) throws ReflectiveOperationException {
        if (type == int.class) {
            return bytes.getInt();
        } else if (type == long.class) {
            return bytes.getLong();
        } else if (type == boolean.class) {
            return bytes.get() != 0;
        } else if (type == byte[].class) {
            return getBytes(bytes);
        } else if (type == String.class) {
            return getText(bytes);
        } else if (type.isEnum()) {
            return getConstant(bytes, type).orElseThrow(IllegalArgumentException::new);
        } else if (type == IaAddress.class) {
            return IaAddress.fromBytes(getBytes(bytes));
        }
        RecordComponent[] components = componentsOf(type);
        Class<?>[] types = new Class<?>[components.length];
        Object[] values = new Object[components.length];
        for (int i = 0; i < components.length; i++) {
            types[i] = components[i].getType();
            values[i] = components[i].getGenericType() instanceof ParameterizedType set
                    ? getSet(bytes, (Class<?>) set.getActualTypeArguments()[0])
                    : get(bytes, types[i]);
        }
        return type.getConstructor(types).newInstance(values);
    }

    private static Set<Object> getSet(ByteBuffer bytes, Class<?> type) {
        Set<Object> members = new LinkedHashSet<>();
        for (int left = Short.toUnsignedInt(bytes.getShort()); left > 0; left--) {
            getConstant(bytes, type).ifPresent(members::add);
        }
        return members;
    }

    private static Optional<Object> getConstant(ByteBuffer bytes, Class<?> type) {
        String name = getText(bytes);
        return Arrays.<Object>stream(type.getEnumConstants())
                .filter(constant -> ((Enum<?>) constant).name().equals(name))
                .findAny();
    }

    private static String getText(ByteBuffer bytes) {
        return new String(getBytes(bytes), StandardCharsets.UTF_8);
    }

    private static byte[] getBytes(ByteBuffer bytes) {
        byte[] array = new byte[Short.toUnsignedInt(bytes.getShort())];
        bytes.get(array);
        return array;
    }

    /** Returns the components that are sent. */
    static RecordComponent[] componentsOf(Class<?> type) {
        return COMPONENTS.computeIfAbsent(
                type,
                record -> Arrays.stream(record.getRecordComponents())
                        .filter(component -> !component.isAnnotationPresent(NotSent.class))
                        .toArray(RecordComponent[]::new));
    }
}
