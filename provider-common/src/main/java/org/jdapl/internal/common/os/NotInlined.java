package org.jdapl.internal.common.os;

/**
 * HotSpot's optimizing compiler never inlines a method of a subclass of this class, because it takes the code of any
 * {@link Throwable} to be cold. Only the JDK's own classes have a plainer way to ask for that. Nothing throws such a
 * class, or even has an instance of it.
 *
 * <p>The data path needs this for two reasons. The compiler inlines at most 15 calls deep, and from Java 22 one access to
 * native memory is 8 calls deep by itself. An access that falls off that limit costs ten times as much, so a device's hot
 * code must start counting at its own entry, however deep the application's call is. And a slow path that has been inlined
 * takes registers from the fast path beside it.
 */
@SuppressWarnings("serial")
public abstract class NotInlined extends Throwable {
    protected NotInlined() {}
}
