package org.jdapl.messaging;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A node of a circular, doubly linked list, from which it can be removed in constant time. A node without a value is the
 * head of a list.
 */
final class ListNode<T> {
    private final @Nullable T value;
    private ListNode<T> previous = this;
    private ListNode<T> next = this;

    /** Creates an empty list. */
    ListNode() {
        value = null;
    }

    ListNode(T value) {
        this.value = value;
    }

    /** Tells whether a head has any nodes, or whether any other node is in a list. */
    boolean isLinked() {
        return next != this;
    }

    /** Returns null if the list is empty. */
    @Nullable
    T first() {
        return next.value;
    }

    /** Returns null if the list is empty. */
    @Nullable
    T last() {
        return previous.value;
    }

    void addFirst(ListNode<T> node) {
        next.addLast(node);
    }

    void addLast(ListNode<T> node) {
        assert !node.isLinked();
        node.previous = previous;
        node.next = this;
        previous.next = node;
        previous = node;
    }

    /** Takes this node out of its list, if it is in one. */
    void unlink() {
        if (isLinked()) {
            previous.next = next;
            next.previous = previous;
            previous = this;
            next = this;
        }
    }

    List<T> toList() {
        List<T> values = new ArrayList<>();
        for (ListNode<T> node = next; node.value != null; node = node.next) {
            values.add(node.value);
        }
        return values;
    }
}
