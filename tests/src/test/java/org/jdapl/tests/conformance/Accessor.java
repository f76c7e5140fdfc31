package org.jdapl.tests.conformance;

import org.jdapl.dat.LocalMemoryRegion;

/** Each way to reach the bytes of a region, for rules that hold for all of them. None covers more than 8 bytes. */
public enum Accessor {
    VIEW,
    GET_BYTE,
    GET_INT,
    GET_LONG,
    GET_BYTE_ACQUIRE,
    GET_INT_ACQUIRE,
    GET_LONG_ACQUIRE,
    GET_ARRAY,
    PUT_BYTE,
    PUT_INT,
    PUT_LONG,
    PUT_BYTE_RELEASE,
    PUT_INT_RELEASE,
    PUT_LONG_RELEASE,
    PUT_ARRAY,
    PUT_REGION,
    PUT_FILL;

    public boolean writes() {
        return name().startsWith("PUT");
    }

    public void use(LocalMemoryRegion region, long offset) {
        switch (this) {
            case VIEW -> region.view(offset, 8);
            case GET_BYTE -> region.getByte(offset);
            case GET_INT -> region.getInt(offset);
            case GET_LONG -> region.getLong(offset);
            case GET_BYTE_ACQUIRE -> region.getByteAcquire(offset);
            case GET_INT_ACQUIRE -> region.getIntAcquire(offset);
            case GET_LONG_ACQUIRE -> region.getLongAcquire(offset);
            case GET_ARRAY -> region.get(offset, new byte[8]);
            case PUT_BYTE -> region.putByte(offset, (byte) 1);
            case PUT_INT -> region.putInt(offset, 1);
            case PUT_LONG -> region.putLong(offset, 1);
            case PUT_BYTE_RELEASE -> region.putByteRelease(offset, (byte) 1);
            case PUT_INT_RELEASE -> region.putIntRelease(offset, 1);
            case PUT_LONG_RELEASE -> region.putLongRelease(offset, 1);
            case PUT_ARRAY -> region.put(offset, new byte[8]);
            case PUT_REGION -> region.put(offset, region, 8, 8);
            case PUT_FILL -> region.fill(offset, 8, (byte) 1);
        }
    }
}
